#include "ops/statistics/bins.hpp"

#include <cmath>

#include "base/error.hpp"
#include "ops/create.hpp"
#include "ops/formula.hpp"
#include "ops/reduce.hpp"
#include "ops/select.hpp"
#include "ops/statistics/order.hpp"
#include "ops/statistics/tally.hpp"
#include "ops/view.hpp"

namespace skr {
namespace {

/// Checks the weights against the array, and later adds them up.
class Counter {
 public:
  Counter(Backends& backends, const Array& array, const Weights& weights)
      : place(place_for(backends, array, weights)),
        weights_(weights.values ? std::optional(broadcast(*weights.values, array.shape()))
                                : std::nullopt),
        type_(weights.type) {
    require_order("a histogram", array.type());
    if (type_ == DType::Bool) {
      fail(SKR_ERROR_TYPE, "the totals of bins can't be bool");
    }
  }

  /// `indices` has a row-major position in `shape` for each element, or -1 to leave it out.
  Array totals(const Array& indices, const Dims& shape) const {
    const Array terms = weights_ ? dense(place, *weights_, type_) : Array();
    return dense(place, tally(place, shape, indices, weights_ ? &terms : nullptr), type_);
  }

  /// The same for a formula of any type.
  Array totals_by(const Array& formula, const Dims& shape) const {
    check_shape(shape, DType::I64);
    return totals(copy_to(place, formula, bin_type(element_count(shape))), shape);
  }

  const Place place;

 private:
  static Place place_for(Backends& backends, const Array& array, const Weights& weights) {
    const std::array operands{array, weights.values.value_or(array)};
    return place_op(backends, operands, array.view.count());
  }

