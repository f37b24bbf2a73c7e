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

  // These aren't compiled for a SIMD target, or `fields`, which isn't, couldn't inline the
  // visitors.
  template <class Accumulator>
  [[gnu::always_inline, gnu::flatten]] Accumulator get(int64_t lane) const {
    Accumulator state;
    state.fields([&]<class Field>(int n, Field& field) { field = field_at<Field>(n, lane); });
    return state;
  }
  template <class Accumulator>
  [[gnu::always_inline, gnu::flatten]] void put(int64_t lane, Accumulator state) const {
    state.fields([&]<class Field>(int n, Field& field) { field_at<Field>(n, lane) = field; });
  }
  template <class Field>
  Field& field_at(int number, int64_t lane) const {
    return reinterpret_cast<Field*>(fields + number * room * 8)[first + lane];
  }
};

/// Dense values of shape [outer, length, inner].
struct Slab {
  const std::byte* values;
  int64_t outer;
  int64_t length;
  int64_t inner;
};

/// How many lanes share a run of consecutive values.
constexpr int64_t run_lanes = 32;

/// Consecutive values of one reduction. Only its last run may have a count that `run_lanes` doesn't
/// divide.
struct Run {
  const std::byte* values;
  int64_t count;
  int64_t first;  ///< the index of the first value
  bool starts;
  bool ends;
};

/// The loops of one accumulator over one type.
struct AccumulatorLoops {
  void (*reset)(Lanes lanes, int64_t count);
  /// Value i goes to lane i % width, with the index `first + offsets[lane] + i / width * step`.
  void (*add)(Lanes lanes, const std::byte* values, int64_t count, int64_t width, int64_t first,
              const int64_t* offsets, int64_t step);
  /// As `add` on `run_lanes` lanes, which it resets at the start and merges into the first at the
  /// end. It keeps them in registers meanwhile.
  void (*add_run)(Lanes lanes, const Run& run);
  void (*merge)(Lanes lanes, Lanes others, int64_t count);
  void (*finish)(std::byte* output, Lanes lanes, int64_t count, double divisor);
  /// Reduces the middle axis from start to finish, with no lanes.
  void (*reduce)(std::byte* output, Slab slab, double divisor);
  /// Gives the total so far at each value. Lanes carry it in and out, unless `outer` is above 1.
  void (*scan)(std::byte* output, Lanes lanes, Slab slab);
};

const AccumulatorLoops& find_accumulator_loops(Reduction reduction, DType type);

/// Those of a 64-bit sum, but `add_run` takes unsigned bytes.
const AccumulatorLoops& find_byte_sum_loops();

}  // namespace skr::cpu
