#pragma once

#include "plan/correlation_plan.hpp"
#include "plan/expression.hpp"

namespace skr {

/// A correlation, with the formulas before and after it if the back end takes them. Each formula's
/// last two axes are rows and columns, and the one or more before them count the batch.
struct WindowPlan {
  bool has_producer() const { return !producer.steps.empty(); }
  bool has_consumer() const { return !expression.steps.empty(); }

  CorrelationPlan core;
  /// Its step `image_value` is the image, which then has no memory.
  Expression producer{};
  uint16_t image_value = 0;
  /// The consumer. Its Window step is the output, which then has no memory either.
  Expression expression{};
};

}  // namespace skr
