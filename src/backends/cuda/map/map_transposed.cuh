// A fused elementwise pass in which some loads are contiguous along another axis than the stores.
//
// A block takes a tile of those two axes. It reads the transposed operands along their own
// contiguous axis into shared memory, and then computes and stores along the last axis.
#pragma once

#include "backends/cuda/map/map.cuh"

namespace skr::portable {

/// The frame numbers tiles, and `groups` is the extent of the axis `across`.
template <class Program>
inline void map_transposed(const MapArguments<Program>& arguments) {
  using Index = typename Program::Index;
  using Position = typename Program::Position;
  constexpr int across = Program::across;
  constexpr int last = Program::rank - 1;
  constexpr int rows = Program::tile_rows;
  constexpr int columns = Program::tile_columns;
  __shared__ typename Program::Tiles tiles;

  const i32 block = computing_block(arguments);
  if (block < 0) {
    return;
  }
  Position corner;
  corner.template locate<0, Program::rank>(arguments.frame, block);
  corner.axis[across] *= rows;
  corner.axis[last] *= columns;
  // Beyond an edge it gives the corner, which keeps the loads free of branches.
  const auto place = [&](Position& at, int row, int column) {
    const bool inside = corner.axis[across] + row < Index(arguments.cover.groups) &&
                        corner.axis[last] + column < Index(arguments.frame.last_extent);
    at = corner;
    at.axis[across] += inside ? row : 0;
    at.axis[last] += inside ? column : 0;
    return inside;
  };

  Position at;
#pragma unroll
  for (int i = 0; i < rows * columns; i += map_threads) {
    const int row = (i + threadIdx.x) % rows;
    const int column = (i + threadIdx.x) / rows;
    place(at, row, column);
    Program::stage(tiles, arguments.frame, at, row, column);
  }
  __syncthreads();
  constexpr int unroll = Program::unroll;
#pragma unroll 1
  for (int first = threadIdx.x; first < rows * columns; first += unroll * map_threads) {
    typename Program::Inputs in[unroll];
#pragma unroll
    for (int k = 0, i = first; k < unroll; ++k, i += map_threads) {
      place(at, i / columns, i % columns);
      Program::load_staged(in[k], tiles, arguments.frame, at, i / columns, i % columns);
    }
#pragma unroll
    for (int k = 0, i = first; k < unroll; ++k, i += map_threads) {
      typename Program::Outputs out;
      Program::evaluate(out, in[k], arguments.frame, 0);
      if (place(at, i / columns, i % columns)) {
        Program::store(out, arguments.frame, at);
      }
    }
  }
}

}  // namespace skr::portable
