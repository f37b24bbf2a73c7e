// Chooses how a length is transformed. The rounding depends on these choices, so they look only at
// the length and the width of a vector.
#pragma once

#include <cstdint>
#include <vector>

namespace skr::cpu {

/// A complex transform up to this long takes one lane of a vector, beside other rows.
constexpr int64_t longest_short_fft = 512;

/// A larger prime is left to Bluestein's method.
constexpr int64_t largest_radix = 127;

/// The radices whose product is n, in the order of their stages.
std::vector<int64_t> radices_of(int64_t n);

/// The length whose radices transform n in a lane: n itself, or that of Bluestein's convolution.
int64_t staged_length(int64_t n);

/// A long row as a matrix, whose columns and then rows are transformed in lanes.
struct Folding {
  int64_t rows;
  int64_t columns;
};

/// It holds more than n elements if it is for Bluestein's convolution, which is never real. A real
/// one has only half as many rows once its columns are transformed.
Folding folding_of(int64_t n, bool is_real, int64_t lanes);

}  // namespace skr::cpu
