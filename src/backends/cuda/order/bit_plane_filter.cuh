// A window of up to 32 columns and 64 rows, by radix selection. The rate of population counts
// bounds it: one for each row of the window and bit of a key.
//
// A block turns 64 columns of its inputs into a word for each row and bit. A thread then keeps a
// mask of the candidates in each row of its window, and finds the result's bits from the highest.
#pragma once

#include "backends/cuda/order/order_tile.cuh"

namespace skr::portable::order {

/// A block has 32 columns and `height` rows of outputs.
template <class T, int planes, int rows, int height>
struct BitPlaneFilter {
  using Arguments = BitPlaneArguments;
  static constexpr int warps = 8;
  static constexpr int bits = 8 * sizeof(T);
  static constexpr int input_rows = height + rows - 1;
  /// With an odd pitch, the lanes that store a row's bits use different banks.
  static constexpr int pitch = planes * input_rows | 1;

  struct alignas(8) Row {
    u32 halves[2];
  };

  static void slice(const BlockTile<T>& tile, Row* sliced) {
    constexpr int share = (input_rows + warps / 2 - 1) / (warps / 2);
    const int half = int(threadIdx.x) / 32 % 2;
    const int first = int(threadIdx.x) / 64 * share;
#pragma unroll 1
    for (int plane = 0; plane < planes; ++plane) {
#pragma unroll 1
      for (int row = first; row < min(first + share, input_rows); ++row) {
        Word<T> key;
        tile.read_column(plane, row, 1, int(threadIdx.x) % 64,
                         [&](const auto& at) { key = at(0); });
#pragma unroll
        for (int lowest = 0; lowest < bits; lowest += 32) {
          u32 own = 0;
#pragma unroll
          for (int bit = 0; bit < (bits < 32 ? bits : 32); ++bit) {
            const u32 ones = __ballot_sync(~0U, (key >> (lowest + bit) & 1) != 0);
            own = lane() == bit ? ones : own;
          }
          if (lane() < bits) {
            sliced[(lowest + lane()) * pitch + plane * input_rows + row].halves[half] = own;
          }
        }
      }
    }
  }

  static void run(const Arguments& arguments) {
    __shared__ Row sliced[bits * pitch];
    const BlockTile<T> tile(arguments.tiles);
    slice(tile, sliced);
    __syncthreads();
    const int count = tile.rows_with(lane(), height);
#pragma unroll 1
    for (int top = int(threadIdx.x) / 32; top < count; top += warps) {
      u32 candidates[planes * rows];
#pragma unroll
      for (int i = 0; i < planes * rows; ++i) {
        candidates[i] = arguments.footprint[i];
      }
      int rank = arguments.rank;
      Word<T> key = 0;
#pragma unroll 1
      for (int bit = arguments.bits - 1; bit >= 0; --bit) {
        u32 ones[planes * rows];
        int zeros = 0;
#pragma unroll
        for (int i = 0; i < planes * rows; ++i) {
          const Row row = sliced[bit * pitch + top + i / rows * input_rows + i % rows];
          ones[i] = __funnelshift_r(row.halves[0], row.halves[1], lane());
          zeros += __popc(candidates[i] & ~ones[i]);
        }
        const bool is_one = rank >= zeros;
        const u32 flip = is_one ? 0 : ~0U;
        rank -= is_one ? zeros : 0;
        key = 2 * key + is_one;
#pragma unroll
        for (int i = 0; i < planes * rows; ++i) {
          candidates[i] &= ones[i] ^ flip;
        }
      }
      tile.output_at(lane())[top * tile.output_step()] = tile.value_of(key);
    }
  }
};

}  // namespace skr::portable::order
