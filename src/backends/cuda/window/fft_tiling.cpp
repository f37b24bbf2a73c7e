// The tilings and their rates were measured on an H100. Only their ratios matter, to each other and
// to the direct kernel's.
#include "backends/cuda/window/fft_tiling.hpp"

#include <algorithm>

namespace skr::cuda {
namespace {

struct Candidate {
  DType type;
  FftTiling tiling;
  /// Picoseconds for each output, and for each element of a tile.
  double per_output;
  double per_element;
};

constexpr std::array whole_tiles{
    Candidate{DType::F32, {{32, 1, 1}, {16, 8, 1}, {128, 128, 5}, {}}, 0.6, 2.75},
    Candidate{DType::F32, {{8, 4, 1}, {8, 8, 1}, {64, 128, 8}, {}}, 0.6, 3.0},
    Candidate{DType::F32, {{8, 8, 1}, {8, 8, 1}, {64, 256, 4}, {}}, 0.6, 3.0},
    Candidate{DType::F32, {{8, 8, 1}, {16, 8, 1}, {128, 512, 2}, {}}, 0.6, 3.35},
    Candidate{DType::F32, {{16, 8, 1}, {16, 8, 1}, {128, 1024, 1}, {}}, 0.6, 3.85},
    Candidate{DType::F32, {{8, 8, 1}, {16, 16, 1}, {256, 1024, 1}, {}}, 0.6, 3.9},
    Candidate{DType::F64, {{8, 4, 1}, {8, 8, 1}, {64, 128, 5}, {}}, 1.6, 5.0},
    Candidate{DType::F64, {{8, 8, 1}, {8, 8, 1}, {64, 256, 2}, {}}, 2.2, 5.0},
    Candidate{DType::F64, {{8, 4, 1}, {16, 8, 1}, {128, 256, 2}, {}}, 2.4, 5.1},
    Candidate{DType::F64, {{8, 8, 1}, {16, 8, 1}, {128, 512, 1}, {}}, 3.5, 5.4},
};

/// A thread has room for 32 complex f32 in registers, or 16 f64.
FftTiling::Radices radices_for(int length, DType type) {
  using Radices = FftTiling::Radices;
  switch (length) {
    case 128: return {16, 8, 1};
    case 256: return {16, 16, 1};
    case 512: return type == DType::F32 ? Radices{32, 16, 1} : Radices{8, 8, 8};
    case 1024: return type == DType::F32 ? Radices{32, 32, 1} : Radices{16, 8, 8};
    default: return {16, 16, 8};
  }
}

/// `room` is the complex numbers that a block may hold.
Candidate in_three_kernels(DType type, int height, int width, int room) {
  const int wide = type == DType::F64 ? 2 : 1;
  const auto blocks_for = [&](const FftTiling::Radices& radices, int most_lines) {
    const int length = FftTiling::length(radices);
    const int lines = std::min(most_lines / wide, room / length);
    const int registers = 4 * std::max(radices[0] * wide, 16);
    const int threads = std::clamp(lines * length / radices[0], 32, 32768 / registers);
    return FftTiling::Blocks{lines, threads, 65536 / registers / threads};
  };
  FftTiling tiling{radices_for(height, type), radices_for(width, type), {}, {}};
  tiling.columns = blocks_for(tiling.down, 32);
  tiling.rows = blocks_for(tiling.across, 16);
  // A few columns are only part of a cache line, and a few rows share banks.
  const double narrowness =
      std::max(16.0 / wide / std::min(tiling.columns.lines, 2 * tiling.rows.lines), 1.0);
  return {type, tiling, 7.3 * wide, 3.6 * wide * (0.7 + 0.3 * narrowness)};
}

}  // namespace

std::vector<FftChoice> fft_choices(const CorrelationPlan& plan, int shared_limit) {
  const auto bytes = static_cast<int>(2 * size_of(plan.type));
  const auto outputs = static_cast<double>(plan.batch * plan.output.rows * plan.output.columns);
  std::vector<FftChoice> choices;
  const auto consider = [&](const Candidate& candidate) {
    const FftTiling& tiling = candidate.tiling;
    if (2 * tiling.height() <= plan.mask.rows || tiling.width() <= plan.mask.columns) {
      return;
    }
    const double area = 2.0 * tiling.height() * tiling.width();
    const double elements = static_cast<double>(tiling.grid(plan).count + 1) * area;
    // Launches, and the wait for the mask's spectrum and for the last block.
    const double fixed = tiling.is_whole() ? 16 + area * bytes / 2e4 : 45;
    choices.push_back(
        {tiling,
         fixed + (outputs * candidate.per_output + elements * candidate.per_element) * 1e-6});
  };
  constexpr int other_shared_bytes = 4096;
  for (const Candidate& candidate : whole_tiles) {
    const FftTiling& tiling = candidate.tiling;
    if (candidate.type == plan.type &&
        tiling.height() * (tiling.width() + 1) * bytes + other_shared_bytes <= shared_limit) {
      consider(candidate);
    }
  }
  const int room = (shared_limit >= 96 * 1024 ? 65536 : 32768) / bytes;
  for (const int height : {128, 256, 512, 1024}) {
    for (const int width : {256, 512, 1024, 2048}) {
      consider(in_three_kernels(plan.type, height, width, room));
    }
  }
  return choices;
}

FftChoice choose_fft_tiling(const CorrelationPlan& plan, int shared_limit) {
  return std::ranges::min(fft_choices(plan, shared_limit), {}, &FftChoice::cost);
}

}  // namespace skr::cuda
