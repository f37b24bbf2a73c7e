#include "backends/cpu/fft/long_fft.hpp"

#include <algorithm>

#include "backends/cpu/fft/granules.hpp"
#include "backends/cpu/fft/roots.hpp"
#include "base/arithmetic.hpp"

namespace skr::cpu {
namespace {

template <class T>
void multiply_row(const RowProduct<T>& product, int64_t count) {
  in_granules(count, row_granule, 1,
              [&](int64_t begin, int64_t end) { multiply_range(product, begin, end); });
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

template <class T>
FoldedFft<T> fold_for(int64_t inner, RowForm form) {
  const Folding folding = folding_of(inner, form != RowForm::Complex, fft_lanes(sizeof(T)));
  return {folding, folding.rows * folding.columns == inner ? form : RowForm::Complex};
}

}  // namespace

template <class T>
LongFft<T>::LongFft(int64_t length, RowForm form)
    : length_(length),
      form_(form),
      inner_(complex_length(length, form)),
      folded_(fold_for<T>(inner_, is_halved() ? RowForm::Complex : form)) {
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
  if (folded_.is_real()) {
    return folded_.real_spare_size();
  }
  const int64_t rows = form_ == RowForm::Complex ? 0
                       : !is_halved()            ? 2
                                                 : form_ == RowForm::HalfToReal;
  return 4 * std::ssize(spectrum_) + rows * 2 * round_up(inner_, row_granule);
}

template <class T>
void LongFft<T>::run(const T* input, T* output, T* spare, bool is_inverse, T scale) const {
  if (form_ == RowForm::Complex) {
    run_complex(input, output, spare, is_inverse, scale);
  } else if (folded_.is_real()) {
    folded_.run_real(input, output, spare, scale);
  } else if (!is_halved()) {
    run_as_complex(input, output, spare, scale);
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

/// For a real row of odd length that needs a convolution.
template <class T>
void LongFft<T>::run_as_complex(const T* input, T* output, T* spare, T scale) const {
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
