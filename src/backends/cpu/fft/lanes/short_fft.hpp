// The tables for transforming a row in each lane of a vector, and the loops that do so.
#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <vector>

namespace skr::cpu {

/// What a row holds. A real row of even length is transformed as half as many complex numbers.
enum class RowForm : uint8_t { Complex, RealToHalf, HalfToReal };

inline int64_t complex_length(int64_t length, RowForm form) {
  return form != RowForm::Complex && length % 2 == 0 ? length / 2 : length;
}

template <class... Vectors>
size_t bytes_in(const Vectors&... vectors) {
  return ((vectors.capacity() * sizeof(vectors[0])) + ...);
}

/// Joins `radix` transforms of length `span` that lie one after another, in place.
template <class T>
struct RadixStage {
  int64_t radix;
  int64_t span;
  /// For each element of a span but the first, those of every part but the first.
  std::vector<std::complex<T>> twiddles;
  /// The powers of the radix's own root.
  std::vector<std::complex<T>> roots;
};

template <class T>
struct ShortFft {
  using Part = T;

  ShortFft(int64_t row_length, RowForm row_form);

  size_t bytes() const;
  bool is_halved() const { return inner != length; }

  int64_t length;
  RowForm form;
  /// The length of the complex transform.
  int64_t inner;
  /// The length that the stages transform. It is greater for Bluestein's method.
  int64_t staged;
  std::vector<RadixStage<T>> stages;
  /// Where the first stage wants each of its elements, as an offset among ComplexVectors.
  std::vector<int64_t> places;
  /// Where each real number of a row's input goes, likewise.
  std::vector<int64_t> slots;
  /// For Bluestein's method: the chirp, and its wrapped conjugate's transform over `staged`.
  std::vector<std::complex<T>> chirp;
  std::vector<std::complex<T>> spectrum;
  /// For a halved row: -i times the first quarter of its roots.
  std::vector<std::complex<T>> quarter;
};

/// The twiddles between the two sweeps of a folded row: the row's root to the power of an output's
/// index times its column.
template <class T>
struct FoldTwiddles {
  /// A ComplexVector for each index, and then the same for the next columns. A long row has only
  /// those of the first columns, less 1, and the other two tables.
  std::vector<T> vectors;
  int fine_bits = 0;
  std::vector<std::complex<T>> coarse;
  std::vector<std::complex<T>> fine;  ///< less 1
};

/// Rows in memory. The distances count real numbers.
template <class T>
struct Lines {
  Lines from_row(int64_t row) const { return {data + row * pitch, pitch, step}; }

  T* data;
  int64_t pitch;  ///< from row to row
  int64_t step;   ///< from element to element
};

/// What will soon be read and written. While a sweep works on a row, it fetches the memory from
/// that row of each of these onwards, which needn't exist.
template <class T>
struct Upcoming {
  Lines<const T> input;
  Lines<const T> output;
};

/// The forward transforms of some rows, which may replace them. Swapping the parts of both the
/// input and the output makes a complex one the inverse.
template <class T>
struct LaneSweep {
  const ShortFft<T>& fft;
  Lines<const T> input;
  Lines<T> output;
  T scale = 1;
  bool swaps_input = false;
  bool swaps_output = false;
  /// What the outputs are multiplied by, if the rows are a fold's columns.
  const FoldTwiddles<T>* twiddles = nullptr;
  /// The column that they all are, of as many folds. Without it, they are each of one fold's.
  std::optional<int64_t> column{};
  Upcoming<T> upcoming{};
};

/// Sweeps the rows from `begin`, which is a multiple of fft_lanes() if there are twiddles. A row's
/// bits don't depend on its lane, or on how it lies in memory.
void sweep_lanes(const LaneSweep<float>& sweep, int64_t begin, int64_t end);
void sweep_lanes(const LaneSweep<double>& sweep, int64_t begin, int64_t end);

/// On this processor.
int64_t fft_lanes(size_t part_bytes);

}  // namespace skr::cpu
