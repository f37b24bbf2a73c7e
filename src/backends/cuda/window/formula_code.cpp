#include "backends/cuda/window/formula_code.hpp"

#include <fmt/format.h>

#include "backends/cuda/window/correlation_code.hpp"
#include "embedded/window_formulas.inc"

namespace skr::cuda {
namespace {

std::string program(std::string_view name, const std::optional<ExpressionCode>& code,
                    const Expression& formula, std::span<const uint16_t> results) {
  if (!code) {
    return fmt::format("using {} = void;\n", name);
  }
  constexpr int dearest_unrolled = 10;
  const int batch = code->bytes_loaded() > 32 || formula.cost() > 96   ? 2
                    : code->bytes_loaded() > 16 || formula.cost() > 32 ? 4
                                                                       : 8;
  return fmt::format(
      "struct {} {{\n{}"
      "  static constexpr int batch = {};\n"
      "  static constexpr bool is_long = {};\n"
      "}};\n",
      name, code->members(results), batch, formula.cost() > dearest_unrolled);
}

}  // namespace

FormulaCode::FormulaCode(const WindowPlan& plan) : plan_(plan) {
  if (plan.has_producer()) {
    producer_.emplace(plan.producer, 1, false);
  }
  if (plan.has_consumer()) {
    consumer_.emplace(plan.expression, 1, false);
  }
}

void FormulaCode::add_to_key(KernelKey& key) const {
  key.add(plan_.image_value);
  for (const auto* code : {&producer_, &consumer_}) {
    key.add(code->has_value());
    if (*code) {
      (*code)->add_to_key(key);
    }
  }
}

void FormulaCode::add_frames(Arguments& arguments) const {
  producer_ ? producer_->add_frame(arguments, plan_.producer.shape) : arguments.add(int64_t{0});
  consumer_ ? consumer_->add_frame(arguments, plan_.expression.shape) : arguments.add(int64_t{0});
}

std::string FormulaCode::source_around(std::string_view kernel) const {
  return fmt::format("{}{}{}{}{}{}", correlation_prelude(producer_ || consumer_),
                     embedded::window_formulas, kernel, program_start,
                     program("Producer", producer_, plan_.producer, {&plan_.image_value, 1}),
                     program("Consumer", consumer_, plan_.expression, {}));
}

}  // namespace skr::cuda