  const std::optional<Array> weights_;
  const DType type_;
};

int64_t bins_needed(Backends& backends, const Array& numbers) {
  const std::optional<uint64_t> most = greatest_index(backends, numbers);
  if (!most) {
    fail(SKR_ERROR_ARGUMENT, "bincount can't count the negative number {}",
         value_of<int64_t>(reduce(backends, Reduction::Min, numbers, DType::I64)));
  }
  if (*most >> 62 != 0) {
    fail(SKR_ERROR_SHAPE, "the bins for the number {} are too many: their size overflows", *most);
  }
  return static_cast<int64_t>(*most) + 1;
}

Interval range_of(Backends& backends, const Array& array) {
  if (array.view.count() == 0) {
    return {0, 1};
  }
  const Array least = reduce(backends, Reduction::Min, array, array.type());
  const Array most = reduce(backends, Reduction::Max, array, array.type());
  return {value_of<double>(copy_as(backends, least, DType::F64)),
          value_of<double>(copy_as(backends, most, DType::F64))};
}

Array bins_by_search(Backends& backends, const Array& array, const Array& edges) {
  const int64_t bins = edges.view.count() - 1;
  const Array last = reshape(narrow(edges, 0, bins, 1), {});
  const Array passed = search_sorted(backends, narrow(edges, 0, 0, bins), array, Side::Right);
  const Array is_within =
      apply(backends, Op::less_equal, comparison_type(array.type(), edges.type()), {array, last});
  const Formula<int64_t> whole_numbers(backends);
  return whole_numbers(Op::select, is_within, whole_numbers(Op::subtract, passed, 1), -1);
}

/// Finds the nearest edge by arithmetic, and computes it as `linspace` does to see which side of it
/// the element is on. That is exact while rounding moves no edge by half a bin.
Array bins_by_arithmetic(Backends& backends, const Array& array, DType edge_type, Interval range,
                         int64_t bins) {
  const Formula<double> reals(backends);
  const double step = (range.last - range.first) / static_cast<double>(bins);
  const Array steps = reals(Op::multiply, reals(Op::subtract, array, range.first), 1 / step);
  const Array nearest = reals(Op::clip, reals(Op::rint, steps), 0, bins - 1);
  const Array edge = reals(Op::add, reals(Op::multiply, nearest, step), range.first);
  const Array last = scalar(backends, range.last);
  const Array is_before = apply(backends, Op::less, edge_type, {array, edge});
  const Array is_within = apply(backends, Op::less_equal, edge_type, {array, last});
  return reals(Op::select, is_within, reals(Op::subtract, nearest, is_before), -1);
}

template <class Edge>
bool has_wide_bins(Interval range, int64_t bins) {
  using Limits = std::numeric_limits<Edge>;
  const double step = (range.last - range.first) / static_cast<double>(bins);
  const double largest = std::max(std::abs(range.first), std::abs(range.last));
  return std::isnormal(1 / step) && step > Limits::min() && step > 32 * Limits::epsilon() * largest;
}

}  // namespace

Array bincount(Backends& backends, const Array& array, const Weights& weights, int64_t least_bins) {
  if (is_inexact(array.type())) {
    fail(SKR_ERROR_TYPE, "bincount isn't defined for {}", name_of(array.type()));
  }
  if (least_bins < 0) {
    fail(SKR_ERROR_ARGUMENT, "there can't be {} bins", least_bins);
  }
  const Counter counter(backends, array, weights);
  Array numbers = array.type() == DType::Bool ? copy_as(backends, array, DType::U8) : array;
  Dims shape = array.view.rank() > 0 ? array.shape() : Dims{1};
  const bool is_one_row = shape.back() == array.view.count();
  if (is_one_row) {
    numbers = dense(counter.place, numbers, numbers.type());
  }
  shape.back() = std::max(least_bins, array.view.count() > 0 ? bins_needed(backends, numbers) : 0);
  if (is_one_row) {
    return counter.totals(numbers, shape);
  }
  check_shape(shape, DType::I64);
  Layout row_starts{array.shape(), dense_strides(shape)};
  row_starts.strides.back() = 0;
  return counter.totals_by(
      Formula<int64_t>(backends)(Op::add, positions(counter.place, row_starts), numbers), shape);
}

Array histogram_by_edges(Backends& backends, const Array& array, const Weights& weights,
                         const Array& edges) {
  const Counter counter(backends, array, weights);
  const int64_t bins = edges.view.count() - 1;
  if (edges.view.rank() != 1 || bins < 1) {
    fail(SKR_ERROR_SHAPE, "a histogram needs a row of at least 2 edges, not shape {}",
         to_string(edges.shape()));
  }
  const Array earlier = narrow(edges, 0, 0, bins);
  const Array later = narrow(edges, 0, 1, bins);
  const Array rises = apply(backends, Op::less_equal, edges.type(), {earlier, later});
  const Array faults = Formula<bool>(backends)(Op::bit_not, rises);
  if (value_of<bool>(reduce(backends, Reduction::Any, faults, DType::Bool))) {
    const auto first = value_of<int64_t>(reduce(backends, Reduction::ArgMax, faults, DType::Bool));
    fail(SKR_ERROR_ARGUMENT, "a histogram's edges must be in order, unlike edges {} and {}", first,
         first + 1);
  }
  return counter.totals_by(bins_by_search(backends, array, edges), {bins});
}

Histogram histogram(Backends& backends, const Array& array, const Weights& weights, int64_t bins,
                    std::optional<Interval> range) {
  if (bins < 1) {
    fail(SKR_ERROR_ARGUMENT, "a histogram can't have {} bins", bins);
  }
  check_shape({bins}, DType::F64);
  const Counter counter(backends, array, weights);
  const DType edge_type = array.type() == DType::F32 ? DType::F32 : DType::F64;
  Interval ends = range ? *range : range_of(backends, array);
  const double widest = with_float(
      edge_type, []<class Edge>(Edge) -> double { return std::numeric_limits<Edge>::max(); });
  if (std::isnan(ends.first) || std::isnan(ends.last) || ends.first < -widest ||
      ends.last > widest || ends.first > ends.last) {
    fail(SKR_ERROR_ARGUMENT, "a histogram needs a finite range of {} in order, not {}{} to {}",
         name_of(edge_type), range ? "" : "its elements' ", ends.first, ends.last);
  }
  if (ends.first == ends.last) {
    ends = {ends.first - 0.5, ends.last + 0.5};
  }
  Histogram found;
  // A subnormal step can round up so far that the edges overshoot.
  const Array steps = linspace(backends, counter.place, edge_type, ends.first, ends.last, bins + 1);
  found.edges = apply(backends, Op::minimum, edge_type, {steps, scalar(backends, ends.last)});
  const bool is_wide =
      with_float(edge_type, [&]<class Edge>(Edge) { return has_wide_bins<Edge>(ends, bins); });
  found.totals =
      counter.totals_by(is_wide ? bins_by_arithmetic(backends, array, edge_type, ends, bins)
                                : bins_by_search(backends, array, found.edges),
                        {bins});
  return found;
}

}  // namespace skr
