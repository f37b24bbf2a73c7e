#pragma once

#include <optional>

#include "schedule/placement.hpp"

/// Selections by index and by mask, as skerry/select.h defines them. No axis means flat indices.
namespace skr {

/// The greatest of some integers, or nothing if any is negative. It takes one pass, and waits.
std::optional<uint64_t> greatest_index(Backends& backends, const Array& indices);

Array gather(Backends& backends, const Array& array, const Array& indices,
             std::optional<int64_t> axis);
void scatter(Backends& backends, const Array& target, const Array& indices,
             std::optional<int64_t> axis, const Array& values);
void scatter_add(Backends& backends, const Array& target, const Array& indices,
                 std::optional<int64_t> axis, const Array& values);

/// A gather by i64 indices that are known to be in range, so it doesn't wait.
Array pick(Backends& backends, const Place& place, const Array& array, const Array& indices,
           std::optional<int64_t> axis);
/// A new array of `shape` with each value at its offset. The offsets name each element once.
Array unpermute(const Place& place, const Dims& shape, const Array& values, const Array& offsets);

Array where(Backends& backends, const Array& mask, DType type = DType::I64);
Array compress(Backends& backends, const Array& array, const Array& mask);

}  // namespace skr
