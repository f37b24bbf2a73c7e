#pragma once

#include "schedule/placement.hpp"

namespace skr {

/// The narrowest type that holds the numbers of so many bins, and in which -1 is none of them.
DType bin_type(int64_t bins);

/// A new array with the sum of the values, or for null the count, at each row-major position that
/// the indices name. The operands are dense, and may be empty.
Array tally(const Place& place, const Dims& shape, const Array& indices, const Array* values);

/// Runs a TallyPlan whose `bins`, `outer` and `inner` are set, with the target's lowest element as
/// the first total. The operands are dense copies.
void tally_into(const Array& target, const Array& indices, const Array& values, TallyPlan plan);

}  // namespace skr
