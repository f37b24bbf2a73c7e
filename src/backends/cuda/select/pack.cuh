// Counts or packs what a mask picks, bound by memory.
//
// A block has a tile, and a thread sixteen neighbours in it. The picked places are listed in shared
// memory, so that the stores are coalesced.
#pragma once

#include "backends/cuda/jit/arguments.cuh"
#include "backends/cuda/jit/warp.cuh"

namespace skr::portable {

template <class T, int tile>
struct Packing {
  using Arguments = PackArguments<T>;
  static constexpr int each = 16;
  static constexpr int threads = tile / each;

  /// A bit for each of the thread's elements.
  static u32 picks_from(const u8* mask, i64 left) {
    u32 picks = 0;
    if (left >= each && u64(mask) % each == 0) {
      const uint4 loaded = *reinterpret_cast<const uint4*>(mask);
      const u32 words[] = {loaded.x, loaded.y, loaded.z, loaded.w};
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        // The top bit of each byte that isn't 0, and then those four side by side.
        const u32 tops = (((words[i] & 0x7f7f7f7fU) + 0x7f7f7f7fU) | words[i]) & 0x80808080U;
        picks |= tops * 0x204081U >> 28 << 4 * i;
      }
      return picks;
    }
#pragma unroll
    for (int i = 0; i < each; ++i) {
      picks |= i < left && mask[i] != 0 ? 1U << i : 0;
    }
    return picks;
  }

  static void run(const Arguments& arguments) {
    __shared__ u32 warp_totals[threads / 32];
    __shared__ u16 places[tile];
    const i64 start = i64(blockIdx.x) * tile;
    const int own = int(threadIdx.x) * each;
    u32 picks = picks_from(arguments.mask + start + own, arguments.count - start - own);
    u32 before = warp_running_sum(u32(__popc(picks)));
    if (lane() == 31) {
      warp_totals[threadIdx.x / 32] = before;
    }
    before -= __popc(picks);
    __syncthreads();
    u32 total = 0;
#pragma unroll
    for (u32 warp = 0; warp < threads / 32; ++warp) {
      before += warp == threadIdx.x / 32 ? total : 0;
      total += warp_totals[warp];
    }
    if (arguments.output == nullptr) {
      if (threadIdx.x == 0) {
        arguments.tallies[blockIdx.x] = total;
      }
      return;
    }
    T* to = arguments.output + arguments.tallies[blockIdx.x] - total;
    for (; picks != 0; picks &= picks - 1) {
      places[before++] = u16(own + __ffs(picks) - 1);
    }
    __syncthreads();
#pragma unroll 4
    for (u32 i = threadIdx.x; i < total; i += threads) {
      const i64 at = start + places[i];
      if constexpr (same<T, u128>) {
        to[i] = arguments.values[at];
      } else {
        to[i] = arguments.values != nullptr ? __ldg(arguments.values + at) : T(at);
      }
    }
  }
};

}  // namespace skr::portable
