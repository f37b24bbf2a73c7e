#pragma once

#include "backends/cuda/fft/line_tiling.hpp"

namespace skr::cuda {

/// Transforms of one axis each that do the work in turn, none of them scaled.
std::vector<Fourier> single_axes(const Fourier& whole);

/// How a GPU runs a transform of one axis.
struct Route {
  enum class Way : uint8_t {
    /// One pass, in which a block holds whole lines.
    OnChip,
    /// Two such passes over lines that lie across memory, one for each of two factors of the
    /// length.
    Split,
    /// As rows, between two copies.
    Transposed,
    /// As complex rows of the whole length. cuFFT would take real rows of an odd length two at a
    /// time, which spreads one's NaN or rounding error to the other.
    Widened,
    Library,
  };

  Route(const Fourier& single, int shared_limit);

  LineTransform lines;
  /// The products of the extents before and after the axis.
  int64_t outer;
  int64_t inner;
  Way way = Way::Library;
  bool needs_library = true;
  /// OnChip has the first, and Split both.
  LineTiling first{};
  LineTiling second{};

 private:
  bool suits_library_across() const;
  bool try_to_split(int shared_limit);
};

}  // namespace skr::cuda
