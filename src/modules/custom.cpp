#include "modules/custom.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "modules/launch_arrays.hpp"
#include "schedule/evaluate.hpp"

namespace skr {
namespace {

constexpr size_t most_operands = 16;

bool is_name(std::string_view word) {
  const auto is_letter = [](char c) {
    return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  };
  return !word.empty() && is_letter(word[0]) &&
         std::ranges::all_of(word, [&](char c) { return is_letter(c) || (c >= '0' && c <= '9'); });
}

std::vector<std::string> split_names(std::string_view list) {
  constexpr std::string_view blanks = " \t\r\n";
  std::vector<std::string> names;
  for (size_t start = 0, end = 0; start <= list.size(); start = end + 1) {
    end = std::min(list.find(',', start), list.size());
    std::string_view word = list.substr(start, end - start);
    word.remove_prefix(std::min(word.find_first_not_of(blanks), word.size()));
    word = word.substr(0, word.find_last_not_of(blanks) + 1);
    if (!is_name(word) || std::ranges::count(names, word) > 0) {
      fail(SKR_ERROR_ARGUMENT,
           R"(the parameters must be different names with commas between, but "{}" has "{}")", list,
           word);
    }
    names.emplace_back(word);
  }
  return names;
}

}  // namespace

Array apply_custom(GpuBackend& gpu, std::string_view parameters, std::string_view expression,
                   std::span<const Array> operands, DType type) {
  if (operands.empty() || operands.size() > most_operands) {
    fail(SKR_ERROR_ARGUMENT, "a custom function takes 1 to {} operands, not {}", most_operands,
         operands.size());
  }
  CustomPlan plan;
  plan.parameters = split_names(parameters);
  plan.text = expression;
  if (plan.parameters.size() != operands.size()) {
    fail(SKR_ERROR_ARGUMENT, R"(the function of "{}" takes {} operands, not {})", parameters,
         plan.parameters.size(), operands.size());
  }
  Dims shape;
  bool by_hand = false;
  std::vector<Source> sources;
  for (const Array& operand : operands) {
    KernelArray{operand, false}.check(
        gpu, [&] { return "the operand " + plan.parameters[sources.size()]; });
    shape = broadcast_shapes(shape, operand.shape());
    by_hand = by_hand || operand.storage->by_hand();
    sources.push_back(operand.source());
  }

  Pass pass(gpu);
  const NodePtr output = make_output(pass, type, shape);
  if (output->count > 0) {
    Fused fused(pass, shape, sources);
    plan.expression = std::move(fused.expression);
    plan.values.assign(fused.values.begin(), fused.values.end());
    plan.expression.operands.push_back(
        {output->home->data(), type, dense_strides(plan.expression.shape)});
    plan.expression.simplify();
    if (trace::active()) {
      trace::add_pass(gpu.device().name(), "custom function over " + to_string(shape) + "\n");
    }
    pass.order([&] { gpu.run(plan, pass.stream()); });
    counters::kernels.fetch_add(1, std::memory_order_relaxed);
  }
  return Array::of(output, by_hand);
}

}  // namespace skr
