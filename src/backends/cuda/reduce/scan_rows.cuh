// A fused running sum or product along long rows, bound by memory.
//
// A block goes through its part of a row a chunk at a time. The chunk passes through shared memory
// on its way in and out, so that accesses are coalesced at any alignment while each thread has
// neighbours. The launches are those of scan.cuh, which also runs the middle one.
#pragma once

#include "backends/cuda/reduce/scan.cuh"
#include "backends/cuda/reduce/shuffle.cuh"

namespace skr::portable {

template <class Program>
struct RowScan {
  using Accumulator = typename Program::Accumulator;
  using Index = typename Program::Index;
  using Arguments = AccumulateArguments<Program>;
  using T = decltype(Accumulator().finish(0));
  static constexpr int threads = accumulate_threads;
  static constexpr int each = 8;
  static constexpr int unroll = Program::unroll;

  /// Keeps a warp's accesses in different banks, both ways.
  static int slot(int at) { return at + at / (sizeof(T) >= 8 ? 16 : 32); }

  /// Calls `use(at, value)` on the thread's share of `count` elements from the number `first`.
  template <class Use>
  static void read(const Arguments& arguments, Index first, int count, const Use& use) {
#pragma unroll 1
    for (int start = threadIdx.x; start < count; start += unroll * threads) {
      typename Program::Inputs in[unroll];
#pragma unroll
      for (int i = 0; i < unroll; ++i) {
        typename Program::Position at;
        at.template locate<0, Program::rank>(arguments.frame,
                                             first + min(start + i * threads, count - 1));
        Program::load(in[i], arguments.frame, at);
      }
#pragma unroll
      for (int i = 0; i < unroll; ++i) {
        typename Program::Outputs out;
        Program::evaluate(out, in[i], arguments.frame, 0);
        if (start + i * threads < count) {
          use(start + i * threads, out.y0.lane[0]);
        }
      }
    }
  }

  /// Adds every thread's `own` to `carry`, and returns the total of all that came before this one.
  static Accumulator scan_in_block(Accumulator own, Accumulator& carry) {
    Accumulator* warp_totals = shared_accumulators<Accumulator>();
    const u32 lane = threadIdx.x % 32;
#pragma unroll
    for (u32 back = 1; back < 32; back *= 2) {
      const Accumulator earlier = from_lane(own, (lane - back) % 32);
      if (lane >= back) {
        own.merge(earlier);
      }
    }
    if (lane == 31) {
      warp_totals[threadIdx.x / 32] = own;
    }
    const Accumulator in_warp = from_lane(own, (lane - 1) % 32);
    __syncthreads();
    Accumulator before;
#pragma unroll
    for (u32 warp = 0; warp < threads / 32; ++warp) {
      before = warp == threadIdx.x / 32 ? carry : before;
      carry.merge(warp_totals[warp]);
    }
    if (lane > 0) {
      before.merge(in_warp);
    }
    return before;
  }

  static void run(const Arguments& arguments) {
    arguments.earlier != nullptr ? Scan<Program>::run(arguments) : scan_chunks(arguments);
  }

  static void scan_chunks(const Arguments& arguments) {
    __shared__ T chunk[threads * each + threads * each / 16];
    const Split& split = arguments.split;
    const Share<Index> share(split);
    Accumulator carry;
    if (arguments.output != nullptr && share.part > 0) {
      carry = arguments.partials[share.partial(split) - 1];
    }
    for (Index top = share.begin; top < share.end; top += threads * each) {
      const Index first = share.number(split, top);
      const int count = int(min(share.end - top, Index(threads * each)));
      if (arguments.output == nullptr) {
        read(arguments, first, count, [&](int, T value) { carry.add(value, 0); });
        continue;
      }
      read(arguments, first, count, [&](int at, T value) { chunk[slot(at)] = value; });
      __syncthreads();
      Accumulator own[each];
#pragma unroll
      for (int i = 0; i < each; ++i) {
        own[i] = own[i > 0 ? i - 1 : 0];
        if (const int at = int(threadIdx.x) * each + i; at < count) {
          own[i].add(chunk[slot(at)], 0);
        }
      }
      const Accumulator before = scan_in_block(own[each - 1], carry);
#pragma unroll
      for (int i = 0; i < each; ++i) {
        own[i].merge(before);
        chunk[slot(int(threadIdx.x) * each + i)] = own[i].finish(1);
      }
      __syncthreads();
#pragma unroll
      for (int i = 0; i < each; ++i) {
        if (const int at = i * threads + int(threadIdx.x); at < count) {
          put_result(arguments.output, first + at, chunk[slot(at)]);
        }
      }
    }
    if (arguments.output == nullptr) {
      Accumulator total;
      scan_in_block(carry, total);
      if (threadIdx.x == 0) {
        arguments.partials[share.partial(split)] = total;
      }
    }
  }
};

}  // namespace skr::portable
