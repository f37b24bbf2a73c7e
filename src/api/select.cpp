#include "ops/select.hpp"

#include "api/objects.hpp"
#include "runtime/runtime.hpp"

using namespace skr;
using namespace skr::api;

skr_status skr_gather(skr_array array, skr_array indices, int64_t axis, skr_array* result) {
  return returning_array(result, [&] {
    return gather(runtime(), Arrays::get(array), Arrays::get(indices), to_axis(axis));
  });
}

skr_status skr_scatter(skr_array target, skr_array indices, int64_t axis, skr_array values) {
  return guarded([&] {
    scatter(runtime(), Arrays::get(target), Arrays::get(indices), to_axis(axis),
            Arrays::get(values));
  });
}

skr_status skr_scatter_add(skr_array target, skr_array indices, int64_t axis, skr_array values) {
  return guarded([&] {
    const Array written = Arrays::get(target);
    scatter_add(runtime(), written, Arrays::get(indices), to_axis(axis), Arrays::get(values));
  });
}

skr_status skr_where(skr_array mask, skr_array* positions) {
  return skr_where_as(mask, SKR_I64, positions);
}

skr_status skr_where_as(skr_array mask, skr_dtype dtype, skr_array* positions) {
  return returning_array(positions,
                         [&] { return where(runtime(), Arrays::get(mask), to_dtype(dtype)); });
}

skr_status skr_compress(skr_array array, skr_array mask, skr_array* result) {
  return returning_array(
      result, [&] { return compress(runtime(), Arrays::get(array), Arrays::get(mask)); });
}
