#include "ops/reduce.hpp"

#include <cmath>

#include "api/objects.hpp"
#include "ops/linalg/matmul.hpp"
#include "ops/sort.hpp"
#include "runtime/runtime.hpp"

using namespace skr;
using namespace skr::api;

namespace {

Reduction to_reduction(skr_reduction reduction) {
  if (reduction < 0 || reduction >= std::ssize(reduction_table)) {
    fail(SKR_ERROR_ARGUMENT, "{} is not a reduction", reduction);
  }
  return static_cast<Reduction>(reduction);
}

}  // namespace

skr_status skr_reduce(skr_reduction reduction, skr_array array, skr_dtype dtype,
                      const skr_reduce_options* options, skr_array* result) {
  return returning_array(result, [&] {
    const skr_reduce_options given = read_options(options);
    if (!std::isfinite(given.correction)) {
      fail(SKR_ERROR_ARGUMENT, "the correction must be finite, not {}", given.correction);
    }
    const ReduceOptions chosen{axes_in(given), given.keepdims != 0, given.correction};
    return reduce(runtime(), to_reduction(reduction), Arrays::get(array), to_dtype(dtype), chosen);
  });
}

skr_status skr_cumulate(skr_reduction reduction, skr_array array, int64_t axis, skr_dtype dtype,
                        skr_array* result) {
  return returning_array(result, [&] {
    return cumulate(runtime(), to_reduction(reduction), Arrays::get(array), axis, to_dtype(dtype));
  });
}

skr_status skr_diff(skr_array array, int64_t order, int64_t axis, skr_dtype dtype,
                    skr_array* result) {
  return returning_array(
      result, [&] { return diff(runtime(), Arrays::get(array), order, axis, to_dtype(dtype)); });
}

skr_status skr_sort(skr_array array, int64_t axis, skr_array* result) {
  return returning_array(result, [&] { return sort(runtime(), Arrays::get(array), axis); });
}

skr_status skr_sort_indices(skr_array array, int64_t axis, skr_array* result) {
  return returning_array(result, [&] { return sort_indices(runtime(), Arrays::get(array), axis); });
}

skr_status skr_matmul(skr_array left, skr_array right, skr_dtype dtype, skr_array* result) {
  return returning_array(result, [&] {
    return matmul(runtime(), Arrays::get(left), Arrays::get(right), to_dtype(dtype));
  });
}
