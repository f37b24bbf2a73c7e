#include "ops/repeat.hpp"

#include "base/error.hpp"
#include "base/lists.hpp"
#include "ops/formula.hpp"
#include "ops/reduce.hpp"
#include "ops/select.hpp"
#include "ops/statistics/tally.hpp"
#include "ops/view.hpp"

namespace skr {
namespace {

int64_t repeated_extent(int64_t extent, int64_t count) {
  int64_t product = 0;
  if (count < 0) {
    fail(SKR_ERROR_ARGUMENT, "nothing can be repeated {} times", count);
  }
  if (__builtin_mul_overflow(extent, count, &product)) {
    fail(SKR_ERROR_SHAPE, "{} copies of {} elements are too many: the size overflows", count,
         extent);
  }
  return product;
}

/// A lazy copy of `copies`, a view with an axis of stride 0 for each repeat, under `shape`.
Array copy_in_shape(Backends& backends, const Array& array, const Layout& copies,
                    const Dims& shape) {
  check_shape(shape, array.type());
  const int64_t count = element_count(shape);
  const Layout view = count == 0 ? Layout({0}, {1}) : merge_axes(copies);
  check_shape(view.shape, array.type());
  const Place place = place_op(backends, {&array, 1}, count);
  return reshape(copy_to(place, {array.storage, view}, array.type()), shape);
}

int64_t sum_of_counts(Backends& backends, const Array& counts) {
  if (counts.view.count() == 0) {
    return 0;
  }
  const Array least = reduce(backends, Reduction::Min, counts, DType::F64);
  const auto sum = value_of<double>(reduce(backends, Reduction::Sum, counts, DType::F64));
  if (value_of<double>(least) < 0) {
    fail(SKR_ERROR_ARGUMENT, "nothing can be repeated {} times", value_of<double>(least));
  }
  if (sum >= 0x1p53) {
    fail(SKR_ERROR_SHAPE, "{} copies are too many: the size overflows", sum);
  }
  return static_cast<int64_t>(sum);
}

}  // namespace

Array tile(Backends& backends, const Array& array, const Dims& counts) {
  const size_t rank = std::max(array.view.rank(), counts.size());
  Layout copies = add_axes(array, 0, rank - array.view.rank()).view;
  Dims shape = copies.shape;
  for (size_t back = 1; back <= counts.size(); ++back) {
    const int64_t count = counts[counts.size() - back];
    shape[rank - back] = repeated_extent(shape[rank - back], count);
    copies.shape.insert(rank - back, count);
    copies.strides.insert(rank - back, 0);
  }
  return copy_in_shape(backends, array, copies, shape);
}

Array repeat(Backends& backends, const Array& array, int64_t count, std::optional<int64_t> axis) {
  Dims shape = axis ? array.shape() : Dims{array.view.count()};
  const size_t along = check_axis(axis.value_or(0), shape);
  shape[along] = repeated_extent(shape[along], count);
  const size_t added = axis ? along + 1 : array.view.rank();
  Layout copies = add_axes(array, added, 1).view;
  copies.shape[added] = count;
  return copy_in_shape(backends, array, copies, shape);
}

Array repeat_each(Backends& backends, const Array& array, const Array& counts,
                  std::optional<int64_t> axis) {
  if (!is_integer(counts.type())) {
    fail(SKR_ERROR_TYPE, "counts must be integers, not {}", name_of(counts.type()));
  }
  Dims shape = axis ? array.shape() : Dims{array.view.count()};
  int64_t& extent = shape[check_axis(axis.value_or(0), shape)];
  if (counts.shape() != Dims{extent}) {
    fail(SKR_ERROR_SHAPE, "counts of shape {} can't repeat {} elements", to_string(counts.shape()),
         extent);
  }
  const Array given = copy_as(backends, counts, counts.type());
  extent = sum_of_counts(backends, given);
  check_shape(shape, array.type());
  const Place place = place_op(backends, array_of(array, counts), element_count(shape));
  if (element_count(shape) == 0) {
    return zeros(place, array.type(), shape);
  }
  // The index that a copy comes from is the number of runs that have ended before it.
  const Place fixed{place.backend, true};
  const Array ends =
      cumulate(backends, Reduction::Sum, copy_to(fixed, given, DType::I64), 0, DType::I64);
  const Array marks = tally(fixed, {extent}, ends, nullptr);
  return pick(backends, place, array, cumulate(backends, Reduction::Sum, marks, 0, DType::I64),
              axis);
}

}  // namespace skr
