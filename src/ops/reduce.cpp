#include "ops/reduce.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "ops/elementwise.hpp"
#include "ops/exchange.hpp"
#include "ops/view.hpp"
#include "schedule/evaluate.hpp"
#include "schedule/held.hpp"
#include "schedule/planner.hpp"

namespace skr {
namespace {

void check_type(Reduction reduction, const Array& array, DType type) {
  require_cast(array.type(), type);
  if (!contains(info_of(reduction).types, type)) {
    fail(SKR_ERROR_TYPE, "{} isn't defined for {}", info_of(reduction).name, name_of(type));
  }
}

/// Sets the plan's three extents, and returns the order of the view's axes that gives them: kept,
/// reduced, then the kept ones that run fastest in memory.
Dims arrange(const Layout& view, Axes reduced, Accumulation& plan) {
  Dims outer = memory_order(view.strides);
  Dims middle;
  Dims inner;
  bool past_inner = false;
  for (size_t i = outer.size(); i-- > 0;) {
    const auto axis = static_cast<size_t>(outer[i]);
    const int64_t extent = view.shape[axis];
    if (reduced[axis]) {
      past_inner = past_inner || (extent > 1 && view.strides[axis] != 0);
      middle.insert(0, outer[i]);
      plan.length *= extent;
    } else if (past_inner || view.strides[axis] == 0) {
      plan.outer *= extent;
      continue;
    } else {
      inner.insert(0, outer[i]);
      plan.inner *= extent;
    }
    outer.erase(i);
  }
  if (gives_index(plan.reduction)) {
    std::ranges::sort(middle);  // an index is row-major in the reduced axes
  }
  for (const Dims& axes : {middle, inner}) {
    std::ranges::copy(axes, std::back_inserter(outer));
  }
  return outer;
}

/// Gives the plan the expression that makes the source's elements, cast to each of `types` in turn.
void feed(Fused& fused, std::span<const DType> types, Accumulation& plan) {
  plan.expression = std::move(fused.expression);
  plan.value = fused.values[0];
  for (const DType type : types) {
    plan.value = plan.expression.cast(plan.value, type);
  }
  plan.expression.simplify();
}

DType result_type(Reduction reduction, DType type) {
  if (reduction == Reduction::Any || reduction == Reduction::All) {
    return DType::Bool;
  }
  return gives_index(reduction) || reduction == Reduction::Count ? DType::I64 : type;
}

double result_of_nothing(Reduction reduction, const Array& array) {
  switch (reduction) {
    case Reduction::Sum:
    case Reduction::Any:
    case Reduction::Count: return 0;
    case Reduction::Product:
    case Reduction::All: return 1;
    case Reduction::Mean:
    case Reduction::Variance:
    case Reduction::Stddev: return std::nan("");
    default:
      fail(SKR_ERROR_SHAPE, "{} of no elements: shape {} is empty along the reduced axes",
           info_of(reduction).name, to_string(array.shape()));
  }
}

using Casts = SmallVector<DType, 3>;

/// Leaves the plan with a reduction that has an accumulator, and returns the casts that it needs.
Casts choose_accumulator(DType type, ReducePlan& plan) {
  const DType result = result_type(plan.reduction, type);
  switch (plan.reduction) {
    case Reduction::Any: plan.reduction = Reduction::Max; break;
    case Reduction::All: plan.reduction = Reduction::Min; break;
    case Reduction::Count: plan.reduction = Reduction::Sum; break;
    default: return {type};
  }
  return {type, DType::Bool, result};
}

/// Runs a reduction that has elements. The result's axes are those of `kept`, in `order`.
NodePtr run_reduction(Backend& backend, const Array& array, DType type, const Dims& order,
                      const Dims& kept, ReducePlan& plan) {
  Pass pass(backend);
  const Layout& view = array.view;
  const Source source{array.storage->node(),
                      {permuted(view.shape, order), permuted(view.strides, order), view.offset}};
  Fused fused(pass, source.view.shape, {&source, 1}, Job::Role::Read, true);
  feed(fused, choose_accumulator(type, plan), plan);
  NodePtr output = make_output(pass, plan.output_type(), permuted(kept, order));
  plan.output = output->home->data();
  pass.run(plan);
  fused.publish();
  return output;
}

/// Whether the reduction is along rows that a pass can keep on chip.
bool is_along_rows(const Array& array, Axes reduced, const Dims& order, const ReducePlan& plan) {
  const Dims& shape = array.shape();
  Dims moving;
  std::ranges::copy_if(order, std::back_inserter(moving),
                       [&](int64_t axis) { return shape[static_cast<size_t>(axis)] > 1; });
  return !reduced.all() && plan.inner == 1 && array.view.count() > largest_unstaged &&
         plan.length > 1 && plan.length <= RowsPlan::longest_row && reduced[shape.size() - 1] &&
         plan.length == shape.back() && std::ranges::is_sorted(moving) && !array.is_lent();
}

Array defer_reduction(const Place& place, const Array& array, DType type, const Dims& shape,
                      ReducePlan& plan) {
  const Casts casts = choose_accumulator(type, plan);
  Source input = array.source();
  for (const DType each : std::span(casts).first(casts.size() - 1)) {
    input = each == input.node->type ? input : whole(make_copy(place.backend, each, input));
  }
  const Recipe recipe{.primitive = Recipe::Primitive::Reduce,
                      .working = casts.back(),
                      .reduction = plan.reduction,
                      .source_bytes = static_cast<uint8_t>(plan.source_bytes),
                      .divisor = plan.divisor};
  return held_result(make_pending(place.backend, recipe, shape, {&input, 1}), place.by_hand);
}

/// Stores the scan's values where its results will go, and has it read them there. Only a map can
/// read a transposed operand at full speed, and a GPU's scan reads everything twice.
void gather_in_output(Pass& pass, ScanPlan& plan) {
  const DType type = plan.type();
  MapPlan copy{std::move(plan.expression), {}};
  copy.expression.add_store(plan.value, plan.output, dense_strides(copy.expression.shape));
  copy.prepare();
  pass.run(copy);
  plan.expression = {
      {plan.outer * plan.length * plan.inner}, {}, {{plan.output, type, {1}}}, {}, {}, {}};
  plan.value = plan.expression.append({Step::Kind::Load, Op::copy, type, type, {0}});
}

}  // namespace

Axes check_axes(const std::optional<Dims>& given, const Dims& shape) {
  if (!given) {
    return Axes().set();
  }
  Axes axes;
  for (const int64_t axis : *given) {
    const size_t number = check_axis(axis, shape);
    if (axes[number]) {
      fail(SKR_ERROR_ARGUMENT, "axes {} name axis {} twice", to_string(*given), number);
    }
    axes.set(number);
  }
  return axes;
}

Array reduce(Backends& backends, Reduction reduction, const Array& array, DType type,
             const ReduceOptions& options) {
  if (is_complex(type) && (reduction == Reduction::Variance || reduction == Reduction::Stddev)) {
    const auto of = [&](Op part) {
      return reduce(backends, reduction, apply(backends, part, type, {array}), real_of(type),
                    options);
    };
    return apply(backends, reduction == Reduction::Variance ? Op::add : Op::hypot, real_of(type),
                 {of(Op::real), of(Op::imag)});
  }
  check_type(reduction, array, type);
  const Axes reduced = check_axes(options.axes, array.shape());
  const Place place = place_op(backends, {&array, 1}, array.view.count());
  Dims kept = array.shape();
  for (size_t axis = 0; axis < kept.size(); ++axis) {
    kept[axis] = reduced[axis] ? 1 : kept[axis];
  }
  ReducePlan plan;
  plan.reduction = reduction;
  plan.source_bytes = size_of(array.type());
  const Dims order = arrange(array.view, reduced, plan);
  plan.divisor = std::max(
      static_cast<double>(plan.length) - (reduction == Reduction::Mean ? 0 : options.correction),
      0.0);

  if (is_along_rows(array, reduced, order, plan)) {
    Dims shape;
    for (size_t axis = 0; axis < kept.size(); ++axis) {
      if (options.keepdims || !reduced[axis]) {
        shape.push_back(kept[axis]);
      }
    }
    return defer_reduction(place, array, type, shape, plan);
  }
  Source result{nullptr, {kept, Dims(kept.size(), 0), 0}};
  if (array.view.count() == 0) {
    const double value = plan.length == 0 ? result_of_nothing(reduction, array) : 0.0;
    const bool has_no_parts = is_complex(type) && std::isnan(value);
    result.node =
        (has_no_parts ? scalar(backends, Complex<double>{value, value}) : scalar(backends, value))
            .storage->node();
  } else {
    result.node = run_reduction(place.backend, array, type, order, kept, plan);
    const Dims strides = dense_strides(result.node->shape);
    for (size_t i = 0; i < order.size(); ++i) {
      result.view.strides[static_cast<size_t>(order[i])] = strides[i];
    }
  }
  for (size_t axis = kept.size(); !options.keepdims && axis-- > 0;) {
    if (reduced[axis]) {
      result.view.shape.erase(axis);
      result.view.strides.erase(axis);
    }
  }
  const DType given = result_type(reduction, type);
  return Array::of(array.view.count() > 0 && result.view.is_dense()
                       ? make_data(place.backend, given, result.view.shape, result.node->home)
                       : make_copy(place.backend, given, result),
                   place.by_hand);
}

Array cumulate(Backends& backends, Reduction reduction, const Array& array, int64_t axis,
               DType type) {
  if (!can_scan(reduction)) {
    fail(SKR_ERROR_ARGUMENT, "only a sum, a product or an extreme can be cumulative, not {}",
         info_of(reduction).name);
  }
  check_type(reduction, array, type);
  const Dims& shape = array.shape();
  const int64_t* along = shape.begin() + check_axis(axis, shape);
  ScanPlan plan;
  plan.reduction = reduction;
  plan.outer = element_count({shape.begin(), along});
  plan.length = *along;
  plan.inner = element_count({along + 1, shape.end()});
  const Place place = place_op(backends, {&array, 1}, array.view.count());
  Pass pass(place.backend);
  NodePtr output = make_output(pass, type, shape);
  if (output->count > 0) {
    const Source source = array.source();
    Fused fused(pass, shape, {&source, 1});
    feed(fused, {&type, 1}, plan);
    plan.source_bytes = size_of(array.type());
    plan.output = output->home->data();
    if (!place.backend.device().is_host() && plan.expression.reads_across_rows()) {
      gather_in_output(pass, plan);
    }
    pass.run(plan);
  }
  return Array::of(std::move(output), place.by_hand);
}

Array diff(Backends& backends, const Array& array, int64_t order, int64_t axis, DType type) {
  const size_t along = check_axis(axis, array.shape());
  if (order < 0) {
    fail(SKR_ERROR_ARGUMENT, "a difference can't have the negative order {}", order);
  }
  check_shape(array.shape(), type);
  const int64_t left = std::max<int64_t>(array.shape()[along] - order, 0);
  if (order == 0 || left == 0 || array.view.count() == 0) {
    return copy_as(backends, narrow(array, along, 0, left), type);
  }
  Array result = array;
  for (int64_t extent = array.shape()[along] - 1; extent >= left; --extent) {
    const Array later = narrow(result, along, 1, extent);
    const Array earlier = narrow(result, along, 0, extent);
    result =
        apply(backends, type == DType::Bool ? Op::not_equal : Op::subtract, type, {later, earlier});
  }
  return result;
}

}  // namespace skr
