// An audit goes through its tile in cells of 32 x 64 outputs, with a bit for each. It clears what
// outputs it can, and sums the rest by whichever is cheapest: one at a time, from the few pixels
// that aren't 0, or in strips.
#include "backends/cpu/window/audit.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "backends/cpu/simd_targets.hpp"
#include "backends/cpu/window/strip.hpp"
#include "base/arithmetic.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/window/audit.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
class Cell {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  using Witness = portable::Witness<T>;
  static constexpr auto lanes = static_cast<int64_t>(hn::MaxLanes(D()));
  static constexpr uint64_t every_lane = (uint64_t{1} << lanes) - 1;
  static constexpr T infinity = std::numeric_limits<T>::infinity();

 public:
  static constexpr int64_t height = 32;
  static constexpr int64_t width = 64;

  explicit Cell(const Audit<T>& audit)
      : audit_(audit), mask_(audit.mask), verdict_(audit.verdict), stride_(audit.stride) {}

  void finish(int64_t y, int64_t x) {
    top_ = y;
    pixels_ = audit_.pixels + y * stride_ + x;
    outputs_ = audit_.outputs + y * stride_ + x;
    rows_ = std::min(height, audit_.rows - y);
    columns_ = std::min(width, audit_.columns - x);
    doubts_ = {};
    std::fill_n(doubts_.begin(), rows_, ~uint64_t{0} >> (width - columns_));

    bool is_trusted = verdict_.is_trusted;
    if (!is_trusted || verdict_.retake.kind == portable::Retake<T>::Faint ||
        verdict_.whole_threshold > verdict_.threshold) {
      read_pixels();
    }
    if (verdict_.snap >= 0) {
      snap();
    }
    if (verdict_.retake.kind == portable::Retake<T>::Faint) {
      is_trusted = find_above(verdict_.retake.level, cost_in_strips());
      if (is_trusted) {
        add_points(outputs_, stride_);
      }
    }
    if (is_trusted && verdict_.whole_threshold == 0) {
      return;
    }
    if (is_trusted) {
      // What lies beyond the tile's edges raises no doubt.
      for (int64_t row = 0; row < round_up(rows_, strip_rows); ++row) {
        T* line = outputs_ + row * stride_;
        std::fill(line + (row < rows_ ? columns_ : 0), line + round_up(columns_, lanes), infinity);
      }
      doubts_ = {};
      for (int64_t top = 0; top < rows_; top += strip_rows) {
        for (int64_t left = 0; left < columns_; left += lanes) {
          add_doubts<false>(top, left, verdict_.threshold);
          if (verdict_.whole_threshold > verdict_.threshold) {
            add_doubts<true>(top, left, verdict_.whole_threshold);
          }
        }
      }
    }
    mend();
  }

 private:
  struct Point {
    int32_t row;
    int32_t column;
  };

  static HWY_INLINE uint64_t bits_of(hn::Mask<D> truths) {
    std::array<uint8_t, 8> bytes{};
    hn::StoreMaskBits(D(), truths, bytes.data());
    return lanes > 8 ? bytes[0] | bytes[1] << 8 : bytes[0];
  }

  /// Cells go down the tile, so the rows above this one's are never needed again.
  void read_pixels() {
    for (unread_ = std::max(unread_, top_); unread_ < top_ + rows_ + mask_.rows - 1; ++unread_) {
      audit_.read_row(unread_);
    }
  }

  HWY_NOINLINE void snap() {
    const V distance = hn::Set(D(), verdict_.snap);
    for (T* row = outputs_; row != outputs_ + rows_ * stride_; row += stride_) {
      for (int64_t x = 0; x < columns_; x += lanes) {
        const V output = hn::Load(D(), row + x);
        const V whole = hn::Add(hn::Round(output), hn::Zero(D()));
        const auto is_near = hn::Le(hn::Abs(hn::Sub(output, whole)), distance);
        hn::Store(hn::IfThenElse(is_near, whole, output), D(), row + x);
      }
    }
  }

  /// The outputs in which the first witness weighs only whole numbers.
  HWY_INLINE hn::Mask<D> may_be_whole(int64_t y, int64_t x) const {
    const Witness& first = mask_.survey.witnesses[0];
    auto wholes = hn::FirstN(D(), lanes);
    for (int i = 0; i < Witness::length; ++i) {
      if (first.weights[i] != 0) {
        const V pixel = hn::LoadU(D(), pixels_ + (y + first.row + i) * stride_ + x + first.column);
        wholes = hn::And(wholes, hn::Eq(hn::Round(pixel), pixel));
      }
    }
    return wholes;
  }

