#include "backends/cuda/fft/maps.hpp"

#include <bit>
#include <numbers>

namespace skr::cuda {
namespace {

/// Builds a map that has one store.
class MapMaker {
 public:
  explicit MapMaker(const Dims& shape) : plan_{{shape, {}, {}, {}, {}, {}}, {}} {}

  Expression& expression() { return plan_.expression; }

  uint16_t scalar(DType real, double value) {
    auto& scalars = expression().scalars;
    scalars.push_back(real == DType::F32 ? std::bit_cast<uint32_t>(static_cast<float>(value))
                                         : std::bit_cast<uint64_t>(value));
    const auto number = static_cast<uint16_t>(scalars.size() - 1);
    return expression().append({Step::Kind::Scalar, Op::copy, real, real, {number}});
  }

  /// The position times the strides, in f64.
  uint16_t counter(const Dims& strides) {
    const uint16_t step = add_load(expression(), {nullptr, DType::I64, strides});
    expression().steps[step].kind = Step::Kind::Count;
    return expression().cast(step, DType::F64);
  }

  uint16_t apply(Op op, uint16_t first, uint16_t second = 0) {
    const DType working = expression().steps[first].type;
    return expression().append(
        {Step::Kind::Apply, op, result_type(op, working), working, {first, second}});
  }

  MapPlan finish(uint16_t value, const Operand& to) {
    expression().add_store(expression().cast(value, to.type), to.data, to.strides);
    plan_.prepare();
    return std::move(plan_);
  }

 private:
  MapPlan plan_;
};

}  // namespace

uint16_t add_load(Expression& expression, const Operand& from) {
  expression.operands.push_back(from);
  const auto number = static_cast<uint16_t>(expression.operands.size() - 1);
  return expression.append({Step::Kind::Load, Op::copy, from.type, from.type, {number}});
}

MapPlan copy_map(const Dims& shape, const Operand& from, const Operand& to, double scale) {
  MapMaker map(shape);
  const uint16_t value = add_load(map.expression(), from);
  if (scale == 1) {
    return map.finish(value, to);
  }
  const uint16_t factor = map.scalar(real_of(from.type), scale);
  if (!is_complex(from.type)) {
    return map.finish(map.apply(Op::multiply, value, factor), to);
  }
  const uint16_t re = map.apply(Op::multiply, map.apply(Op::real, value), factor);
  const uint16_t im = map.apply(Op::multiply, map.apply(Op::imag, value), factor);
  return map.finish(map.apply(Op::complex, re, im), to);
}

MapPlan conjugate_map(const Dims& shape, const Operand& from, const Operand& to) {
  MapMaker map(shape);
  return map.finish(map.apply(Op::conj, add_load(map.expression(), from)), to);
}

MapPlan zero_map(const Dims& shape, const Operand& to) {
  MapMaker map(shape);
  return map.finish(map.scalar(real_of(to.type), 0), to);
}

MapPlan twiddle_map(int64_t rows, int64_t columns, int sign, DType type, std::byte* table) {
  MapMaker map({rows, columns});
  const auto length = static_cast<double>(rows * columns);
  const uint16_t whole = map.scalar(DType::F64, length);
  const uint16_t row = map.counter({1, 0});
  const uint16_t turn = map.apply(Op::multiply, row, map.counter({0, 1}));
  // The smaller the angle, the less it is rounded.
  const uint16_t nearest = map.apply(Op::rint, map.apply(Op::divide, turn, whole));
  const uint16_t rest = map.apply(Op::subtract, turn, map.apply(Op::multiply, nearest, whole));
  const uint16_t angle =
      map.apply(Op::multiply, rest, map.scalar(DType::F64, sign * 2 * std::numbers::pi / length));
  const uint16_t cosine = map.apply(Op::cos, angle);
  return map.finish(map.apply(Op::complex, cosine, map.apply(Op::sin, angle)),
                    dense_at(table, type, {rows, columns}));
}

}  // namespace skr::cuda
