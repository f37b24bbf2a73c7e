#include "backends/cuda/map/expression_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/arithmetic.hpp"
#include "embedded/divisor.inc"
#include "embedded/expression.inc"
#include "embedded/numbers.inc"
#include "embedded/op_bodies.inc"
#include "embedded/power.inc"

namespace skr::cuda {
namespace {

/// Leaves room for the positions of a last, partly empty block.
constexpr int64_t largest_narrow = (int64_t{1} << 31) - (int64_t{1} << 24);

bool reads_an_operand(const Step& step) {
  return step.kind == Step::Kind::Load || step.kind == Step::Kind::Count;
}

}  // namespace

int most_copies(const Expression& expression) {
  const int cost = expression.cost();
  if (cost > 128) {
    return 1;
  }
  return cost > 24 ? 4 : 16;
}

void add_divisor(Arguments& arguments, int64_t divisor, bool wide) {
  // Granlund and Montgomery: n / d = (n + the high half of n * multiplier) >> shift.
  const auto d = static_cast<uint64_t>(divisor);
  const auto shift = static_cast<uint64_t>(std::bit_width(d - 1));
  const uint64_t excess = (uint64_t{1} << shift) - d;
  arguments.add(divisor);
  arguments.add(
      1 + (wide ? static_cast<uint64_t>((__uint128_t{excess} << 64) / d) : (excess << 32) / d));
  arguments.add(shift);
}

ExpressionCode::ExpressionCode(const Expression& expression, int widest, bool ragged)
    : expression_(expression), wide_(element_count(expression.shape) > largest_narrow) {
  const std::vector<Operand>& operands = expression.operands;
  int64_t largest_element = 1;
  for (const Operand& operand : operands) {
    const int64_t step = operand.strides.back();
    const auto twin = std::ranges::find(operands, operand.strides, &Operand::strides);
    addressing_.push_back({step == 0   ? Along::Still
                           : step == 1 ? Along::Unit
                                       : Along::Strided,
                           static_cast<uint16_t>(twin - operands.begin())});
    int64_t reach = 0;
    for (size_t axis = 0; axis < expression.shape.size(); ++axis) {
      reach += std::abs(operand.strides[axis]) * expression.shape[axis];
    }
    wide_ = wide_ || reach > largest_narrow;
    largest_element = std::max(largest_element, size_of(operand.type));
  }
  width_ = std::min(widest, static_cast<int>(16 / largest_element));
  while (width_ > 1 && !allows_width(width_, ragged)) {
    width_ /= 2;
  }
  ragged_ = ragged && width_ > 1 && expression.shape.size() == 1;
}

bool ExpressionCode::allows_width(int width, bool ragged) const {
  const Dims& shape = expression_.shape;
  if (shape.back() % width != 0 && !(ragged && shape.size() == 1)) {
    return false;
  }
  return std::ranges::all_of(expression_.operands, [&](const Operand& operand) {
    if (operand.data == nullptr || operand.strides.back() == 0) {
      return true;
    }
    return operand.strides.back() == 1 &&
           address_of(operand.data) % static_cast<size_t>(width * size_of(operand.type)) == 0 &&
           std::all_of(operand.strides.begin(), operand.strides.end() - 1,
                       [&](int64_t stride) { return stride % width == 0; });
  });
}

int64_t ExpressionCode::bytes_loaded() const {
  int64_t bytes = 0;
  for (const Step& step : expression_.steps) {
    bytes += step.kind == Step::Kind::Load ? size_of(step.type) : 0;
  }
  return bytes;
}

Dims ExpressionCode::grouped_shape() const {
  Dims shape = expression_.shape;
  shape.back() = divide_up(shape.back(), width_);
  return shape;
}

void ExpressionCode::add_to_key(KernelKey& key) const {
  key.add(static_cast<uint8_t>(expression_.shape.size()), static_cast<uint8_t>(width_), wide_,
          ragged_, static_cast<uint16_t>(expression_.steps.size()),
          static_cast<uint16_t>(addressing_.size()));
  for (const Step& step : expression_.steps) {
    key.add(step);
  }
  for (const Addressing& addressing : addressing_) {
    key.add(addressing.along, addressing.twin);
  }
}

void ExpressionCode::add_frame(Arguments& arguments, const Dims& numbered) const {
  arguments.add(expression_.shape.back());
  for (const int64_t extent : numbered) {
    add_divisor(arguments, extent, wide_);
  }
  // C++ has no empty arrays, so the last two each have a spare element.
  for (const Operand& operand : expression_.operands) {
    operand.data != nullptr ? arguments.add(operand.data) : arguments.add(operand.start);
    for (const int64_t stride : operand.strides) {
      arguments.add(stride);
    }
  }
  arguments.add_bytes(8 * (1 + numbered.size()));
  for (const uint64_t scalar : expression_.scalars) {
    arguments.add(scalar);
  }
  arguments.add_bytes(8);
}

std::string ExpressionCode::prelude() {
  return fmt::format("{}{}{}{}{}", embedded::numbers, embedded::power, embedded::op_bodies,
                     embedded::divisor, embedded::expression);
}

std::string ExpressionCode::offset(size_t operand) const {
  const auto [along, twin] = addressing_[operand];
  return fmt::format("offset<{}>(frame.operands[{}], at)", static_cast<int>(along), twin);
}

std::string ExpressionCode::load(size_t operand) const {
  return fmt::format("    {}<{}>(in.x{}, frame.operands[{}], {}, at);\n",
                     expression_.operands[operand].data != nullptr ? "fetch" : "count",
                     static_cast<int>(addressing_[operand].along), operand, operand,
                     offset(operand));
}

SmallVector<uint16_t, 8> ExpressionCode::inputs() const {
  SmallVector<uint16_t, 8> operands;
  for (const Step& step : expression_.steps) {
    if (reads_an_operand(step)) {
      operands.push_back(step.arguments[0]);
    }
  }
  return operands;
}

std::string ExpressionCode::value(const Step& step) const {
  const std::string_view type = name_of(step.type);
  const auto [a, b, c] = step.arguments;
  switch (step.kind) {
    case Step::Kind::Load:
    case Step::Kind::Count: return fmt::format("in.x{}.lane[lane]", a);
    case Step::Kind::Scalar: return fmt::format("from_bits<{}>(frame.scalars[{}])", type, a);
    case Step::Kind::Cast: return fmt::format("cast<{}>(v{})", type, a);
    case Step::Kind::Fetch: return fmt::format("*element<{}>(frame.scalars[{}], v{})", type, b, a);
    case Step::Kind::Apply: break;
  }
  return fmt::format("op_{}(v{}{}{})", info_of(step.op).name, a,
                     step.arity() > 1 ? fmt::format(", v{}", b) : "",
                     step.arity() > 2 ? fmt::format(", v{}", c) : "");
}

std::string ExpressionCode::members(std::span<const uint16_t> results) const {
  std::string inputs;
  std::string loads;
  std::string body;
  for (size_t i = 0; i < expression_.steps.size(); ++i) {
    const Step& step = expression_.steps[i];
    if (reads_an_operand(step)) {
      inputs += fmt::format(" Lanes<{}, width> x{};", name_of(step.type), step.arguments[0]);
      loads += load(step.arguments[0]);
    }
    body += fmt::format("    const {} v{} = {};\n", name_of(step.type), i, value(step));
  }
  std::string outputs;
  for (size_t i = 0; i < results.size(); ++i) {
    outputs +=
        fmt::format(" Lanes<{}, width> y{};", name_of(expression_.steps[results[i]].type), i);
    body += fmt::format("    out.y{}.lane[lane] = v{};\n", i, results[i]);
  }
  return fmt::format(
      "  static constexpr int rank = {}, width = {};\n"
      "  using Index = {};\n"
      "  using Frame = FrameOf<rank, {}, {}>;\n"
      "  using Position = PositionOf<Index, rank, width, {}>;\n"
      "  struct Inputs {{{} }};\n"
      "  struct Outputs {{{} }};\n"
      "  static void load(Inputs& in, const Frame& frame, const Position& at) {{\n{}  }}\n"
      "  static void evaluate(Outputs& out, const Inputs& in, const Frame& frame, int lane) {{\n"
      "{}  }}\n",
      expression_.shape.size(), width_, wide_ ? "i64" : "i32", expression_.operands.size(),
      expression_.scalars.size(), ragged_, inputs, outputs, loads, body);
}

}  // namespace skr::cuda
