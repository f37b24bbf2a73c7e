// The loops along a long row of interleaved complex numbers. An output may be its input.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

namespace skr::cpu {

/// Ranges of these loops begin at multiples of this, which no vector straddles.
constexpr int64_t row_granule = 16;

/// -i times the roots of a real row, from the first power to a quarter of its length.
template <class T>
struct QuarterRoots {
  int fine_bits = 0;
  std::vector<std::complex<T>> coarse;
  /// Plain roots less 1, from power 0: the real parts, and then the imaginary ones.
  std::vector<T> fine;
};

/// Turns the transform of a real row's `half` pairs into twice its own, or else back again.
template <class T>
struct Untangling {
  const QuarterRoots<T>& roots;
  const T* input;
  T* output;
  int64_t half;
  bool is_inverse;
  T scale;
};

/// Does elements k and half - k, for k from `begin` + 1 to `end`.
void untangle_range(const Untangling<float>& work, int64_t begin, int64_t end);
void untangle_range(const Untangling<double>& work, int64_t begin, int64_t end);

template <class T>
struct RowProduct {
  const T* input;
  const std::complex<T>* factors;
  T* output;
  T scale = 1;
  bool swaps_input = false;
  bool swaps_output = false;
};

void multiply_range(const RowProduct<float>& work, int64_t begin, int64_t end);
void multiply_range(const RowProduct<double>& work, int64_t begin, int64_t end);

}  // namespace skr::cpu
