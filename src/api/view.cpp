#include "ops/view.hpp"

#include "api/objects.hpp"

using namespace skr;
using namespace skr::api;

skr_status skr_array_slice(skr_array array, int32_t count, const skr_slice* slices,
                           skr_array* view) {
  return returning_array(
      view, [&] { return slice(Arrays::get(array), to_span(count, slices, "slices")); });
}

skr_status skr_array_transpose(skr_array array, int32_t count, const int64_t* axes,
                               skr_array* view) {
  return returning_array(view, [&] {
    const Array given = Arrays::get(array);
    Dims order = axes != nullptr ? to_dims(count, axes, "axes") : Dims();
    for (size_t axis = given.view.rank(); axes == nullptr && axis-- > 0;) {
      order.push_back(static_cast<int64_t>(axis));
    }
    return transpose(given, order);
  });
}

skr_status skr_array_diagonal(skr_array array, int64_t first, int64_t second, int64_t offset,
                              skr_array* view) {
  return returning_array(view, [&] { return diagonal(Arrays::get(array), first, second, offset); });
}

skr_status skr_array_windows(skr_array array, int64_t length, int64_t step, int64_t axis,
                             skr_array* view) {
  return returning_array(view, [&] { return windows(Arrays::get(array), length, step, axis); });
}

skr_status skr_array_broadcast(skr_array array, int32_t rank, const int64_t* shape,
                               skr_array* view) {
  return returning_array(view, [&] {
    const Array given = Arrays::get(array);
    return broadcast(given, to_shape(rank, shape, given.type()));
  });
}

skr_status skr_array_reshape(skr_array array, int32_t rank, const int64_t* shape, skr_array* view) {
  return returning_array(view, [&] {
    const Array given = Arrays::get(array);
    return reshape(given, to_shape(rank, shape, given.type()));
  });
}
