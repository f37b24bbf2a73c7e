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

namespace hn = hwy::HWY_NAMESPACE;

template <class Accumulator, class T>
struct LoopsOf {
  using Result = decltype(Accumulator().finish(0));
  static_assert(sizeof(Accumulator) <= accumulator_bytes);

  static HWY_INLINE Accumulator get(Lanes lanes, int64_t lane) {
    return lanes.get<Accumulator>(lane);
  }

  static HWY_FLATTEN HWY_NOINLINE void reset(Lanes lanes, int64_t count) {
    SKR_INDEPENDENT
    for (int64_t lane = 0; lane < count; ++lane) {
      lanes.put(lane, Accumulator());
    }
  }

  static HWY_FLATTEN HWY_NOINLINE void add(Lanes lanes, const std::byte* values, int64_t count,
                                           int64_t width, int64_t first, const int64_t* offsets,
                                           int64_t step) {
    const T* row = reinterpret_cast<const T*>(values);
    for (; count > 0; count -= width, row += width, first += step) {
      const int64_t present = std::min(count, width);
      SKR_INDEPENDENT
      for (int64_t lane = 0; lane < present; ++lane) {
        Accumulator state = get(lanes, lane);
        state.add(row[lane], first + offsets[lane]);
        lanes.put(lane, state);
      }
    }
  }

  static HWY_FLATTEN HWY_NOINLINE void merge(Lanes lanes, Lanes others, int64_t count) {
    merge_inline(lanes, others, count);
  }

  static HWY_INLINE void merge_inline(Lanes lanes, Lanes others, int64_t count) {
    SKR_INDEPENDENT
    for (int64_t lane = 0; lane < count; ++lane) {
      Accumulator state = get(lanes, lane);
      state.merge(get(others, lane));
      lanes.put(lane, state);
    }
  }

  /// The states are copied to where the compiler knows that nothing else reads them.
  static HWY_FLATTEN void add_in_registers(Lanes kept, const T* values, int64_t count) {
    alignas(64) std::array<std::byte, run_lanes * accumulator_bytes> fields;
    const Lanes lanes{fields.data(), run_lanes};
    SKR_INDEPENDENT
    for (int64_t lane = 0; lane < run_lanes; ++lane) {
      lanes.put(lane, get(kept, lane));
    }
    for (int64_t done = 0; done < count; done += run_lanes) {
      for (int64_t lane = 0; lane < run_lanes; ++lane) {
        Accumulator state = get(lanes, lane);
        state.add(values[done + lane], 0);
        lanes.put(lane, state);
      }
    }
    SKR_INDEPENDENT
    for (int64_t lane = 0; lane < run_lanes; ++lane) {
      kept.put(lane, get(lanes, lane));
    }
  }

  static HWY_NOINLINE void total_run(Lanes lanes, const Run& run) {
    static constexpr std::array<int64_t, run_lanes> unused_offsets{};
    // Only then are there registers enough for the lanes.
    constexpr bool is_small =
        sizeof(Accumulator) <= 16 && (HWY_TARGET & (HWY_AVX2 | HWY_AVX3)) != 0;
    const int64_t whole = is_small ? run.count / run_lanes * run_lanes : 0;
    if (run.starts) {
      reset(lanes, run_lanes);
    }
    if constexpr (is_small) {
      add_in_registers(lanes, reinterpret_cast<const T*>(run.values), whole);
    }
    if (whole < run.count) {
      add(lanes, run.values + whole * sizeof(T), run.count - whole, run_lanes, 0,
          unused_offsets.data(), 0);
    }
    if (!run.ends) {
      return;
    }
#pragma GCC unroll 5
    for (int64_t half = run_lanes / 2; half > 0; half /= 2) {
      is_small ? merge_inline(lanes, lanes.from(half), half) : merge(lanes, lanes.from(half), half);
    }
  }

  /// Finds the run's extreme first, and looks for its place only if it is the best so far.
  static void search_run(Lanes kept, const Run& run) {
    using Order = typename Accumulator::Order;
    alignas(64) std::array<std::byte, run_lanes * accumulator_bytes> fields;
    const Lanes lane{fields.data(), run_lanes};
    LoopsOf<Order, T>::total_run(lane, {run.values, run.count, 0, true, true});
    const T extreme = LoopsOf<Order, T>::get(lane, 0).best;
    Accumulator state = run.starts ? Accumulator() : get(kept, 0);
    if (!run.starts && !Order::beats(extreme, state.best)) {
      return;
    }
    const T* values = reinterpret_cast<const T*>(run.values);
    const hn::ScalableTag<T> d;
    constexpr auto step = static_cast<int64_t>(hn::MaxLanes(d));
    int64_t at = 0;
    for (; !portable::op_isnan(extreme) && at + step <= run.count; at += step) {
      const auto found =
          hn::FindFirstTrue(d, hn::Eq(hn::LoadU(d, values + at), hn::Set(d, extreme)));
      if (found >= 0) {
        at += found;
        break;
      }
    }
    while (Order::beats(extreme, values[at])) {
      ++at;
    }
    state.add(values[at], run.first + at);
    kept.put(0, state);
  }

