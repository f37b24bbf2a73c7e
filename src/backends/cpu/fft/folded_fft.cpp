#include "backends/cpu/fft/folded_fft.hpp"

#include "backends/cpu/fft/granules.hpp"
#include "backends/cpu/fft/roots.hpp"

namespace skr::cpu {
namespace {

template <class T>
void sweep_columns(const LaneSweep<T>& sweep, int64_t columns) {
  in_granules(columns, 256 / (2 * sizeof(T)), sweep.fft.length,
              [&](int64_t begin, int64_t end) { sweep_lanes(sweep, begin, end); });
}

/// For a row of length n, after a sweep that gives so many outputs for each of so many columns.
template <class T>
FoldTwiddles<T> fold_twiddles(int64_t n, int64_t outputs, int64_t columns) {
  constexpr int64_t longest_table = int64_t{1} << 14;
  const int64_t lanes = fft_lanes(sizeof(T));
  const Roots roots(n);
  const bool is_whole = n <= longest_table;
  const int64_t listed = is_whole ? round_up(columns, lanes) : lanes;
  FoldTwiddles<T> twiddles;
  twiddles.vectors.resize(static_cast<size_t>(2 * outputs * listed));
  for (int64_t column = 0; column < std::min(listed, columns); ++column) {
    T* first = twiddles.vectors.data() + 2 * (column - column % lanes) * outputs + column % lanes;
    for (int64_t k = 0; k < outputs; ++k) {
      const std::complex<T> z = is_whole ? roots.at<T>(k * column) : roots.less_one<T>(k * column);
      first[2 * k * lanes] = z.real();
      first[(2 * k + 1) * lanes] = z.imag();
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

/// Copies complex numbers, either as they are or backwards and conjugated.
template <class T>
void copy_run(const T* from, T* to, int64_t count, bool is_mirrored) {
  if (!is_mirrored) {
    std::copy_n(from, 2 * count, to);
    return;
  }
  for (int64_t i = 0; i < count; ++i) {
    to[2 * i] = from[2 * (count - 1 - i)];
    to[2 * i + 1] = -from[2 * (count - 1 - i) + 1];
  }
}

}  // namespace

template <class T>
FoldedFft<T>::FoldedFft(Folding folding, RowForm form)
    : folding_(folding),
      form_(form),
      down_(folding.rows, form),
      along_(folding.columns, RowForm::Complex),
      twiddles_(form == RowForm::HalfToReal ? fold_twiddles<T>(length(), folding.columns, kept())
                                            : fold_twiddles<T>(length(), kept(), folding.columns)) {
}

template <class T>
size_t FoldedFft<T>::bytes() const {
  return down_.bytes() + along_.bytes() +
         bytes_in(twiddles_.vectors, twiddles_.coarse, twiddles_.fine);
}

/// A row that fits in cache is likely to have another after it. Each of the two sweeps fetches
/// half.
template <class T>
Upcoming<T> FoldedFft<T>::next_rows(const T* input, const T* output, int sweep,
                                    int64_t columns) const {
  constexpr int64_t longest = 8192;
  if (length() > longest) {
    return {};
  }
  const int64_t half = is_real() ? length() / 2 : length();
  const int64_t offset = (2 + sweep) * half;
  return {{input + offset, half / columns, 0}, {output + offset, half / columns, 0}};
}

template <class T>
void FoldedFft<T>::run(const T* input, T* output, bool is_inverse, T scale) const {
  const auto [rows, columns] = folding_;
  sweep_columns<T>({.fft = down_,
                    .input = {input, 2, 2 * columns},
                    .output = {output, 2 * rows, 2},
                    .swaps_input = is_inverse,
                    .twiddles = &twiddles_,
                    .upcoming = next_rows(input, output, 0, columns)},
                   columns);
  sweep_columns<T>({.fft = along_,
                    .input = {output, 2, 2 * rows},
                    .output = {output, 2, 2 * rows},
                    .scale = scale,
                    .swaps_output = is_inverse,
                    .upcoming = next_rows(input, output, 1, rows)},
                   rows);
}

template <class T>
void FoldedFft<T>::run_across(Lines<const T> input, Lines<T> output, int64_t rows, T* spare,
                              bool is_inverse, T scale) const {
  const int64_t height = folding_.rows;
  const int64_t width = folding_.columns;
  const int64_t step = 2 * rows;
  in_granules(width, 1, height * rows, [&](int64_t begin, int64_t end) {
    for (int64_t j = begin; j < end; ++j) {
      const LaneSweep<T> sweep{
          .fft = down_,
          .input = {input.data + j * input.step, input.pitch, width * input.step},
          .output = {spare + j * height * step, 2, step},
          .swaps_input = is_inverse,
          .twiddles = &twiddles_,
          .column = j};
      sweep_lanes(sweep, 0, rows);
    }
  });
  in_granules(height, 1, width * rows, [&](int64_t begin, int64_t end) {
    for (int64_t k = begin; k < end; ++k) {
      const LaneSweep<T> sweep{
          .fft = along_,
          .input = {spare + k * step, 2, height * step},
          .output = {output.data + k * output.step, output.pitch, height * output.step},
          .scale = scale,
          .swaps_output = is_inverse};
      sweep_lanes(sweep, 0, rows);
    }
  });
}

/// A real row's matrix of frequencies keeps the first half of each of its rows. In the later rows,
/// those are the conjugates of what the earlier ones lack. This calls `move(place in the matrix,
/// place in the half spectrum, count, is_mirrored)` for each, but for a later row's first element.
template <class T>
template <class Move>
void FoldedFft<T>::for_each_run_of_half(const Move& move) const {
  in_granules(folding_.columns, 1, kept(), [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      const int64_t first = row * folding_.rows;
      if (2 * row < folding_.columns) {
        move(2 * row * kept(), 2 * first, kept(), false);
      } else {
        move(2 * row * kept() + 2, 2 * (length() - first - (kept() - 1)), kept() - 1, true);
      }
    }
  });
}

template <class T>
void FoldedFft<T>::run_real(const T* input, T* output, T* spare, T scale) const {
  const int64_t columns = folding_.columns;
  const int64_t half = kept();
  if (form_ == RowForm::RealToHalf) {
    sweep_columns<T>({.fft = down_,
                      .input = {input, 1, columns},
                      .output = {spare, 2 * half, 2},
                      .twiddles = &twiddles_,
                      .upcoming = next_rows(input, output, 0, columns)},
                     columns);
    sweep_columns<T>({.fft = along_,
                      .input = {spare, 2, 2 * half},
                      .output = {spare, 2, 2 * half},
                      .scale = scale,
                      .upcoming = next_rows(input, output, 1, half)},
                     half);
    for_each_run_of_half([&](int64_t from, int64_t to, int64_t count, bool is_mirrored) {
      copy_run(spare + from, output + to, count, is_mirrored);
    });
    output[1] = 0;
    return;
  }
  for_each_run_of_half([&](int64_t to, int64_t from, int64_t count, bool is_mirrored) {
    copy_run(input + from, spare + to - 2 * is_mirrored, count + is_mirrored, is_mirrored);
  });
  spare[1] = 0;
  T* turned = spare + 2 * half * columns;
  sweep_columns<T>({.fft = along_,
                    .input = {spare, 2, 2 * half},
                    .output = {turned, 2 * columns, 2},
                    .swaps_input = true,
                    .swaps_output = true,
                    .twiddles = &twiddles_,
                    .upcoming = next_rows(input, output, 0, half)},
                   half);
  sweep_columns<T>({.fft = down_,
                    .input = {turned, 2, 2 * columns},
                    .output = {output, 1, columns},
                    .scale = scale,
                    .upcoming = next_rows(input, output, 1, columns)},
                   columns);
}

template class FoldedFft<float>;
template class FoldedFft<double>;

}  // namespace skr::cpu
