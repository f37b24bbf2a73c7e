#include "ops/reduce.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>

#include "base/error.hpp"
#include "ops/elementwise.hpp"
#include "ops/exchange.hpp"
#include "schedule/fusion.hpp"

namespace skr {
namespace {

using Axes = std::bitset<max_rank>;

void check_type(Reduction reduction, DType type) {
  if (!contains(info_of(reduction).types, type)) {
    fail(SKR_ERROR_TYPE, "{} isn't defined for {}", info_of(reduction).name, name_of(type));
  }
}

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

/// Gives the plan the expression that makes the array's elements, cast to each of `types` in turn.
void feed(Pass& pass, const Array& array, std::initializer_list<DType> types, Accumulation& plan) {
  const Source source = array.source();
  Fused fused = fuse(pass, array.shape(), {&source, 1}, false);
  plan.expression = std::move(fused.expression);
  plan.value = fused.values[0];
  for (const DType type : types) {
    plan.value = plan.expression.cast(plan.value, type);
  }
  plan.source_bytes = size_of(array.type());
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

/// Runs a reduction that has elements. The result's axes are those of `kept`, in `order`.
NodePtr run_reduction(Backend& backend, const Array& array, DType type, const Dims& order,
                      const Dims& kept, ReducePlan& plan) {
  Pass pass(backend);
  if (plan.reduction < Reduction::Any) {
    feed(pass, array, {type}, plan);
  } else {
    feed(pass, array, {type, DType::Bool, result_type(plan.reduction, type)}, plan);
    constexpr std::array stand_ins{Reduction::Max, Reduction::Min, Reduction::Sum};
    plan.reduction = stand_ins[static_cast<size_t>(plan.reduction) - SKR_REDUCE_ANY];
  }
  plan.expression.permute(order);
  plan.expression.simplify();
  NodePtr output = make_output(pass, plan.output_type(), permuted(kept, order));
  plan.output = output->home->data();
  pass.run(plan);
  return output;
}

Array scan(Backends& backends, const Array& array, DType type, ScanPlan& plan) {
  const Place place = place_op(backends, {&array, 1}, array.view.count());
  Pass pass(place.backend);
  NodePtr output = make_output(pass, type, array.shape());
  if (output->count > 0) {
    feed(pass, array, {type}, plan);
    plan.expression.simplify();
    plan.output = output->home->data();
    pass.run(plan);
  }
  return Array::of(std::move(output), place.by_hand);
}

}  // namespace

Array reduce(Backends& backends, Reduction reduction, const Array& array, DType type,
             const ReduceOptions& options) {
  check_type(reduction, type);
  const Axes reduced = check_axes(options.axes, array.shape());
  const Place place = place_op(backends, {&array, 1}, array.view.count());
  Dims kept = array.shape();
  for (size_t axis = 0; axis < kept.size(); ++axis) {
    kept[axis] = reduced[axis] ? 1 : kept[axis];
  }
  ReducePlan plan;
  plan.reduction = reduction;
  const Dims order = arrange(array.view, reduced, plan);
  plan.divisor = std::max(
      static_cast<double>(plan.length) - (reduction == Reduction::Mean ? 0 : options.correction),
      0.0);

  Source result{nullptr, {kept, Dims(kept.size(), 0), 0}};
  if (array.view.count() == 0) {
    result.node = scalar(backends, plan.length == 0 ? result_of_nothing(reduction, array) : 0.0)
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
  if (reduction != Reduction::Sum && reduction != Reduction::Product) {
    fail(SKR_ERROR_ARGUMENT, "only a sum or a product can be cumulative, not {}",
         info_of(reduction).name);
  }
  check_type(reduction, type);
  const Dims& shape = array.shape();
  const int64_t* along = shape.begin() + check_axis(axis, shape);
  ScanPlan plan;
  plan.reduction = reduction;
  plan.outer = element_count({shape.begin(), along});
  plan.length = *along;
  plan.inner = element_count({along + 1, shape.end()});
  return scan(backends, array, type, plan);
}

Array running_total(Backends& backends, const Array& array, DType type) {
  ScanPlan plan;
  plan.length = array.view.count();
  return scan(backends, array, type, plan);
}

}  // namespace skr
