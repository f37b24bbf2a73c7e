// Ranks are computed on the device that selects them, so that counting NaNs takes no wait.
#include "ops/statistics/ranks.hpp"

#include <cmath>

#include "base/error.hpp"
#include "ops/create.hpp"
#include "ops/formula.hpp"
#include "ops/reduce.hpp"
#include "ops/select.hpp"
#include "ops/sort.hpp"
#include "ops/statistics/tally.hpp"
#include "ops/view.hpp"
#include "schedule/evaluate.hpp"

namespace skr {
namespace {

/// Sorting a row this short takes no longer than selecting from it.
constexpr int64_t longest_sorted_row = 32;

/// The elements on either side of some fractions of the way through each run of the reduced axes.
class Neighbours {
 public:
  Neighbours(Backends& backends, const Array& array, const RankOptions& options)
      : backends_(backends),
        place_(place_op(backends, {&array, 1}, array.view.count())),
        fixed_{place_.backend, true},
        nan_(is_float(array.type()) ? options.nan : NanRule::Last) {
    const Axes reduced = check_axes(options.axes, array.shape());
    Dims order;
    for (size_t axis = 0; axis < array.view.rank(); ++axis) {
      if (!reduced[axis]) {
        order.push_back(static_cast<int64_t>(axis));
      }
      if (!reduced[axis] || options.keepdims) {
        shape.push_back(reduced[axis] ? 1 : array.shape()[axis]);
      }
    }
    for (const int64_t axis : memory_order(array.view.strides)) {
      if (reduced[static_cast<size_t>(axis)]) {
        order.push_back(axis);
        length_ *= array.shape()[static_cast<size_t>(axis)];
      }
    }
    if (length_ == 0) {
      fail(SKR_ERROR_SHAPE, "no elements have a rank: shape {} is empty along the reduced axes",
           to_string(array.shape()));
    }
    rows_ = reshape(dense(place_, transpose(array, order), array.type()),
                    {element_count(shape), length_});
  }

  /// Sets the three arrays, which broadcast to [rows, fractions].
  void find(std::vector<double> fractions) {
    const int64_t count = std::ssize(fractions);
    // A negative fraction rounds its rank up. The last rank tells whether there is a NaN.
    for (int64_t i = 0; i < count; ++i) {
      fractions.push_back(-fractions[static_cast<size_t>(i)]);
    }
    if (nan_ == NanRule::Spreads) {
      fractions.push_back(1);
    }
    const Formula<double> reals(backends_);
    const Array places = reals(
        Op::multiply, upload(fixed_, DType::F64, {1, std::ssize(fractions)}, fractions.data()),
        last_rank());
    const Array floors = reals(Op::floor, places);
    part = narrow(reals(Op::subtract, places, floors), 1, 0, count);
    found_ = elements_at(copy_to(fixed_, reals(Op::abs, floors), DType::I64));
    lower = narrow(found_, 1, 0, count);
    upper = narrow(found_, 1, count, count);
  }

  /// `values`, of shape [rows, fractions], in the result's shape. They are computed at once, which
  /// lets go of the rows.
  Array result(Array values, DType type) const {
    if (nan_ == NanRule::Spreads) {
      const Array last = narrow(found_, 1, found_.shape()[1] - 1, 1);
      const Array has_nan = apply(backends_, Op::isnan, last.type(), {last});
      values = apply(backends_, Op::select, values.type(), {has_nan, last, values});
    }
    const Array whole = copy_to(place_, move_axis(values, 1, 0), type);
    evaluate(whole.storage->node());
    return reshape(whole, shape);
  }

  Array nothing(DType type) const { return zeros(place_, type, shape); }

  Dims shape;  ///< of the result
  Array lower;
  Array upper;
  Array part;  ///< of the way from one to the other

 private:
  Array last_rank() const {
    if (nan_ != NanRule::Skipped) {
      return scalar(backends_, static_cast<double>(length_ - 1));
    }
    const Formula<double> reals(backends_);
    const Array is_number = apply(backends_, Op::equal, rows_.type(), {rows_, rows_});
    const Array numbers = reduce(backends_, Reduction::Count, is_number, DType::Bool,
                                 {.axes = Dims{1}, .keepdims = true});
    return reals(Op::maximum, reals(Op::subtract, copy_to(fixed_, numbers, DType::F64), 1), 0);
  }

