#include "backends/cuda/map/expression_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/arithmetic.hpp"
#include "embedded/arguments.inc"
#include "embedded/complex.inc"
#include "embedded/complex_bodies.inc"
#include "embedded/expression.inc"
#include "embedded/numbers.inc"
#include "embedded/op_bodies.inc"
#include "embedded/power.inc"
#include "plan/readers.hpp"

namespace skr::cuda {
namespace {

/// Leaves room for the positions of a last, partly empty block.
constexpr int64_t largest_narrow = (int64_t{1} << 31) - (int64_t{1} << 24);

}  // namespace

int most_copies(const Expression& expression) {
  const int cost = expression.cost();
  if (cost > 128) {
    return 1;
  }
  return cost > 24 ? 4 : 16;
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
  // Lanes past a ragged end are computed too, and would fetch from anywhere.
  ragged = ragged && !expression.has(Step::Kind::Fetch);
  width_ = std::min(widest, static_cast<int>(16 / largest_element));
  while (width_ > 1 && !allows_width(width_, ragged)) {
    width_ /= 2;
  }
  ragged_ = ragged && width_ > 1 && expression.shape.size() == 1;
}

void ExpressionCode::skip_holes() {
  if (expression_.boxes.empty()) {
    return;
  }
  const auto& steps = expression_.steps;
  const std::vector<int> readers = count_readers(expression_);
  for (const Step& step : steps) {
    const uint16_t outside = step.arguments[1];
    if (step.kind == Step::Kind::Choose && steps[outside].kind == Step::Kind::Load &&
        readers[outside] == 1) {
      addressing_[steps[outside].arguments[0]].hole = step.arguments[2];
    }
  }
}

uint64_t ExpressionCode::limited_axes(uint16_t box) const {
  uint64_t axes = 0;
  for (size_t axis = 0; axis < expression_.shape.size(); ++axis) {
    axes |= expression_.limits(box, axis) ? uint64_t{1} << axis : 0;
  }
  return axes;
}

bool ExpressionCode::allows_width(int width, bool ragged) const {
  const Dims& shape = expression_.shape;
  if (shape.back() % width != 0 && !(ragged && shape.size() == 1)) {
    return false;
  }
  if (std::ranges::any_of(expression_.boxes, [&](const Box& box) {
        const int64_t high = box.high(shape.size() - 1);
        return box.low.back() % width != 0 || (high % width != 0 && high != shape.back());
      })) {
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
    // Most of those in boxes are alternatives.
    bytes +=
        step.kind == Step::Kind::Load ? divide_up(size_of(step.type), step.box != 0 ? 2 : 1) : 0;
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
  key.add(static_cast<uint16_t>(expression_.stores.size()),
          static_cast<uint16_t>(expression_.boxes.size()));
  for (const Store& store : expression_.stores) {
    key.add(store);
  }
  for (uint16_t box = 1; box <= static_cast<uint16_t>(expression_.boxes.size()); ++box) {
    key.add(limited_axes(box));
  }
}

void ExpressionCode::add_frame(Arguments& arguments, const Dims& numbered) const {
  arguments.add(expression_.shape.back());
  for (const int64_t extent : numbered) {
    arguments.add(divisor_of(extent, wide_));
  }
  // C++ has no empty arrays, so the last three may have a spare element.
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
  arguments.add_bytes(expression_.boxes.empty() ? 24 : 8);
  for (const Box& box : expression_.boxes) {
    for (const Dims* numbers : {&box.low, &box.extent}) {
      for (const int64_t number : *numbers) {
        arguments.add(number);
      }
    }
  }
}

std::string ExpressionCode::prelude() {
  return fmt::format("{}{}{}{}{}{}{}", embedded::numbers, embedded::complex, embedded::power,
                     embedded::op_bodies, embedded::complex_bodies, embedded::arguments,
                     embedded::expression);
}

std::string ExpressionCode::offset(size_t operand) const {
  const auto [along, twin, hole] = addressing_[operand];
  return fmt::format("offset<{}>(frame.operands[{}], at)", static_cast<int>(along), twin);
}

std::string ExpressionCode::box_test(uint16_t box) const {
  return fmt::format("frame.boxes[{}].holds<{}>(at)", box - 1, limited_axes(box));
}

std::string ExpressionCode::box_tests() const {
  std::string tests;
  for (uint16_t box = 1; box <= static_cast<uint16_t>(expression_.boxes.size()); ++box) {
    tests += fmt::format("    in.b{} = {};\n", box, box_test(box));
  }
  return tests;
}

std::string ExpressionCode::load(const Step& step) const {
  const uint16_t operand = step.arguments[0];
  const bool counts = step.kind == Step::Kind::Count;
  std::string guard = step.box != 0 && !counts ? fmt::format("in.b{}", step.box) : "";
  if (const uint16_t hole = hole_of(operand); hole != 0) {
    guard += fmt::format("{}!in.b{}", guard.empty() ? "" : " && ", hole);
  }
  return fmt::format("    {}{}<{}>(in.x{}, frame.operands[{}], {}, at);\n",
                     guard.empty() ? "" : fmt::format("in.x{} = {{}}; if ({}) ", operand, guard),
                     counts ? "count" : "fetch", static_cast<int>(addressing_[operand].along),
                     operand, operand, offset(operand));
}

std::string ExpressionCode::formula(const Step& step,
                                    const std::function<std::string(size_t)>& argument) {
  const std::string_view type = name_of(step.type);
  if (step.kind == Step::Kind::Scalar) {
    return fmt::format("scalar_at<{}>(frame.scalars + {})", type, step.arguments[0]);
  }
  std::string call = step.kind == Step::Kind::Cast ? fmt::format("cast<{}>", type)
                                                   : fmt::format("op_{}", info_of(step.op).name);
  for (size_t k = 0; k < step.arity(); ++k) {
    call += (k == 0 ? "(" : ", ") + argument(k);
  }
  return call + ")";
}

std::string ExpressionCode::value(const Step& step) const {
  const auto [a, b, c] = step.arguments;
  if (step.reads_an_operand()) {
    return fmt::format("in.x{}.lane[lane]", a);
  }
  if (step.kind == Step::Kind::Window) {
    return "in.window";
  }
  if (step.kind == Step::Kind::Choose) {
    return fmt::format("in.b{} ? v{} : v{}", c, a, b);
  }
  const bool fetches = step.kind == Step::Kind::Fetch;
  const std::string text =
      fetches
          ? fmt::format("*element<{}>(frame.operands[{}].origin, v{})", name_of(step.type), b, a)
          : formula(step, [&](size_t k) { return fmt::format("v{}", step.arguments[k]); });
  constexpr int dearest_unguarded = 2;
  const bool is_guarded =
      step.box != 0 && (fetches || cost_of(step.op, step.working) > dearest_unguarded);
  return is_guarded ? fmt::format("in.b{} ? {} : {}()", step.box, text, name_of(step.type)) : text;
}

std::string ExpressionCode::definition(uint16_t step) const {
  const Step& found = expression_.steps[step];
  return fmt::format("    const {} v{} = {};\n", name_of(found.type), step, value(found));
}

std::string ExpressionCode::types() const {
  return fmt::format(
      "  static constexpr int rank = {};\n"
      "  using Index = {};\n"
      "  using Frame = FrameOf<rank, {}, {}, {}>;\n",
      expression_.shape.size(), wide_ ? "i64" : "i32", expression_.operands.size(),
      expression_.scalars.size(), expression_.boxes.size());
}

std::string ExpressionCode::positions_and_inputs() const {
  std::string inputs;
  for (const Step& step : expression_.steps) {
    if (step.reads_an_operand()) {
      inputs += fmt::format(" Lanes<{}, width> x{};", name_of(step.type), step.arguments[0]);
    } else if (step.kind == Step::Kind::Window) {
      inputs += fmt::format(" {} window;", name_of(step.type));
    }
  }
  for (size_t box = 1; box <= expression_.boxes.size(); ++box) {
    inputs += fmt::format(" bool b{};", box);
  }
  return fmt::format(
      "  static constexpr int width = {};\n"
      "  using Position = PositionOf<Index, rank, width, {}>;\n"
      "  struct Inputs {{{} }};\n",
      width_, ragged_, inputs);
}

std::string ExpressionCode::members(std::span<const uint16_t> results,
                                    std::string_view more) const {
  std::string loads = box_tests();
  std::string body;
  for (uint16_t i = 0; const Step& step : expression_.steps) {
    loads += step.reads_an_operand() ? load(step) : "";
    body += definition(i++);
  }
  std::string outputs;
  size_t count = 0;
  const auto add_output = [&](uint16_t step) {
    outputs += fmt::format(" Lanes<{}, width> y{};", name_of(expression_.steps[step].type), count);
    body += fmt::format("    out.y{}.lane[lane] = v{};\n", count, step);
    return count++;
  };
  std::ranges::for_each(results, add_output);
  std::string stores;
  for (const Store& store : expression_.stores) {
    stores += fmt::format("    put(out.y{}, frame.operands[{}], {}, at);\n", add_output(store.step),
                          store.operand, offset(store.operand));
  }
  return fmt::format(
      "{}{}  struct Outputs {{{} }};\n"
      "  static void load(Inputs& in, const Frame& frame, const Position& at) {{\n{}  }}\n"
      "  static void evaluate(Outputs& out, const Inputs& in, const Frame& frame, int lane) {{\n"
      "{}  }}\n"
      "  static void store(const Outputs& out, const Frame& frame, const Position& at) {{\n"
      "{}{}  }}\n",
      types(), positions_and_inputs(), outputs, loads, body, stores, more);
}

}  // namespace skr::cuda
