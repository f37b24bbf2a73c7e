#include "ops/join.hpp"

#include "api/objects.hpp"
#include "ops/exchange.hpp"
#include "ops/repeat.hpp"
#include "runtime/runtime.hpp"

using namespace skr;
using namespace skr::api;

skr_status skr_concatenate(int32_t count, const skr_array* arrays, int64_t axis, skr_dtype dtype,
                           skr_array* result) {
  return returning_array(result, [&] {
    if (count < 1) {
      fail(SKR_ERROR_ARGUMENT, "a concatenation needs at least one array, not {}", count);
    }
    std::vector<Array> parts;
    for (const skr_array handle : to_span(count, arrays, "arrays")) {
      parts.push_back(Arrays::get(handle));
    }
    return concatenate(runtime(), parts, axis, to_dtype(dtype));
  });
}

skr_status skr_roll(skr_array array, int64_t shift, int64_t axis, skr_array* result) {
  return returning_array(result, [&] { return roll(runtime(), Arrays::get(array), shift, axis); });
}

skr_status skr_pad(skr_array array, int32_t rank, const int64_t* before, const int64_t* after,
                   skr_boundary boundary, skr_array fill, skr_array* result) {
  return returning_array(result, [&] {
    const Array source = Arrays::get(array);
    const Dims first = to_dims(rank, before, "before");
    const Dims last = to_dims(rank, after, "after");
    const Boundary rule = to_boundary(boundary);
    const bool has_fill = rule == Boundary::Fill && fill != 0;
    const Array value = has_fill ? Arrays::get(fill) : scalar(runtime(), false);
    return pad(runtime(), source, first, last, rule, value);
  });
}

skr_status skr_tile(skr_array array, int32_t rank, const int64_t* counts, skr_array* result) {
  return returning_array(
      result, [&] { return tile(runtime(), Arrays::get(array), to_dims(rank, counts, "counts")); });
}

skr_status skr_repeat(skr_array array, int64_t count, int64_t axis, skr_array* result) {
  return returning_array(
      result, [&] { return repeat(runtime(), Arrays::get(array), count, to_axis(axis)); });
}

skr_status skr_repeat_each(skr_array array, skr_array counts, int64_t axis, skr_array* result) {
  return returning_array(result, [&] {
    return repeat_each(runtime(), Arrays::get(array), Arrays::get(counts), to_axis(axis));
  });
}
