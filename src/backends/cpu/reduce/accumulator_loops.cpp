// Plain loops over the portable accumulators, compiled once for each SIMD target.
#include "backends/cpu/reduce/accumulator_loops.hpp"

#include <algorithm>

#include "backends/cpu/simd_targets.hpp"
#include "plan/portable/accumulators.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/reduce/accumulator_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {

template <class Accumulator, class T>
struct LoopsOf {
  using Result = decltype(Accumulator().finish(0));
  static_assert(sizeof(Accumulator) <= accumulator_bytes);

  template <class Field>
  static HWY_INLINE Field& field_at(Lanes lanes, int number, int64_t lane) {
    return reinterpret_cast<Field*>(lanes.fields + number * lanes.room * 8)[lanes.first + lane];
  }

  static HWY_INLINE Accumulator get(Lanes lanes, int64_t lane) {
    Accumulator state;
    state.fields(
        [&]<class Field>(int n, Field& field) { field = field_at<Field>(lanes, n, lane); });
    return state;
  }

  static HWY_INLINE void put(Lanes lanes, int64_t lane, Accumulator state) {
    state.fields(
        [&]<class Field>(int n, Field& field) { field_at<Field>(lanes, n, lane) = field; });
  }

  static HWY_FLATTEN void reset(Lanes lanes, int64_t count) {
    SKR_INDEPENDENT
    for (int64_t lane = 0; lane < count; ++lane) {
      put(lanes, lane, Accumulator());
    }
  }

  static HWY_FLATTEN void add(Lanes lanes, const std::byte* values, int64_t count, int64_t width,
                              int64_t first, const int64_t* offsets, int64_t step) {
    const T* row = reinterpret_cast<const T*>(values);
    for (; count > 0; count -= width, row += width, first += step) {
      const int64_t present = std::min(count, width);
      SKR_INDEPENDENT
      for (int64_t lane = 0; lane < present; ++lane) {
        Accumulator state = get(lanes, lane);
        state.add(row[lane], first + offsets[lane]);
        put(lanes, lane, state);
      }
    }
  }

  static HWY_FLATTEN void merge(Lanes lanes, Lanes others, int64_t count) {
    SKR_INDEPENDENT
    for (int64_t lane = 0; lane < count; ++lane) {
      Accumulator state = get(lanes, lane);
      state.merge(get(others, lane));
      put(lanes, lane, state);
    }
  }

  static HWY_FLATTEN void finish(std::byte* output, Lanes lanes, int64_t count, double divisor) {
    SKR_INDEPENDENT
    for (int64_t lane = 0; lane < count; ++lane) {
      reinterpret_cast<Result*>(output)[lane] = get(lanes, lane).finish(divisor);
    }
  }

  /// Several totals at a time, so that no addition waits for the one before.
  template <int together>
  static HWY_INLINE int64_t reduce_from(int64_t first, Result* results, Slab slab, double divisor) {
    const int64_t item = slab.length * slab.inner;
    for (; first + together <= slab.outer; first += together) {
      for (int64_t column = 0; column < slab.inner; ++column) {
        const T* values = reinterpret_cast<const T*>(slab.values) + first * item + column;
        std::array<Accumulator, together> states;
        for (int64_t i = 0; i < slab.length; ++i) {
#pragma GCC unroll 4
          for (int k = 0; k < together; ++k) {
            states[k].add(values[k * item + i * slab.inner], i);
          }
        }
#pragma GCC unroll 4
        for (int k = 0; k < together; ++k) {
          results[(first + k) * slab.inner + column] = states[k].finish(divisor);
        }
      }
    }
    return first;
  }

  static HWY_FLATTEN void reduce(std::byte* output, Slab slab, double divisor) {
    auto* results = reinterpret_cast<Result*>(output);
    reduce_from<1>(reduce_from<4>(0, results, slab, divisor), results, slab, divisor);
  }

  static HWY_FLATTEN void scan(std::byte* output, Lanes lanes, Slab slab) {
    auto* results = reinterpret_cast<Result*>(output);
    const T* values = reinterpret_cast<const T*>(slab.values);
    for (int64_t item = 0; item < slab.outer; ++item) {
      for (int64_t column = 0; column < slab.inner; ++column) {
        Accumulator state = slab.outer == 1 ? get(lanes, column) : Accumulator();
        for (int64_t i = 0; i < slab.length; ++i) {
          const int64_t at = (item * slab.length + i) * slab.inner + column;
          state.add(values[at], 0);
          results[at] = state.finish(1);
        }
        put(lanes, column, state);
      }
    }
  }
};

template <Reduction reduction, template <class> class Accumulator, class Given>
const AccumulatorLoops* loops_for() {
  constexpr bool is_total = reduction <= Reduction::Product;
  if constexpr (!contains(info_of(reduction).types, dtype_of<Given>())) {
    return nullptr;
  } else if constexpr (std::is_same_v<Given, bool>) {
    return loops_for<reduction, Accumulator, uint8_t>();
  } else if constexpr (is_total && is_signed_integer(dtype_of<Given>())) {
    return loops_for<reduction, Accumulator, std::make_unsigned_t<Given>>();
  } else {
    using Of = LoopsOf<Accumulator<Given>, Given>;
    static constexpr AccumulatorLoops loops = [] {
      AccumulatorLoops table{Of::reset, Of::add, Of::merge, Of::finish, Of::reduce, nullptr};
      if constexpr (can_scan(reduction)) {
        table.scan = Of::scan;
      }
      return table;
    }();
    return &loops;
  }
}

const AccumulatorLoops* accumulator_loops(Reduction reduction, DType type) {
  return with_type(type, [&]<class T>(T) -> const AccumulatorLoops* {
    switch (reduction) {
#define SKR_ROW(constant, name, ...) \
  case Reduction::name: return loops_for<Reduction::name, portable::name, T>();
      SKR_ACCUMULATORS(SKR_ROW)
#undef SKR_ROW
      default: return nullptr;
    }
  });
}

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skr::cpu {

HWY_EXPORT(accumulator_loops);

const AccumulatorLoops& find_accumulator_loops(Reduction reduction, DType type) {
  return *HWY_DYNAMIC_DISPATCH(accumulator_loops)(reduction, type);
}

}  // namespace skr::cpu
#endif
