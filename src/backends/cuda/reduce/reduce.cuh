// A fused reduction, bound by memory bandwidth.
//
// A thread takes groups of `group` neighbours in memory: along the reduced axis into one
// accumulator, or along the inner axis into one each. Threads that share outputs then merge in a
// fixed tree. Where there are too few outputs to fill the GPU, blocks reduce parts of the length,
// and a second launch merges their accumulators. There are no atomics, so the bits never vary.
#pragma once

#include "backends/cuda/reduce/accumulate.cuh"

namespace skr::portable {

/// Leaves the total with the thread whose y is 0.
template <class Accumulator, class Index>
inline void merge_in_block(Accumulator& state, const Split& split, const Share<Index>& share) {
  Accumulator* slot = shared_accumulators<Accumulator>() + threadIdx.x;
#pragma unroll 1
  for (i32 half = i32(split.along.value) / 2; half > 0; half /= 2) {
    if (share.y >= half && share.y < 2 * half) {
      *slot = state;
    }
    __syncthreads();
    if (share.y < half && share.exists) {
      state.merge(slot[half * i32(split.across.value)]);
    }
  }
}

template <class Program>
struct Reduction {
  using Accumulator = typename Program::Accumulator;
  using Index = typename Program::Index;
  using Arguments = AccumulateArguments<Program>;

  static constexpr int group = Program::group;
  static constexpr int width = Program::width;
  static constexpr int unroll = Program::unroll;
  static constexpr int pieces = group / width;  ///< the accesses that load a group
  static constexpr int totals = Program::groups_are_columns ? group : 1;

  /// Takes `count` groups from `row` on, starting all of their loads before it computes any.
  template <int count>
  static void add_rows(Accumulator (&states)[totals], const Arguments& arguments,
                       const Share<Index>& share, Index row, Index step) {
    typename Program::Position at[count * pieces];
    typename Program::Inputs in[count * pieces];
#pragma unroll
    for (int i = 0; i < count * pieces; ++i) {
      at[i].template locate<0, Program::rank>(
          arguments.frame,
          share.number(arguments.split, row + i / pieces * step) * pieces + i % pieces);
      Program::load(in[i], arguments.frame, at[i]);
    }
    typename Program::Outputs out;
#pragma unroll
    for (int i = 0; i < count * group; ++i) {
      Program::evaluate(out, in[i / width], arguments.frame, i % width);
      const Index own = row + i / group * step;
      states[i % totals].add(out.y0.lane[i % width], totals > 1 ? own : own * group + i % group);
      if (i % width == width - 1) {
        Program::store(out, arguments.frame, at[i / width]);
      }
    }
  }

  static void gather(Accumulator (&states)[totals], const Arguments& arguments,
                     const Share<Index>& share) {
    const Index step = Index(arguments.split.row_step);
    Index row = share.begin + share.y;
    if (arguments.earlier != nullptr) {
#pragma unroll 2
      for (; row < share.end; row += step) {
#pragma unroll
        for (int i = 0; i < totals; ++i) {
          states[i].merge(arguments.earlier[i64(share.number(arguments.split, row)) * totals + i]);
        }
      }
      return;
    }
#pragma unroll 1
    for (; row + (unroll - 1) * step < share.end; row += unroll * step) {
      add_rows<unroll>(states, arguments, share, row, step);
    }
    if constexpr (unroll > 1) {
#pragma unroll 1
      for (; row < share.end; row += step) {
        add_rows<1>(states, arguments, share, row, step);
      }
    }
  }

  static void run(const Arguments& arguments) {
    const Share<Index> share(arguments.split);
    Accumulator states[totals];
    if (share.exists) {
      gather(states, arguments, share);
    }
#pragma unroll
    for (int i = 0; i < totals; ++i) {
      if (i > 0 && arguments.split.along.value > 1) {
        __syncthreads();
      }
      merge_in_block(states[i], arguments.split, share);
    }
    if (!share.exists || share.y != 0) {
      return;
    }
    const i64 at = share.partial(arguments.split);
    if (arguments.output == nullptr) {
#pragma unroll
      for (int i = 0; i < totals; ++i) {
        arguments.partials[at * totals + i] = states[i];
      }
      return;
    }
    using Results = Lanes<decltype(states[0].finish(0)), totals>;
    Results results;
#pragma unroll
    for (int i = 0; i < totals; ++i) {
      results.lane[i] = states[i].finish(arguments.divisor);
    }
    reinterpret_cast<Results*>(arguments.output)[at] = results;
  }
};

}  // namespace skr::portable
