#pragma once

#include <optional>
#include <vector>

#include "backends/cuda/fft/line_arguments.cuh"
#include "base/small_vector.hpp"
#include "plan/fft_plan.hpp"

namespace skr::cuda {

/// A transform along one axis.
struct LineTransform {
  Fourier::Kind kind;
  DType real;
  int64_t length;
  /// Neighbours in memory belong to neighbouring lines, since the axis isn't the last.
  bool across;

  bool is_inverse() const { return Fourier{kind, real, {}, {}}.is_inverse(); }
  portable::Packing packing() const;
  /// Of the complex transform that does it.
  int64_t points() const;
};

/// How a block of line_whole.cuh holds its lines.
struct LineTiling {
  static constexpr std::array all_radices{32, 16, 15, 14, 12, 10, 9, 8, 7, 6, 5, 4, 3, 2};
  /// The least that memory reads or writes at once.
  static constexpr int sector_bytes = 32;
  using Radices = SmallVector<int, 6>;

  /// Nothing if the length has a prime factor above 7, or the lines don't fit on chip.
  static std::optional<LineTiling> of(const LineTransform& transform, int shared_limit);

  int threads() const { return team * lines; }
  int64_t point_bytes() const { return 2 * size_of(real); }
  int64_t shared_bytes() const { return int64_t{lines} * pitch * point_bytes(); }
  /// How many blocks a multiprocessor should hold.
  int resident(int shared_limit) const;

  /// Complex numbers of the type. A stage whose earlier radices multiply to `done` has
  /// exp(-2 pi i r k / (done * radix)) at r * done + k, for r from 1. For packed lines,
  /// exp(-pi i k / points) follows at points + k.
  std::vector<std::byte> twiddles(portable::Packing packing) const;

  DType real = DType::F64;
  int points = 1;
  /// They depend only on the type and the points.
  Radices radices{};
  int held = 1;  ///< about how many points a thread has
  int team = 1;
  int lines = 1;
  /// In shared memory, a gap follows this many points, and a line takes `pitch`.
  int gap_after = 1;
  int pitch = 1;
};

}  // namespace skr::cuda
