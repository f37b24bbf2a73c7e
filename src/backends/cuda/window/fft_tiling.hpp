#pragma once

#include <array>
#include <vector>

#include "backends/cuda/window/correlation_code.hpp"

namespace skr::cuda {

/// The shape of an FFT tile, and how window/correlate_fft.cuh divides up its work.
struct FftTiling {
  /// The radix of each stage, padded with 1.
  using Radices = std::array<int, 3>;

  /// One kernel's blocks.
  struct Blocks {
    int lines;
    int threads;
    int resident;  ///< on a multiprocessor, which limits the registers
  };

  static int length(const Radices& radices) { return radices[0] * radices[1] * radices[2]; }

  Radices down;
  Radices across;
  /// The first is for the whole tile if the second has no lines; otherwise they are for the kernels
  /// on columns and on rows.
  Blocks columns;
  Blocks rows;

  bool is_whole() const { return rows.lines == 0; }
  /// In complex numbers. The tile has twice as many real rows.
  int height() const { return length(down); }
  int width() const { return length(across); }

  TileGrid grid(const CorrelationPlan& plan) const {
    return {plan, 2 * height() - plan.mask.rows + 1, width() - plan.mask.columns + 1};
  }
};

struct FftChoice {
  FftTiling tiling;
  double cost;  ///< about how long it takes, in microseconds on an H100
};

/// The tilings that hold the mask, on a GPU with this much shared memory a block, and the fastest.
std::vector<FftChoice> fft_choices(const CorrelationPlan& plan, int shared_limit);
FftChoice choose_fft_tiling(const CorrelationPlan& plan, int shared_limit);

}  // namespace skr::cuda
