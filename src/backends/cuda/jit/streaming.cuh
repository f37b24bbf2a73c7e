// Reading a dense run of elements at the speed of memory, whatever its alignment.
#pragma once

#include "plan/portable/numbers.hpp"

namespace skr::portable {

/// Calls `use` on the elements that fall to thread number `thread` of `threads`, at least 16.
template <class T, class Use>
inline void stream_elements(const T* values, i64 count, i64 thread, i64 threads, const Use& use) {
  constexpr int width = 16 / sizeof(T);
  constexpr int unroll = sizeof(T) < 4 ? 2 : 4;
  struct alignas(16) Piece {
    T at[width];
  };
  const i64 head = min(i64(-u64(values) % 16 / sizeof(T)), count);
  const i64 pieces = (count - head) / width;
#pragma unroll 1
  for (int end = 0; end < 2; ++end) {
    const i64 at = end == 0 ? thread : head + pieces * width + thread;
    if (at < (end == 0 ? head : count)) {
      use(values[at]);
    }
  }
  const Piece* from = reinterpret_cast<const Piece*>(values + head);
#pragma unroll 1
  for (i64 first = thread; first < pieces; first += unroll * threads) {
    Piece own[unroll];
#pragma unroll
    for (int i = 0; i < unroll; ++i) {
      own[i] = from[first + i * threads < pieces ? first + i * threads : first];
    }
#pragma unroll
    for (int i = 0; i < unroll; ++i) {
      if (first + i * threads < pieces) {
#pragma unroll
        for (int k = 0; k < width; ++k) {
          use(own[i].at[k]);
        }
      }
    }
  }
}

}  // namespace skr::portable