  static void add_run(Lanes lanes, const Run& run) {
    if constexpr (requires { typename Accumulator::Order; }) {
      search_run(lanes, run);
    } else {
      total_run(lanes, run);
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
    int64_t done = 0;
    // Many reductions of any other kind go through lanes instead.
    if constexpr (requires(Accumulator state) { state.total; }) {
      done = reduce_from<4>(0, results, slab, divisor);
    }
    reduce_from<1>(done, results, slab, divisor);
  }

  static HWY_FLATTEN void scan(std::byte* output, Lanes lanes, Slab slab) {
    auto* results = reinterpret_cast<Result*>(output);
    const T* values = reinterpret_cast<const T*>(slab.values);
    if (slab.outer == 1 && slab.inner >= 16) {
      for (int64_t first = 0; first < slab.length * slab.inner; first += slab.inner) {
        SKR_INDEPENDENT
        for (int64_t column = 0; column < slab.inner; ++column) {
          Accumulator state = get(lanes, column);
          state.add(values[first + column], 0);
          results[first + column] = state.finish(1);
          lanes.put(column, state);
        }
      }
      return;
    }
    for (int64_t item = 0; item < slab.outer; ++item) {
      for (int64_t column = 0; column < slab.inner; ++column) {
        Accumulator state = slab.outer == 1 ? get(lanes, column) : Accumulator();
        for (int64_t i = 0; i < slab.length; ++i) {
          const int64_t at = (item * slab.length + i) * slab.inner + column;
          state.add(values[at], 0);
          results[at] = state.finish(1);
        }
        lanes.put(column, state);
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
    // These two differ from their bases only in how they finish.
    using Shared =
        LoopsOf<portable::Choose<reduction == Reduction::Mean, portable::Sum<Given>,
                                 portable::Choose<reduction == Reduction::Stddev,
                                                  portable::Variance<Given>, Accumulator<Given>>>,
                Given>;
    static constexpr AccumulatorLoops loops = [] {
      AccumulatorLoops table{Shared::reset, Shared::add, Shared::add_run, Shared::merge,
                             Of::finish,    Of::reduce,  nullptr};
      if constexpr (can_scan(reduction)) {
        table.scan = Of::scan;
      }
      return table;
    }();
    return &loops;
  }
}

void add_bytes(Lanes lanes, const Run& run) {
  using Of = LoopsOf<portable::Sum<uint64_t>, uint64_t>;
  const auto* bytes = reinterpret_cast<const uint8_t*>(run.values);
  portable::Sum<uint64_t> sum = run.starts ? portable::Sum<uint64_t>() : Of::get(lanes, 0);
  int64_t i = 0;
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  const hn::ScalableTag<uint8_t> d;
  const hn::ScalableTag<uint64_t> words;
  auto totals = hn::Zero(words);
  for (constexpr int64_t step = hn::MaxLanes(d); i + step <= run.count; i += step) {
    totals = hn::Add(totals, hn::SumsOf8(hn::LoadU(d, bytes + i)));
  }
  sum.add(hn::GetLane(hn::SumOfLanes(words, totals)), 0);
#endif
  for (; i < run.count; ++i) {
    sum.add(bytes[i], 0);
  }
  lanes.put(0, sum);
}

const AccumulatorLoops* byte_sum_loops() {
  using Of = LoopsOf<portable::Sum<uint64_t>, uint64_t>;
  static constexpr AccumulatorLoops loops{Of::reset,  nullptr, add_bytes, Of::merge,
                                          Of::finish, nullptr, nullptr};
  return &loops;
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
HWY_EXPORT(byte_sum_loops);

const AccumulatorLoops& find_byte_sum_loops() { return *HWY_DYNAMIC_DISPATCH(byte_sum_loops)(); }

const AccumulatorLoops& find_accumulator_loops(Reduction reduction, DType type) {
  return *HWY_DYNAMIC_DISPATCH(accumulator_loops)(reduction, type);
}

}  // namespace skr::cpu
#endif
