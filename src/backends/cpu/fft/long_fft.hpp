// Transforms one contiguous row at a time, with the lanes of a vector on different parts of it.
#pragma once

#include "backends/cpu/fft/folded_fft.hpp"
#include "backends/cpu/fft/row_loops.hpp"

namespace skr::cpu {

template <class T>
class LongFft {
 public:
  using Part = T;

  LongFft(int64_t length, RowForm form);

  size_t bytes() const;
  /// The real numbers that `run` needs to work in.
  int64_t spare_size() const;

  /// The three are apart. `is_inverse` agrees with a real form. It takes other threads if they are
  /// free and the row is long enough.
  void run(const T* input, T* output, T* spare, bool is_inverse, T scale) const;

  /// The whole transform, if it is complex and needs no convolution.
  const FoldedFft<T>* plain() const {
    return form_ == RowForm::Complex && chirp_.empty() ? &folded_ : nullptr;
  }

 private:
  bool is_halved() const { return inner_ != length_; }
  void run_complex(const T* input, T* output, T* spare, bool is_inverse, T scale) const;
  void run_as_complex(const T* input, T* output, T* spare, T scale) const;
  void untangle_row(const T* input, T* output, bool is_inverse, T scale) const;

  int64_t length_;
  RowForm form_;
  int64_t inner_;
  FoldedFft<T> folded_;
  /// As in a ShortFft, if the fold is longer than the complex transform.
  std::vector<std::complex<T>> chirp_;
  std::vector<std::complex<T>> spectrum_;
  QuarterRoots<T> quarter_;
};

}  // namespace skr::cpu
