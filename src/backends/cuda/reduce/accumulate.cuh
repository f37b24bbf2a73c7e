// What reductions and scans share: how threads and blocks divide up [outer, length, inner].
#pragma once

#include "backends/cuda/map/expression.cuh"
#include "plan/portable/accumulators.hpp"

namespace skr::portable {

constexpr int accumulate_threads = 256;

/// One thread's share of a Split.
template <class Index>
struct Share {
  explicit Share(const Split& split) {
    const i32 team = split.across.quotient(i32(threadIdx.x));
    const i32 z = split.along.quotient(team);
    y = team - z * i32(split.along.value);
    const i32 band = split.strips.quotient(i32(blockIdx.x));
    const i32 group = split.parts.quotient(band);
    part = band - group * i32(split.parts.value);
    item = Index(group) * Index(split.items) + z;
    column = Index(i32(blockIdx.x) - band * i32(split.strips.value)) * Index(split.across.value) +
             (i32(threadIdx.x) - team * i32(split.across.value));
    exists = z < i32(split.items) && item < Index(split.outer) && column < Index(split.inner);
    begin = Index(part) * Index(split.part_step);
    const Index left = Index(split.length) - begin;
    end = begin + (left < Index(split.part_length) ? left : Index(split.part_length));
  }

  /// The row-major number of this thread's group in a row.
  Index number(const Split& split, Index row) const {
    return (item * Index(split.length) + row) * Index(split.inner) + column;
  }
  /// The same in [outer, parts, inner].
  i64 partial(const Split& split) const {
    return (item * split.parts.value + part) * split.inner + column;
  }

  Index item;
  Index column;
  i32 part;
  i32 y;  ///< among the threads that share this item, part and column
  Index begin;
  Index end;
  bool exists;
};

/// A slot in shared memory for each thread.
template <class Accumulator>
inline Accumulator* shared_accumulators() {
  __shared__ __align__(16) u8 slots[accumulate_threads * sizeof(Accumulator)];
  return reinterpret_cast<Accumulator*>(slots);
}

template <class Program, class Accumulator = typename Program::Accumulator>
struct AccumulateArguments : AccumulatePhase<Accumulator, decltype(Accumulator().finish(0))> {
  typename Program::Frame frame;
};

}  // namespace skr::portable
