#pragma once

#include "backends/cpu/fft/factors.hpp"
#include "backends/cpu/fft/lanes/short_fft.hpp"

namespace skr::cpu {

/// A transform in two sweeps over a row that is folded into a matrix. The first transforms the
/// columns, twiddles them and writes them as rows. The second transforms the new columns in place,
/// which leaves the frequencies in order. Each takes other threads if they are free.
template <class T>
class FoldedFft {
 public:
  /// A real form is for an odd length.
  FoldedFft(Folding folding, RowForm form);

  int64_t length() const { return folding_.rows * folding_.columns; }
  bool is_real() const { return form_ != RowForm::Complex; }
  size_t bytes() const;

  /// One contiguous complex row. The input and the output are apart.
  void run(const T* input, T* output, bool is_inverse, T scale) const;

  /// The same bits for each of several rows, with a row in each lane. The output may be the input.
  /// `spare` has room for the rows.
  void run_across(Lines<const T> input, Lines<T> output, int64_t rows, T* spare, bool is_inverse,
                  T scale) const;

  /// One contiguous row of a real form.
  void run_real(const T* input, T* output, T* spare, T scale) const;
  int64_t real_spare_size() const {
    return (form_ == RowForm::HalfToReal ? 4 : 2) * kept() * folding_.columns;
  }

 private:
  /// The frequencies that a column's transform gives.
  int64_t kept() const { return is_real() ? folding_.rows / 2 + 1 : folding_.rows; }
  Upcoming<T> next_rows(const T* input, const T* output, int sweep, int64_t columns) const;
  template <class Move>
  void for_each_run_of_half(const Move& move) const;

  Folding folding_;
  RowForm form_;
  ShortFft<T> down_;
  ShortFft<T> along_;
  FoldTwiddles<T> twiddles_;
};

}  // namespace skr::cpu
