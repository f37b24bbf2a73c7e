#include "backends/cpu/fft/long_fft.hpp"

#include <algorithm>

#include "backends/cpu/fft/roots.hpp"
#include "base/arithmetic.hpp"
#include "base/parallel.hpp"

namespace skr::cpu {
namespace {

/// The elements that are worth handing to another thread for one sweep or loop.
constexpr int64_t elements_per_task = int64_t{1} << 14;

/// A parallel_for whose ranges begin at multiples of `granule`. An item has `weight` elements.
template <class Body>
void in_granules(int64_t count, int64_t granule, int64_t weight, const Body& body) {
  parallel_for(
      divide_up(count, granule), divide_up(elements_per_task, granule * weight),
      [&](int64_t begin, int64_t end) { body(begin * granule, std::min(count, end * granule)); });
}

template <class T>
void sweep_columns(const LaneSweep<T>& sweep, int64_t columns) {
  in_granules(columns, 256 / (2 * sizeof(T)), sweep.fft.length,
              [&](int64_t begin, int64_t end) { sweep_lanes(sweep, begin, end); });
}

template <class T>
void multiply_row(const RowProduct<T>& product, int64_t count) {
  in_granules(count, row_granule, 1,
              [&](int64_t begin, int64_t end) { multiply_range(product, begin, end); });
}

template <class T>
FoldTwiddles<T> twiddles_of(Folding folding) {
  constexpr int64_t longest_table = int64_t{1} << 14;
  const int64_t n = folding.rows * folding.columns;
  const int64_t lanes = fft_lanes(sizeof(T));
  const Roots roots(n);
  const bool is_whole = n <= longest_table;
  const int64_t columns = is_whole ? round_up(folding.columns, lanes) : lanes;
  FoldTwiddles<T> twiddles;
  twiddles.vectors.resize(static_cast<size_t>(2 * folding.rows * columns));
  for (int64_t column = 0; column < std::min(columns, folding.columns); ++column) {
    T* at = twiddles.vectors.data() + 2 * (column - column % lanes) * folding.rows + column % lanes;
    for (int64_t k = 0; k < folding.rows; ++k, at += 2 * lanes) {
      const std::complex<T> z = is_whole ? roots.at<T>(k * column) : roots.less_one<T>(k * column);
      at[0] = z.real();
      at[lanes] = z.imag();
    }
  }
  if (!is_whole) {
    twiddles.fine_bits = half_of_bits(n);
    const int64_t fine_count = int64_t{1} << twiddles.fine_bits;
    for (int64_t power = 0; power < fine_count; ++power) {
      twiddles.fine.push_back(roots.less_one<T>(power));
    }
    for (int64_t power = 0; power < n; power += fine_count) {
      twiddles.coarse.push_back(roots.at<T>(power));
    }
  }
  return twiddles;
}

template <class T>
QuarterRoots<T> quarter_roots_of(int64_t length) {
  const Roots roots(length);
  QuarterRoots<T> quarter;
  quarter.fine_bits = half_of_bits(std::max(length / 4, row_granule * row_granule / 2));
  const int64_t fine_count = int64_t{1} << quarter.fine_bits;
  quarter.fine.resize(static_cast<size_t>(2 * fine_count));
  for (int64_t power = 0; power < fine_count; ++power) {
    const std::complex<T> z = roots.less_one<T>(power);
    quarter.fine[static_cast<size_t>(power)] = z.real();
    quarter.fine[static_cast<size_t>(fine_count + power)] = z.imag();
  }
  for (int64_t power = 1; power <= length / 4; power += fine_count) {
    const std::complex<T> root = roots.at<T>(power);
    quarter.coarse.emplace_back(root.imag(), -root.real());
  }
  return quarter;
}

}  // namespace

template <class T>
FoldedFft<T>::FoldedFft(Folding folding)
    : first_(folding.rows, RowForm::Complex),
      second_(folding.columns, RowForm::Complex),
      twiddles_(twiddles_of<T>(folding)) {}

template <class T>
size_t FoldedFft<T>::bytes() const {
  return first_.bytes() + second_.bytes() +
         bytes_in(twiddles_.vectors, twiddles_.coarse, twiddles_.fine);
}

template <class T>
void FoldedFft<T>::run(const T* input, T* output, bool is_inverse, T scale) const {
  const int64_t rows = first_.length;
  const int64_t columns = second_.length;
  sweep_columns<T>({.fft = first_,
                    .input = {input, 2, 2 * columns},
                    .output = {output, 2 * rows, 2},
                    .swaps_input = is_inverse,
                    .twiddles = &twiddles_},
                   columns);
  sweep_columns<T>({.fft = second_,
                    .input = {output, 2, 2 * rows},
                    .output = {output, 2, 2 * rows},
                    .scale = scale,
                    .swaps_output = is_inverse},
                   rows);
}

template <class T>
LongFft<T>::LongFft(int64_t length, RowForm form)
    : length_(length),
      form_(form),
      inner_(complex_length(length, form)),
      folded_(folding_of(inner_, fft_lanes(sizeof(T)))) {
  if (const int64_t padded = folded_.length(); padded != inner_) {
    chirp_ = chirp_of<T>(inner_);
    std::vector<std::complex<T>> wrapped(static_cast<size_t>(padded));
    wrap_chirp(chirp_, wrapped.data(), padded);
    spectrum_.resize(wrapped.size());
    folded_.run(reinterpret_cast<const T*>(wrapped.data()), reinterpret_cast<T*>(spectrum_.data()),
                false, 1);
    for (std::complex<T>& z : spectrum_) {
      z = std::complex<T>(std::complex<double>(z) / static_cast<double>(padded));
    }
  }
  if (is_halved()) {
    quarter_ = quarter_roots_of<T>(length);
  }
}

template <class T>
size_t LongFft<T>::bytes() const {
  return sizeof(*this) + folded_.bytes() +
         bytes_in(chirp_, spectrum_, quarter_.coarse, quarter_.fine);
}

/// Bluestein's two rows come first, and then a real form's.
template <class T>
int64_t LongFft<T>::spare_size() const {
  const int64_t rows = form_ == RowForm::Complex ? 0
                       : !is_halved()            ? 2
                                                 : form_ == RowForm::HalfToReal;
  return 4 * std::ssize(spectrum_) + rows * 2 * round_up(inner_, row_granule);
}

template <class T>
void LongFft<T>::run(const T* input, T* output, T* spare, bool is_inverse, T scale) const {
  if (form_ == RowForm::Complex) {
    run_complex(input, output, spare, is_inverse, scale);
  } else if (!is_halved()) {
    run_odd(input, output, spare, scale);
  } else if (is_inverse) {
    T* pairs = spare + 4 * std::ssize(spectrum_);
    pairs[0] = input[0] + input[length_];
    pairs[1] = input[0] - input[length_];
    untangle_row(input, pairs, true, 1);
    run_complex(pairs, output, spare, true, scale);
  } else {
    run_complex(input, output, spare, false, 1);
    const T evens = output[0];
    const T odds = output[1];
    output[0] = (evens + odds) * scale;
    output[length_] = (evens - odds) * scale;
    output[1] = output[length_ + 1] = 0;
    untangle_row(output, output, false, scale / 2);
  }
}

template <class T>
void LongFft<T>::untangle_row(const T* input, T* output, bool is_inverse, T scale) const {
  const Untangling<T> work{quarter_, input, output, inner_, is_inverse, scale};
  in_granules(inner_ / 2, row_granule, 2,
              [&](int64_t begin, int64_t end) { untangle_range(work, begin, end); });
}

template <class T>
void LongFft<T>::run_complex(const T* input, T* output, T* spare, bool is_inverse, T scale) const {
  if (chirp_.empty()) {
    return folded_.run(input, output, is_inverse, scale);
  }
  const int64_t padded = folded_.length();
  T* signal = spare;
  T* product = spare + 2 * padded;
  multiply_row<T>({input, chirp_.data(), signal, 1, is_inverse}, inner_);
  in_granules(padded - inner_, row_granule, 1, [&](int64_t begin, int64_t end) {
    std::fill(signal + 2 * (inner_ + begin), signal + 2 * (inner_ + end), T{0});
  });
  folded_.run(signal, product, false, 1);
  multiply_row<T>({product, spectrum_.data(), product}, padded);
  folded_.run(product, signal, true, 1);
  multiply_row<T>({signal, chirp_.data(), output, scale, false, is_inverse}, inner_);
}

/// A real row of odd length is transformed as a complex one.
template <class T>
void LongFft<T>::run_odd(const T* input, T* output, T* spare, T scale) const {
  const int64_t n = length_;
  T* whole = spare + 4 * std::ssize(spectrum_);
  T* result = whole + 2 * round_up(n, row_granule);
  if (form_ == RowForm::RealToHalf) {
    in_granules(n, row_granule, 1, [=](int64_t begin, int64_t end) {
      for (int64_t j = begin; j < end; ++j) {
        whole[2 * j] = input[j];
        whole[2 * j + 1] = 0;
      }
    });
    run_complex(whole, result, spare, false, scale);
    in_granules(n + 1, row_granule, 1, [=](int64_t begin, int64_t end) {
      std::copy(result + begin, result + end, output + begin);
    });
    output[1] = 0;
    return;
  }
  whole[0] = input[0];
  whole[1] = 0;
  in_granules(n / 2, row_granule, 2, [=](int64_t begin, int64_t end) {
    std::copy(input + 2 * begin + 2, input + 2 * end + 2, whole + 2 * begin + 2);
    for (int64_t k = begin + 1; k <= end; ++k) {
      whole[2 * (n - k)] = input[2 * k];
      whole[2 * (n - k) + 1] = -input[2 * k + 1];
    }
  });
  run_complex(whole, result, spare, true, scale);
  in_granules(n, row_granule, 1, [=](int64_t begin, int64_t end) {
    for (int64_t j = begin; j < end; ++j) {
      output[j] = result[2 * j];
    }
  });
}

template class LongFft<float>;
template class LongFft<double>;

}  // namespace skr::cpu