  /// Doubts the outputs whose S can't be shown to reach `threshold`, in one vector of each of a
  /// strip's rows.
  template <bool only_wholes>
  HWY_INLINE void add_doubts(int64_t top, int64_t x, T threshold) {
    const V needed = hn::Set(D(), threshold);
    const auto is_small = [&](int y) HWY_ATTR {
      const V size = hn::Abs(hn::Load(D(), outputs_ + (top + y) * stride_ + x));
      return only_wholes ? hn::And(hn::Lt(size, needed), may_be_whole(top + y, x))
                         : hn::Lt(size, needed);
    };
    std::array<V, strip_rows> shown;
    auto open = hn::FirstN(D(), 0);
#pragma GCC unroll 8
    for (int y = 0; y < strip_rows; ++y) {
      const auto small = is_small(y);
      shown[y] = hn::IfThenZeroElse(small, needed);
      open = hn::Or(open, small);
    }
    if (hn::AllFalse(D(), open)) {
      return;
    }
    read_pixels();
    const portable::MaskSurvey<T>& survey = mask_.survey;
    for (int n = 0; n < survey.witness_count && !hn::AllFalse(D(), open); ++n) {
      const Witness& witness = survey.witnesses[n];
      const T* pixels = pixels_ + (top + witness.row) * stride_ + x + witness.column;
#pragma GCC unroll 16
      for (int line = 0; line < strip_rows + Witness::length - 1; ++line, pixels += stride_) {
        const V size = hn::Abs(hn::LoadU(D(), pixels));
#pragma GCC unroll 8
        for (int i = 0; i < Witness::length; ++i) {
          if (line >= i && line - i < strip_rows) {
            shown[line - i] = hn::MulAdd(size, hn::Set(D(), witness.weights[i]), shown[line - i]);
          }
        }
      }
      auto cleared = hn::FirstN(D(), lanes);
#pragma GCC unroll 8
      for (const V& sum : shown) {
        cleared = hn::And(cleared, hn::Ge(sum, needed));
      }
      if (hn::AllTrue(D(), cleared)) {
        return;
      }
      const V promising = hn::Set(D(), threshold * survey.promising_after(n));
      open = hn::FirstN(D(), 0);
#pragma GCC unroll 8
      for (const V& sum : shown) {
        open = hn::Or(open, hn::And(hn::Lt(sum, needed), hn::Ge(sum, promising)));
      }
    }
#pragma GCC unroll 8
    for (int y = 0; y < strip_rows; ++y) {
      doubts_[static_cast<size_t>(top + y)] |=
          bits_of(hn::AndNot(hn::Ge(shown[y], needed), is_small(y))) << x;
    }
  }

  /// The costs here are in cycles.
  int64_t cost_of_window() const { return mask_.rows * (mask_.columns / lanes + 8); }

  /// Calls `use(top, x, columns)` for each run of vectors that has a doubt in a strip's rows.
  template <class Use>
  HWY_INLINE void each_doubtful_run(const Use& use) const {
    for (int64_t top = 0; top < rows_; top += strip_rows) {
      uint64_t columns = 0;
      for (int y = 0; y < strip_rows; ++y) {
        columns |= doubts_[static_cast<size_t>(top + y)];
      }
      for (int64_t x = 0, first = 0; x <= width; x += lanes) {
        if (x == width || (columns >> x & every_lane) == 0) {
          if (x > first) {
            use(top, first, x - first);
          }
          first = x + lanes;
        }
      }
    }
  }

  int64_t cost_in_strips() const {
    int64_t vectors = 0;
    each_doubtful_run([&](int64_t, int64_t, int64_t columns) { vectors += columns / lanes; });
    return vectors * mask_.survey.taps * 5;
  }

  HWY_NOINLINE void sum_in_strips() {
    lines_.resize(static_cast<size_t>(strip_rows + mask_.rows - 1));
    each_doubtful_run([&](int64_t top, int64_t x, int64_t columns) {
      for (size_t i = 0; i < lines_.size(); ++i) {
        lines_[i] = pixels_ + (top + static_cast<int64_t>(i)) * stride_ + x;
      }
      sum_products(Strip<T>{lines_.data(), mask_.weights.data(), mask_.rows, mask_.columns,
                            sums_.data() + top * width + x, width, strip_rows, columns});
    });
  }

  T sum_of_window(const T* pixels) const {
    const T* weights = mask_.weights.data();
    V sums = hn::Zero(D());
    T rest = 0;
    for (int64_t i = 0; i < mask_.rows; ++i, pixels += stride_, weights += mask_.columns) {
      V row_sums = hn::Zero(D());
      T row_rest = 0;
      int64_t j = 0;
      for (; j + lanes <= mask_.columns; j += lanes) {
        row_sums = hn::MulAdd(hn::LoadU(D(), pixels + j), hn::LoadU(D(), weights + j), row_sums);
      }
      for (; j < mask_.columns; ++j) {
        row_rest += pixels[j] * weights[j];
      }
      sums = hn::Add(sums, row_sums);
      rest += row_rest;
    }
    return hn::GetLane(hn::SumOfLanes(D(), sums)) + rest;
  }

