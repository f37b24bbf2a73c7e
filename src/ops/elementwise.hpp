#pragma once

#include "schedule/placement.hpp"

namespace skr {

/// The lazy result of an elementwise op, as skr_apply.
Array apply(Backends& backends, Op op, DType working, std::span<const Array> operands);

/// Lets a list in braces own nothing, for the reason in base/lists.hpp.
struct ArrayRef {
  ArrayRef(const Array& given) : array(given) {}
  const Array& array;
};

inline Array apply(Backends& backends, Op op, DType working,
                   std::initializer_list<ArrayRef> operands) {
  SmallVector<Array, 3> arrays;
  for (const ArrayRef& operand : operands) {
    arrays.push_back(operand.array);
  }
  return apply(backends, op, working, std::span<const Array>(arrays.begin(), arrays.end()));
}

/// As skr_apply_into.
void apply_into(Backends& backends, Op op, DType working, std::span<const Array> operands,
                const Array& target);

/// A lazy dense copy at `place`.
Array copy_to(const Place& place, const Array& array, DType type);
/// The same, placed as any operation on the array would be.
Array copy_as(Backends& backends, const Array& array, DType type);
/// For reading only: the array itself if it is dense and has that type, and otherwise a lazy copy.
Array dense(const Place& place, const Array& array, DType type);
/// The same, as one row.
Array dense_row(const Place& place, const Array& array, DType type);

}  // namespace skr
