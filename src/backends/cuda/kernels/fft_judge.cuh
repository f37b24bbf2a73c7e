// Merges each tile's censuses, and sends the tile on: to a second transform, to the audit's queue,
// or nowhere if its outputs are settled. A warp judges one tile.
#pragma once

#include "backends/cuda/kernels/warp.cuh"
#include "plan/portable/verdict.hpp"

namespace skr::portable {

template <class T>
struct Judging {
  struct Arguments {
    const MaskSurvey<T>* mask;
    const Census* censuses;
    i64 per_tile;
    i64 tiles;
    i64 size_bits;
    Retake<T>* retakes;  ///< null if there is no second transform
    i64 is_second;
    Suspect<T>* queue;
    u32* queued;
  };

  static void run(const Arguments& arguments) {
    const i64 tile = (i64(blockIdx.x) * blockDim.x + threadIdx.x) / 32;
    if (tile >= arguments.tiles) {
      return;
    }
    const Retake<T> done = arguments.is_second != 0 ? arguments.retakes[tile] : Retake<T>{};
    if (arguments.is_second != 0 && done.kind == Retake<T>::None) {
      return;
    }
    Census own;
    for (i64 i = lane(); i < arguments.per_tile; i += 32) {
      own.merge(arguments.censuses[tile * arguments.per_tile + i]);
    }
    const Census all{warp_sum(own.energy),        warp_sum(own.exponents),
                     warp_sum(own.count),         warp_most(own.most),
                     warp_or(own.kinds),          warp_most(own.most_output),
                     warp_least(own.least_output)};
    if (lane() != 0) {
      return;
    }
    const Judge<T> judge(*arguments.mask, i32(arguments.size_bits));
    const Verdict<T> verdict = judge.verdict(all, done);
    Retake<T> next;
    if (arguments.retakes != nullptr && arguments.is_second == 0) {
      if (!verdict.is_trusted || Keys<T>::floor(all.least_output) < verdict.whole_threshold) {
        next = judge.faint_part(all);
        next = next.kind == Retake<T>::None ? judge.low_digits(all) : next;
      }
      arguments.retakes[tile] = next;
    }
    if (next.kind == Retake<T>::None && !verdict.is_settled) {
      arguments.queue[atomicAdd(arguments.queued, 1U)] = {verdict, i32(tile)};
    }
  }
};

}  // namespace skr::portable
