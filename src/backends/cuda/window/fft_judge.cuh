// Merges each tile's censuses, and sends the tile on: to a second transform, to the audit's queue,
// or nowhere if its outputs are settled.
//
// Where a direct sum could skip many of a tile's pixels, it also marks those that count: a bit for
// each, in words of 32 rows. Every warp that shares in that reaches the same verdict by itself.
#pragma once

#include "backends/cuda/jit/warp.cuh"
#include "backends/cuda/window/correlate.cuh"
#include "plan/portable/verdict.hpp"

namespace skr::portable {

template <class T>
struct Judging {
  using Arguments = JudgingArguments<T>;

  static void run(const Arguments& arguments) {
    const u32 warp = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32;
    const i32 tile = warp / u32(arguments.warps_per_tile);
    const int part = warp % u32(arguments.warps_per_tile);
    if (tile >= arguments.tiles) {
      return;
    }
    const Retake<T> done = arguments.is_second != 0 ? arguments.retakes[tile] : Retake<T>{};
    if (arguments.is_second != 0 && done.kind == Retake<T>::None) {
      return;
    }
    Census own;
#pragma unroll 4
    for (i64 i = lane(); i < arguments.censuses_per_tile; i += 32) {
      own.merge(arguments.censuses[tile * arguments.censuses_per_tile + i]);
    }
    const Census all{warp_sum(own.energy),        warp_sum(own.exponents),
                     warp_sum(own.count),         warp_most(own.most),
                     warp_or(own.kinds),          warp_most(own.most_output),
                     warp_least(own.least_output)};
    const u32 area = u32(arguments.tile_height * arguments.tile_width);
    const Judge<T> judge(*arguments.mask, __ffs(area) - 1);
    const Verdict<T> verdict = judge.verdict(all, done);
    const bool leads = part == 0 && lane() == 0;
    Retake<T> next;
    if (arguments.retakes != nullptr && arguments.is_second == 0) {
      if (!verdict.is_trusted || Keys<T>::floor(all.least_output) < verdict.whole_threshold) {
        next = judge.faint_part(all);
        next = next.kind == Retake<T>::None ? judge.low_digits(all) : next;
      }
      if (leads) {
        arguments.retakes[tile] = next;
      }
    }
    if (next.kind != Retake<T>::None || verdict.is_settled) {
      return;
    }
    const bool has_bright = verdict.retake.kind == Retake<T>::Faint;
    const bool has_gaps = (!verdict.is_trusted || verdict.whole_threshold > 0) &&
                          arguments.mask->is_finite() &&
                          area - all.count > arguments.mask->taps / 2;
    if (leads) {
      arguments.queue[atomicAdd(arguments.queued, 1ULL)] = {verdict, tile, has_bright || has_gaps};
    }
    if (has_bright || has_gaps) {
      mark(arguments, tile, part, has_bright ? verdict.retake.level : 0);
    }
  }

  static void mark(const Arguments& arguments, i32 tile, int part, T level) {
    const Correlation<T>& work = arguments.work;
    const Corner corner = work.corner(tile, int(arguments.rows), int(arguments.columns));
    const int width = int(arguments.tile_width);
    const int words = int(arguments.tile_height) / 32 * width;
#pragma unroll 1
    for (int word = part * 32 + lane(); word < words; word += 32 * int(arguments.warps_per_tile)) {
      const T* column = padded_column(work, corner.item, corner.x - work.left + word % width);
      const i64 own =
          fold(corner.y - work.top + word / width * 32 + lane(), work.image.rows, work.boundary);
      u32 bits = 0;
#pragma unroll
      for (int i = 0; i < 32; ++i) {
        const i64 row = __shfl_sync(~0U, own, i);
        const T pixel =
            column == nullptr || row < 0 ? work.fill : __ldg(column + row * work.image.row_stride);
        bits |= fabs(pixel) <= level ? 0 : 1U << i;
      }
      arguments.marks[i64(tile) * words + word] = bits;
    }
  }
};

}  // namespace skr::portable
