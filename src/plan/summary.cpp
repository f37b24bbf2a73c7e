#include "plan/summary.hpp"

#include <fmt/format.h>

#include <cstring>

namespace skr {
namespace {

std::string text_of(const Expression& expression, uint16_t number) {
  const Box& box = expression.box(number);
  std::string text;
  for (size_t axis = 0; axis < box.low.size(); ++axis) {
    text += fmt::format("{}{}...{}", axis == 0 ? "[" : ", ", box.low[axis], box.high(axis));
  }
  return text + "]";
}

std::string formula(const Expression& expression, const Step& step, const char* core) {
  const uint16_t first = step.arguments[0];
  switch (step.kind) {
    case Step::Kind::Load:
      return "load with strides " + to_string(expression.operands[first].strides);
    case Step::Kind::Count:
      return "position with strides " + to_string(expression.operands[first].strides);
    case Step::Kind::Scalar:
      return with_type(step.type, [&]<class T>(T value) {
        std::memcpy(&value, &expression.scalars[first], sizeof value);
        if constexpr (is_complex(dtype_of<T>())) {
          return fmt::format("{}{:+}i", value.re, value.im);
        } else {
          return fmt::format("{}", value);
        }
      });
    case Step::Kind::Window: return core;
    case Step::Kind::Cast: return fmt::format("cast(v{})", first);
    case Step::Kind::Fetch: return fmt::format("load at offset v{}", first);
    case Step::Kind::Choose:
      return fmt::format("v{} within {}, else v{}", first, text_of(expression, step.arguments[2]),
                         step.arguments[1]);
    case Step::Kind::Shift:
      return fmt::format("v{} at {:+} along axis {}", first, step.distance(), step.arguments[1]);
    case Step::Kind::Reduce:
      return fmt::format("{} of v{} along the row",
                         info_of(static_cast<Reduction>(step.arguments[1])).name, first);
    case Step::Kind::Apply: break;
  }
  std::string call = info_of(step.op).name;
  for (size_t i = 0; i < step.arity(); ++i) {
    call += fmt::format("{}v{}", i == 0 ? "(" : ", ", step.arguments[i]);
  }
  return call + ")";
}

/// `core` is what its Window step stands for.
std::string listing(const Expression& expression, const char* core = "the correlation") {
  std::string text;
  for (size_t i = 0; i < expression.steps.size(); ++i) {
    const Step& step = expression.steps[i];
    text += fmt::format("  {} v{} = {}\n", name_of(step.type), i, formula(expression, step, core));
  }
  for (const Store& store : expression.stores) {
    text += fmt::format("  store v{} with strides {}{}\n", store.step,
                        to_string(expression.operands[store.operand].strides),
                        store.box != 0 ? " within " + text_of(expression, store.box) : "");
  }
  return text;
}

std::string accumulation(const char* prefix, const Accumulation& plan) {
  return fmt::format("{}{} of v{} along the middle of [{}, {}, {}]\n{}", prefix,
                     info_of(plan.reduction).name, plan.value, plan.outer, plan.length, plan.inner,
                     listing(plan.expression));
}

}  // namespace

std::string summary(const MapPlan& plan) {
  return fmt::format("map over {}{}\n{}", to_string(plan.expression.shape),
                     plan.surround ? ", carrying the rest of the array over" : "",
                     listing(plan.expression));
}

std::string summary(const StencilPlan& plan) {
  Dims halo;
  for (size_t axis = 0; axis < 3; ++axis) {
    halo.push_back(std::max(plan.halo(axis).first, plan.halo(axis).second));
  }
  return fmt::format("stencil over {}, in tiles with a halo of {}\n{}",
                     to_string(plan.expression.shape), to_string(halo), listing(plan.expression));
}

std::string summary(const RowsPlan& plan) {
  return fmt::format("rows of {}, each kept on chip\n{}", to_string(plan.expression.shape),
                     listing(plan.expression));
}

std::string summary(const ScatterPlan& plan) {
  return fmt::format("scatter over {}\n{}  store v{} at offset v{} if v{}\n",
                     to_string(plan.expression.shape), listing(plan.expression), plan.value,
                     plan.offset, plan.wanted);
}

std::string summary(const ReducePlan& plan) { return accumulation("", plan); }

std::string summary(const ScanPlan& plan) { return accumulation("running ", plan); }

std::string summary(const SortPlan& plan) {
  return fmt::format("sort of each row of {} [{}, {}]{}\n", name_of(plan.type), plan.rows,
                     plan.length, plan.gives_indices ? ", giving indices" : "");
}

std::string summary(const RankPlan& plan) {
  return fmt::format("selection of {} ranks from each row of {} [{}, {}]\n", plan.count,
                     name_of(plan.type), plan.rows, plan.length);
}

std::string summary(const SearchPlan& plan) {
  return fmt::format("search for {} values in sorted {} [{}]\n", plan.count, name_of(plan.type),
                     plan.length);
}

std::string summary(const TallyPlan& plan) {
  return fmt::format("tally of {} [{}, {}, {}] into {} bins, by {} indices\n",
                     plan.values != nullptr ? name_of(plan.type) : "ones", plan.outer, plan.count,
                     plan.inner, plan.bins, name_of(plan.index_type));
}

std::string summary(const PackPlan& plan) {
  const char* packed = plan.values != nullptr ? "packing of the elements" : "list of the positions";
  return fmt::format("{} that a mask of {} picks\n",
                     plan.output != nullptr ? packed : "count by tiles of the elements",
                     plan.count);
}

std::string summary(const MatmulPlan& plan) {
  return fmt::format("matrix product of {} [{}, {}] and [{}, {}] by BLAS, for a batch of {}\n",
                     name_of(plan.type), plan.left.rows, plan.left.columns, plan.right.rows,
                     plan.right.columns, plan.batch);
}

std::string summary(const WindowPlan& plan) {
  constexpr std::array methods{"direct", "fft", "separable", "fft"};
  const CorrelationPlan& core = plan.core;
  std::string text =
      fmt::format("correlation of {} [{}, {}] with [{}, {}] by the {} method, for a batch of {}\n",
                  name_of(core.type), core.image.rows, core.image.columns, core.mask.rows,
                  core.mask_columns(), methods[static_cast<size_t>(core.method)], core.batch);
  if (core.channels > 1) {
    text += fmt::format("  each row interleaves {} channels\n", core.channels);
  }
  if (plan.has_producer()) {
    text += fmt::format("{}  correlate v{}\n", listing(plan.producer), plan.image_value);
  }
  return text + listing(plan.expression);
}

std::string summary(const FftPlan& plan) {
  constexpr std::array kinds{"FFT", "inverse FFT", "real FFT", "inverse real FFT"};
  const Fourier& core = plan.core;
  std::string text =
      fmt::format("{} in {} of {} along axes {}\n", kinds[static_cast<size_t>(core.kind)],
                  name_of(core.real), to_string(core.shape), to_string(core.axes));
  if (plan.has_producer()) {
    text += fmt::format("{}  transform v{}\n", listing(plan.producer), plan.input_value);
  }
  return text + listing(plan.expression, "the transform");
}

}  // namespace skr
