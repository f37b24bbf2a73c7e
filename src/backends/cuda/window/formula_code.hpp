#pragma once

#include "backends/cuda/map/expression_code.hpp"
#include "plan/window_plan.hpp"

namespace skr::cuda {

/// The code and arguments of a plan's producer and consumer. window/window_formulas.cuh is the
/// other half.
class FormulaCode {
 public:
  explicit FormulaCode(const WindowPlan& plan);

  void add_to_key(KernelKey& key) const;
  void add_frames(Arguments& arguments) const;

  /// The embedded files with `kernel`, then the types Producer and Consumer.
  std::string source_around(std::string_view kernel) const;

 private:
  const WindowPlan& plan_;
  std::optional<ExpressionCode> producer_;
  std::optional<ExpressionCode> consumer_;
};

}  // namespace skr::cuda
