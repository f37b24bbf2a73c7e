#pragma once

#include "plan/map_plan.hpp"

/// The elementwise passes that go between the steps of a transform.
namespace skr::cuda {

inline Operand dense_at(std::byte* data, DType type, const Dims& shape) {
  return {data, type, dense_strides(shape)};
}

/// Adds a load of a new operand.
uint16_t add_load(Expression& expression, const Operand& from);

/// Casts to the target's type, and multiplies each part by `scale`. It may be in place.
MapPlan copy_map(const Dims& shape, const Operand& from, const Operand& to, double scale = 1);

MapPlan conjugate_map(const Dims& shape, const Operand& from, const Operand& to);

MapPlan zero_map(const Dims& shape, const Operand& to);

/// Fills a dense [rows, columns] with exp(sign 2 pi i row column / (rows columns)).
MapPlan twiddle_map(int64_t rows, int64_t columns, int sign, DType type, std::byte* table);

}  // namespace skr::cuda
