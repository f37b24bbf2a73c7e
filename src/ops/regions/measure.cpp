#include "ops/regions/measure.hpp"

#include <cmath>
#include <vector>

#include "base/error.hpp"
#include "ops/create.hpp"
#include "ops/exchange.hpp"
#include "ops/formula.hpp"
#include "ops/join.hpp"
#include "ops/reduce.hpp"
#include "ops/regions/masks.hpp"
#include "ops/statistics/tally.hpp"
#include "ops/view.hpp"
#include "schedule/evaluate.hpp"

namespace skr {
namespace {

constexpr std::array measure_names{"area",    "sum",      "mean",        "minimum",
                                   "maximum", "centroid", "bounding box"};

void check_measured(Measure measure, const Array& labels, const std::optional<Array>& values) {
  const char* name = measure_names.at(static_cast<size_t>(measure));
  check_labelled_shape("measuring labels", labels.shape());
  if (is_inexact(labels.type())) {
    fail(SKR_ERROR_TYPE, "labels must be integers or bools, not {}", name_of(labels.type()));
  }
  const bool takes_values = measure != Measure::Area && measure != Measure::Box;
  if (measure != Measure::Centroid && takes_values != values.has_value()) {
    fail(SKR_ERROR_ARGUMENT, "a label's {} {} values", name, takes_values ? "needs" : "takes no");
  }
  if (values && values->shape() != labels.shape()) {
    fail(SKR_ERROR_SHAPE, "values of shape {} don't match labels of shape {}",
         to_string(values->shape()), to_string(labels.shape()));
  }
  if (values && is_complex(values->type()) && measure != Measure::Sum && measure != Measure::Mean) {
    fail(SKR_ERROR_TYPE, "a label's {} isn't defined for {}", name, name_of(values->type()));
  }
}

int64_t greatest_label(Backends& backends, const Array& labels) {
  if (labels.view.count() == 0) {
    return 0;
  }
  const DType type = labels.type() == DType::Bool ? DType::U8 : labels.type();
  const auto most = value_of<double>(
      copy_as(backends, reduce(backends, Reduction::Max, labels, type), DType::F64));
  if (most > most_labelled) {
    fail(SKR_ERROR_ARGUMENT, "labels go up to {}, not {:.0f}", most_labelled, most);
  }
  return static_cast<int64_t>(std::max(most, 0.0));
}

class Measurer {
 public:
  Measurer(Backends& backends, const Place& place, const Array& labels, int64_t count)
      : backends_(backends), place_(place), count_(count), labels_(labels) {
    if (size_of(labels.type()) == 8) {
      // A cast alone would wrap a large number round to a label.
      const Formula<uint64_t> naturals(backends);
      labels_ = naturals(Op::select, naturals(Op::less_equal, labels, count), labels, 0);
    }
    labels_ = dense(place, labels_, DType::I32);
  }

  Array area() const { return gather(Measure::Area, DType::I64, {count_}); }
  Array box() const { return gather(Measure::Box, DType::I64, {count_, 2, rank()}); }

  Array sum(const Array& values) const {
    const DType type = values.type();
    if (is_inexact(type)) {
      return float_sum(values);
    }
    const bool is_unsigned = is_integer(type) && !is_signed_integer(type);
    return gather(Measure::Sum, is_unsigned ? DType::U64 : DType::I64, {count_}, &values);
  }

  Array mean(const Array& values) const {
    // Only 64-bit integers could wrap.
    const Array total = size_of(values.type()) == 8 ? float_sum(values) : sum(values);
    return apply(backends_, Op::divide, wide_type(values), {total, area()});
  }

  Array extreme(Measure measure, const Array& values) const {
    const DType type = values.type() == DType::Bool ? DType::U8 : values.type();
    return dense(place_, gather(measure, type, {count_}, &values), values.type());
  }

  Array centroid() const {
    const Array found = gather(Measure::Centroid, DType::F64, {count_, rank()});
    return labels_.view.count() > 0 ? found : Formula<double>(backends_)(Op::add, found, NAN);
  }

  Array centroid(const Array& weights) const {
    const Formula<double> reals(backends_);
    std::vector<Array> moments;
    for (size_t axis = 0; axis < labels_.view.rank(); ++axis) {
      Layout steps{labels_.shape(), labels_.shape()};
      std::ranges::fill(steps.strides, 0);
      steps.strides[axis] = 1;
      const Array terms = reals(Op::multiply, positions(place_, steps), weights);
      moments.push_back(add_axes(float_sum(terms), 1, 1));
    }
    return reals(Op::divide, concatenate(backends_, moments, 1, DType::F64),
                 add_axes(float_sum(weights), 1, 1));
  }

 private:
  int64_t rank() const { return static_cast<int64_t>(labels_.view.rank()); }

  static DType wide_type(const Array& values) {
    return is_complex(values.type()) ? DType::CF64 : DType::F64;
  }

  /// A tally adds floats in a fixed order. Its first bin takes the background.
  Array float_sum(const Array& values) const {
    const DType type = wide_type(values);
    const Array terms = dense(place_, values, type);
    return copy_to(place_, narrow(tally(place_, {count_ + 1}, labels_, &terms), 0, 1, count_),
                   type);
  }

  Array gather(Measure measure, DType type, const Dims& shape,
               const Array* values = nullptr) const {
    if (count_ == 0 || labels_.view.count() == 0) {
      return zeros(place_, type, shape);
    }
    MeasurePlan plan{
        .measure = measure, .volume = volume_of(labels_.shape()), .rank = rank(), .count = count_};
    Pass pass(place_.backend);
    const NodePtr output = make_output(pass, type, shape);
    plan.output = output->home->data();
    plan.labels = read(pass, narrowed(labels_.source()));
    if (values != nullptr) {
      plan.type = values->type() == DType::Bool ? DType::U8 : values->type();
      plan.values = read(pass, narrowed(dense(place_, *values, plan.type).source()));
    }
    pass.run(plan);
    return Array::of(output, place_.by_hand);
  }

  Backends& backends_;
  const Place place_;
  const int64_t count_;
  Array labels_;
};

}  // namespace

Array measure_labels(Backends& backends, Measure measure, const Array& labels,
                     std::optional<int64_t> count, const std::optional<Array>& values) {
  check_measured(measure, labels, values);
  if (count && (*count < 0 || *count > most_labelled)) {
    fail(SKR_ERROR_ARGUMENT, "the count of labels is from 0 to {}, not {}", most_labelled, *count);
  }
  const std::array operands{labels, values.value_or(labels)};
  const Place place = place_op(backends, operands, labels.view.count());
  const Measurer measurer(backends, place, labels,
                          count ? *count : greatest_label(backends, labels));
  switch (measure) {
    case Measure::Area: return measurer.area();
    case Measure::Sum: return measurer.sum(operands[1]);
    case Measure::Mean: return measurer.mean(operands[1]);
    case Measure::Minimum:
    case Measure::Maximum: return measurer.extreme(measure, operands[1]);
    case Measure::Centroid: return values ? measurer.centroid(*values) : measurer.centroid();
    case Measure::Box: return measurer.box();
  }
  fail_for_lack_of_code();
}

}  // namespace skr