  Array elements_at(const Array& ranks) const {
    const int64_t rows = rows_.shape()[0];
    const int64_t count = ranks.shape()[1];
    if (length_ <= longest_sorted_row || count > RankPlan::most_ranks) {
      const Array starts = positions(fixed_, {{rows, 1}, {length_, 0}});
      return pick(backends_, fixed_, sort(backends_, rows_, 1),
                  Formula<int64_t>(backends_)(Op::add, starts, ranks), std::nullopt);
    }
    const Source each = dense(fixed_, broadcast(ranks, {rows, count}), DType::I64).source();
    Pass pass(place_.backend);
    const NodePtr output = make_output(pass, rows_.type(), {rows, count});
    pass.run(RankPlan{rows_.type(), rows, length_, read(pass, narrowed(rows_.source())),
                      read(pass, each), count, output->home->data()});
    return Array::of(output, true);
  }

  Backends& backends_;
  const Place place_;
  const Place fixed_;  ///< keeps the small steps there too
  const NanRule nan_;
  int64_t length_ = 1;
  Array rows_;
  Array found_;
};

Array midpoint(Backends& backends, const Array& lower, const Array& upper, DType type) {
  const auto of = [&](Op op, const Array& a, const Array& b) {
    return apply(backends, op, type, {a, b});
  };
  if (type == DType::Bool) {
    return of(Op::bit_and, lower, upper);
  }
  if (is_float(type)) {
    // Halving first can't overflow, but would round the smallest numbers.
    const Array half = scalar(backends, 0.5F);
    const Array sum = of(Op::add, lower, upper);
    const Array halves = of(Op::add, of(Op::multiply, lower, half), of(Op::multiply, upper, half));
    const Array overflows = apply(backends, Op::isinf, type, {sum});
    const Array halved = of(Op::multiply, sum, half);
    return apply(backends, Op::select, type, {overflows, halves, halved});
  }
  // The sum may not fit. The bits that both have, with half of the others, round down.
  const Array differing = of(Op::bit_xor, lower, upper);
  const Array floor = of(Op::add, of(Op::bit_and, lower, upper),
                         of(Op::shift_right, differing, scalar(backends, 1)));
  return of(Op::add, floor, of(Op::bit_and, differing, of(Op::less, floor, scalar(backends, 0))));
}

Array interpolate(Backends& backends, const Array& lower, const Array& upper, const Array& part) {
  const Formula<double> reals(backends);
  if (!is_float(lower.type())) {
    const Array gap = Formula<uint64_t>(backends)(Op::subtract, upper, lower);
    return reals(Op::add, lower, reals(Op::multiply, gap, part));
  }
  // The gap may overflow, or be NaN beside an infinity.
  const Array gap = reals(Op::subtract, upper, lower);
  const Array near = reals(Op::add, lower, reals(Op::multiply, gap, part));
  const Array weighed = reals(Op::add, reals(Op::multiply, lower, reals(Op::subtract, 1, part)),
                              reals(Op::multiply, upper, part));
  return reals(Op::select, part, reals(Op::select, reals(Op::isfinite, gap), near, weighed), lower);
}

}  // namespace

Array median(Backends& backends, const Array& array, DType type, const RankOptions& options) {
  require_order("a median", array.type());
  require_order("a median", type);
  Neighbours middle(backends, array, options);
  if (array.view.count() == 0) {
    return middle.nothing(type);
  }
  middle.find({0.5});
  return middle.result(midpoint(backends, middle.lower, middle.upper, type), type);
}

Array percentile(Backends& backends, const Array& array, std::span<const double> percents,
                 DType type, const RankOptions& options) {
  require_order("a percentile", array.type());
  if (!is_float(type)) {
    fail(SKR_ERROR_TYPE, "percentiles are floats, not {}", name_of(type));
  }
  std::vector<double> fractions;
  for (const double percent : percents) {
    if (std::isnan(percent) || percent < 0 || percent > 100) {
      fail(SKR_ERROR_ARGUMENT, "a percentile is from 0 to 100, not {}", percent);
    }
    fractions.push_back(percent / 100);
  }
  Neighbours near(backends, array, options);
  near.shape.insert(0, std::ssize(percents));
  check_shape(near.shape, DType::F64);
  if (element_count(near.shape) == 0) {
    return near.nothing(type);
  }
  near.find(std::move(fractions));
  return near.result(interpolate(backends, near.lower, near.upper, near.part), type);
}

}  // namespace skr