  /// Lists the pixels above `level` in the windows of the doubts, and maybe some outside them.
  /// False if adding those would cost more than `budget`.
  HWY_NOINLINE bool find_above(T level, int64_t budget) {
    std::array<uint64_t, height + 1> above{};
    std::array<uint64_t, height + 1> from{};
    for (size_t y = 0; y < height; ++y) {
      above[y + 1] = above[y] | doubts_[y];
      from[height - 1 - y] = from[height - y] | doubts_[height - 1 - y];
    }
    const int64_t each =
        std::min(mask_.rows, height) * (std::min(mask_.columns, width) / lanes + 8);
    points_.clear();
    for (int64_t row = 0; row < rows_ + mask_.rows - 1; ++row) {
      const uint64_t readers =
          above[static_cast<size_t>(std::min(row + 1, height))] &
          from[static_cast<size_t>(std::max<int64_t>(row + 1 - mask_.rows, 0))];
      const int64_t end = readers == 0 ? 0 : std::bit_width(readers) + mask_.columns - 1;
      const T* line = pixels_ + row * stride_;
      const auto is_low = [&](int64_t x) HWY_ATTR {
        return hn::Le(hn::Abs(hn::LoadU(D(), line + x)), hn::Set(D(), level));
      };
      for (int64_t x = std::countr_zero(readers); x < end; x += lanes) {
        while (x + 4 * lanes < end &&
               hn::AllTrue(D(), hn::And(hn::And(is_low(x), is_low(x + lanes)),
                                        hn::And(is_low(x + 2 * lanes), is_low(x + 3 * lanes))))) {
          x += 4 * lanes;
        }
        uint64_t found = bits_of(is_low(x)) ^ every_lane;
        for (; found != 0 && x + std::countr_zero(found) < end; found &= found - 1) {
          points_.push_back(
              {static_cast<int32_t>(row), static_cast<int32_t>(x + std::countr_zero(found))});
        }
      }
      if (std::ssize(points_) * each > budget) {
        return false;
      }
    }
    return true;
  }

  HWY_NOINLINE void add_points(T* sums, int64_t stride) const {
    for (const auto [row, column] : points_) {
      const T pixel = pixels_[row * stride_ + column];
      const int64_t top = row + 1 - mask_.rows;
      const int64_t left = column + 1 - mask_.columns;
      const int64_t first = std::max<int64_t>(left, 0);
      const int64_t count = std::min<int64_t>(column + 1, columns_) - first;
      for (int64_t y = std::max<int64_t>(top, 0); y <= row && y < rows_; ++y) {
        T* __restrict target = sums + y * stride + first;
        const T* weights = mask_.reversed.data() + (y - top) * mask_.columns + (first - left);
        for (int64_t i = 0; i < count; ++i) {
          target[i] += pixel * weights[i];
        }
      }
    }
  }

  template <class Sum>
  HWY_INLINE void replace_doubts(const Sum& sum) const {
    for (int64_t y = 0; y < rows_; ++y) {
      for (uint64_t bits = doubts_[static_cast<size_t>(y)]; bits != 0; bits &= bits - 1) {
        outputs_[y * stride_ + std::countr_zero(bits)] = sum(y, std::countr_zero(bits));
      }
    }
  }

  HWY_NOINLINE void mend() {
    int64_t count = 0;
    for (const uint64_t row : doubts_) {
      count += std::popcount(row);
    }
    if (count == 0) {
      return;
    }
    const int64_t one_at_a_time = count * cost_of_window();
    const int64_t in_strips = cost_in_strips();
    if (mask_.survey.is_finite() && find_above(0, std::min(one_at_a_time, in_strips))) {
      sums_ = {};
      add_points(sums_.data(), width);
    } else if (in_strips <= one_at_a_time) {
      sum_in_strips();
    } else {
      replace_doubts(
          [&](int64_t y, int64_t x) { return sum_of_window(pixels_ + y * stride_ + x); });
      return;
    }
    replace_doubts([&](int64_t y, int64_t x) { return sums_[static_cast<size_t>(y * width + x)]; });
  }

  alignas(64) std::array<T, height * width> sums_;
  std::array<uint64_t, height> doubts_{};
  const Audit<T>& audit_;
  const AuditedMask<T>& mask_;
  const portable::Verdict<T> verdict_;
  const int64_t stride_;
  const T* pixels_ = nullptr;
  T* outputs_ = nullptr;
  int64_t top_ = 0;
  int64_t unread_ = 0;
  int64_t rows_ = 0;
  int64_t columns_ = 0;
  std::vector<Point> points_;
  std::vector<const T*> lines_;
};

template <class T>
void finish_cells(const Audit<T>& audit) {
  Cell<T> cell(audit);
  for (int64_t y = 0; y < audit.rows; y += cell.height) {
    for (int64_t x = 0; x < audit.columns; x += cell.width) {
      cell.finish(y, x);
    }
  }
}

void finish_f32(const Audit<float>& audit) { finish_cells(audit); }
void finish_f64(const Audit<double>& audit) { finish_cells(audit); }

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skr::cpu {

HWY_EXPORT(finish_f32);
HWY_EXPORT(finish_f64);

void finish(const Audit<float>& audit) { HWY_DYNAMIC_DISPATCH(finish_f32)(audit); }
void finish(const Audit<double>& audit) { HWY_DYNAMIC_DISPATCH(finish_f64)(audit); }

}  // namespace skr::cpu
#endif
