// A fused running sum or product.
//
// A thread takes a few consecutive rows at a time, and the threads that share a column scan
// their totals through shared memory. A long axis is cut into parts and takes three launches: one
// for each part's total, one that scans those totals in place, and one that starts each part from
// them.
#pragma once

#include "backends/cuda/reduce/accumulate.cuh"

namespace skr::portable {

/// The general kernel has one of its own.
template <class T>
inline void put_result(T* output, i64 index, T value) {
  output[index] = value;
}

template <class Program>
struct Scan {
  using Accumulator = typename Program::Accumulator;
  using Index = typename Program::Index;
  using Arguments = AccumulateArguments<Program>;

  static constexpr int rows = 4;

  static Accumulator element(const Arguments& arguments, Index number) {
    if (arguments.earlier != nullptr) {
      return arguments.earlier[number];
    }
    typename Program::Position at;
    typename Program::Inputs in;
    typename Program::Outputs out;
    at.template locate<0, Program::rank>(arguments.frame, number);
    Program::load(in, arguments.frame, at);
    Program::evaluate(out, in, arguments.frame, 0);
    Accumulator state;
    state.add(out.y0.lane[0], 0);
    return state;
  }

  /// Adds every thread's `own` to `carry`, and returns the total of all that came before this one.
  static Accumulator scan_in_block(Accumulator own, Accumulator& carry, const Split& split,
                                   const Share<Index>& share) {
    Accumulator before = carry;
    const i32 along = i32(split.along.value);
    const i32 across = i32(split.across.value);
    if (along > 1) {
      Accumulator* slot = shared_accumulators<Accumulator>() + threadIdx.x;
#pragma unroll 1
      for (i32 back = 1;; back *= 2) {
        __syncthreads();
        *slot = own;
        __syncthreads();
        if (back == along) {
          break;
        }
        if (share.y >= back) {
          own.merge(slot[-back * across]);
        }
      }
      if (share.exists) {
        before.merge(share.y > 0 ? slot[-across] : Accumulator());
        own = slot[(along - 1 - share.y) * across];
      }
    }
    carry.merge(own);
    return before;
  }

  static void run(const Arguments& arguments) {
    const Split& split = arguments.split;
    const Share<Index> share(split);
    Accumulator carry;
    if (arguments.output != nullptr && share.exists && share.part > 0) {
      carry = arguments.partials[share.partial(split) - split.inner];
    }
    for (Index top = share.begin; top < share.end; top += Index(split.along.value) * rows) {
      const Index first = top + share.y * rows;
      Accumulator own[rows];
#pragma unroll
      for (int i = 0; i < rows; ++i) {
        if (share.exists && first + i < share.end) {
          own[i] = element(arguments, share.number(split, first + i));
        }
      }
#pragma unroll
      for (int i = 1; i < rows; ++i) {
        own[i].merge(own[i - 1]);
      }
      const Accumulator before = scan_in_block(own[rows - 1], carry, split, share);
#pragma unroll
      for (int i = 0; i < rows; ++i) {
        if (share.exists && first + i < share.end) {
          own[i].merge(before);
          if (arguments.output != nullptr) {
            put_result(arguments.output, share.number(split, first + i), own[i].finish(1));
          } else if (arguments.earlier != nullptr) {
            arguments.partials[share.number(split, first + i)] = own[i];
          }
        }
      }
    }
    if (arguments.output == nullptr && arguments.earlier == nullptr && share.exists &&
        share.y == 0) {
      arguments.partials[share.partial(split)] = carry;
    }
  }
};

}  // namespace skr::portable
