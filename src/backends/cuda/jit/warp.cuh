// Reductions over a warp. All of its lanes call them, and each gets a result.
#pragma once

#include "plan/portable/numbers.hpp"

namespace skr::portable {

inline int lane() { return int(threadIdx.x % 32); }

template <class T, class Combine>
inline T over_warp(T own, const Combine& combine) {
#pragma unroll
  for (int gap = 16; gap > 0; gap /= 2) {
    own = combine(own, __shfl_xor_sync(~0U, own, gap));
  }
  return own;
}

template <class T>
inline T warp_sum(T own) {
#if __CUDA_ARCH__ >= 800
  if constexpr (same<T, u32>) {
    return __reduce_add_sync(~0U, own);
  }
#endif
  return over_warp(own, [](T a, T b) { return a + b; });
}

/// The sum over this lane and those before it.
template <class T>
inline T warp_running_sum(T own) {
#pragma unroll
  for (int back = 1; back < 32; back *= 2) {
    const T earlier = __shfl_up_sync(~0U, own, back);
    own += lane() >= back ? earlier : 0;
  }
  return own;
}

inline u32 warp_most(u32 own) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(~0U, own);
#else
  return over_warp(own, [](u32 a, u32 b) { return max(a, b); });
#endif
}

inline u32 warp_least(u32 own) { return ~warp_most(~own); }

inline u32 warp_or(u32 own) {
#if __CUDA_ARCH__ >= 800
  return __reduce_or_sync(~0U, own);
#else
  return over_warp(own, [](u32 a, u32 b) { return a | b; });
#endif
}

}  // namespace skr::portable
