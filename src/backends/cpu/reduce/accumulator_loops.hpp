#pragma once

#include "plan/reduce_plan.hpp"

namespace skr::cpu {

/// Many accumulators side by side, with each field in an array of its own so that loops over them
/// vectorise. Each field has room for eight bytes a lane.
struct Lanes {
  std::byte* fields;
  int64_t room;       ///< in lanes
  int64_t first = 0;  ///< the lane that is numbered 0

  Lanes from(int64_t lane) const { return {fields, room, first + lane}; }
};

/// Dense values of shape [outer, length, inner].
struct Slab {
  const std::byte* values;
  int64_t outer;
  int64_t length;
  int64_t inner;
};

/// The loops of one accumulator over one type.
struct AccumulatorLoops {
  void (*reset)(Lanes lanes, int64_t count);
  /// Value i goes to lane i % width, with the index `first + offsets[lane] + i / width * step`.
  void (*add)(Lanes lanes, const std::byte* values, int64_t count, int64_t width, int64_t first,
              const int64_t* offsets, int64_t step);
  void (*merge)(Lanes lanes, Lanes others, int64_t count);
  void (*finish)(std::byte* output, Lanes lanes, int64_t count, double divisor);
  /// Reduces the middle axis from start to finish, with no lanes.
  void (*reduce)(std::byte* output, Slab slab, double divisor);
  /// Gives the total so far at each value. Lanes carry it in and out, unless `outer` is above 1.
  void (*scan)(std::byte* output, Lanes lanes, Slab slab);
};

const AccumulatorLoops& find_accumulator_loops(Reduction reduction, DType type);

}  // namespace skr::cpu
