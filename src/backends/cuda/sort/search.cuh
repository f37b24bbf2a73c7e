// Binary searches of a sorted row, bound by the latency of their loads. So a thread has several
// under way, and all take the same number of steps.
#pragma once

#include "backends/cuda/jit/arguments.cuh"
#include "plan/portable/sort_key.hpp"

namespace skr::portable {

template <class T, int each>
struct BinarySearch {
  using Arguments = SearchArguments<T>;

  static void run(const Arguments& arguments) {
    const i64 first = i64(blockIdx.x) * blockDim.x * each + threadIdx.x;
    SortKey<T> keys[each];
    i64 before[each] = {};
#pragma unroll
    for (int i = 0; i < each; ++i) {
      keys[i] = sort_key(arguments.values[min(first + i * blockDim.x, arguments.count - 1)]);
    }
    // Each answer is from `before` to `before + open`.
    for (i64 open = arguments.length; open > 0; open /= 2) {
      const i64 step = (open + 1) / 2;
#pragma unroll
      for (int i = 0; i < each; ++i) {
        const SortKey<T> key = sort_key(arguments.sorted[before[i] + step - 1]);
        before[i] += (arguments.counts_equals != 0 ? key <= keys[i] : key < keys[i]) ? step : 0;
      }
    }
#pragma unroll
    for (int i = 0; i < each; ++i) {
      if (first + i * blockDim.x < arguments.count) {
        arguments.output[first + i * blockDim.x] = before[i];
      }
    }
  }
};

}  // namespace skr::portable
