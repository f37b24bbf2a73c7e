#pragma once

#include <array>
#include <cstdint>

#include "base/dtype.hpp"
#include "plan/op_table.hpp"
#include "skerry/ops.h"

namespace skr {

enum class Op : uint8_t {
#define SKR_ROW(constant, name, ...) name,
  SKR_ALL_OPS(SKR_ROW)
#undef SKR_ROW
};

#define SKR_ROW(constant, name, ...) static_assert(static_cast<int>(Op::name) == SKR_OP_##constant);
SKR_PUBLIC_OPS(SKR_ROW)
#undef SKR_ROW

/// The types of a kind, as bits.
constexpr uint32_t types_of(TypeKind kind) {
  uint32_t bits = 0;
  for (const TypeInfo& each : type_table) {
    bits |= each.kind == kind ? 1U << static_cast<unsigned>(each.type) : 0;
  }
  return bits;
}

/// A set of types: bit N stands for DType N.
enum class Types : uint32_t {  // NOLINT(performance-enum-size): it has room for more types
  Words = 1U << SKR_U64,
  Integers = types_of(kinds::Signed) | types_of(kinds::Unsigned),
  Bits = Integers | types_of(kinds::Boolean),
  Floats = types_of(kinds::Float),
  Complexes = types_of(kinds::ComplexFloat),
  Inexact = Floats | Complexes,
  Reals = Integers | Floats,
  Numbers = Reals | Complexes,
  Ordered = Bits | Floats,
  Any = Ordered | Complexes,
};

constexpr bool contains(Types types, DType type) {
  return (static_cast<unsigned>(types) >> static_cast<unsigned>(type) & 1) != 0;
}

struct OpInfo {
  enum class Result : uint8_t { Same, Bool, Part, Joined };

  const char* name;
  size_t arity;
  Types types;
  Result result;
  int cost;
};

inline constexpr std::array op_table{
#define SKR_ROW(constant, name, arity, types, result, cost) \
  OpInfo{#name, arity, Types::types, OpInfo::Result::result, cost},
    SKR_ALL_OPS(SKR_ROW)
#undef SKR_ROW
};
constexpr size_t public_op_count = static_cast<size_t>(Op::random_bits);

constexpr const OpInfo& info_of(Op op) { return op_table[static_cast<size_t>(op)]; }

/// The types of an op's result and operands when it works in `type`.
constexpr DType result_type(Op op, DType type) {
  switch (info_of(op).result) {
    case OpInfo::Result::Bool: return DType::Bool;
    case OpInfo::Result::Part: return real_of(type);
    case OpInfo::Result::Joined: return complex_of(type);
    default: return type;
  }
}
constexpr DType operand_type(Op op, DType type, size_t operand) {
  return op == Op::select && operand == 0 ? DType::Bool : type;
}

/// Roughly how many additions the op is worth in `type`.
constexpr int cost_of(Op op, DType type) {
  const int cost = info_of(op).cost;
  if (!is_complex(type) || op == Op::real || op == Op::imag || op == Op::angle) {
    return cost;
  }
  return op == Op::abs || op == Op::sign ? 12 : cost * (op <= Op::subtract ? 2 : 4);
}

}  // namespace skr
