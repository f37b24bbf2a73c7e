// Moves rows between memory and the lanes of vectors. Highway includes this once for each target.
#if defined(SKERRY_FFT_PANEL) == defined(HWY_TARGET_TOGGLE)
#ifdef SKERRY_FFT_PANEL
#undef SKERRY_FFT_PANEL
#else
#define SKERRY_FFT_PANEL
#endif

#include <hwy/highway.h>

#include <algorithm>

#include "backends/cpu/fft/lanes/complex_vector.hpp"
#include "backends/cpu/fft/lanes/short_fft.hpp"

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {

/// Groups of rows, a row to a lane. Rows that lie side by side are moved several groups at a time,
/// so that each visit to a distant address brings several cache lines.
template <class T>
struct Panel {
  using Z = ComplexVector<T>;
  using D = typename Z::D;
  using V = typename Z::V;
  static constexpr int64_t lanes = Z::lanes;

  /// One side of a sweep.
  struct Side {
    int64_t numbers;  ///< real ones, in a row
    int64_t parts;    ///< in an element
    int64_t flip;     ///< `lanes` if the parts are swapped, or else 0
  };

  T* group(int64_t row) const { return data + row / lanes * group_size; }

  void load(Lines<const T> from, int64_t rows, Side side, const int64_t* slots) const {
    int64_t row = 0;
    if (from.pitch == side.parts && rows >= lanes) {
      row = rows / lanes * lanes;
      load_columns(from, row, side, slots);
    }
    for (; row < rows; row += lanes) {
      const bool is_along = from.step == side.parts && side.numbers >= lanes;
      (is_along ? load_rows : load_each)(group(row), from.from_row(row),
                                         std::min(lanes, rows - row), side, slots);
    }
  }

  /// Each real number is `spacing` after the one before.
  void store(Lines<T> to, int64_t rows, Side side, int64_t spacing, T scale) const {
    int64_t row = 0;
    if (to.pitch == side.parts && rows >= lanes) {
      row = rows / lanes * lanes;
      store_columns(to, row, side, spacing, scale);
    }
    for (; row < rows; row += lanes) {
      const bool is_along = to.step == side.parts && side.numbers >= lanes;
      (is_along ? store_rows : store_each)(group(row), to.from_row(row),
                                           std::min(lanes, rows - row), side, spacing, scale);
    }
  }

  T* data;
  int64_t group_size;

 private:
  /// How many elements ahead a column is fetched. With a step that is a power of two, they must all
  /// fit one set of the cache.
  static constexpr int64_t lead = 4;

  HWY_NOINLINE void load_columns(Lines<const T> from, int64_t rows, Side side,
                                 const int64_t* slots) const {
    const Panel panel = *this;
    const int64_t ahead = lead * from.step;
    for (int64_t i = 0; i < side.numbers; i += side.parts, from.data += from.step) {
      T* to = panel.data + slots[i];
      const T* end = from.data + side.parts * rows;
      for (const T* at = from.data; at != end; at += side.parts * lanes, to += panel.group_size) {
        __builtin_prefetch(at + ahead);
        if (side.parts == 1) {
          hn::Store(hn::LoadU(D(), at), D(), to);
          continue;
        }
        const Z z = Z::load_interleaved(at);
        hn::Store(z.re, D(), to + side.flip);
        hn::Store(z.im, D(), to + (lanes ^ side.flip));
      }
    }
  }

  HWY_NOINLINE void store_columns(Lines<T> to, int64_t rows, Side side, int64_t spacing,
                                  T scale) const {
    const Panel panel = *this;
    const int64_t ahead = lead * to.step;
    const V factor = hn::Set(D(), scale);
    for (int64_t i = 0; i < side.numbers; i += side.parts, to.data += to.step) {
      const int64_t first = i * spacing ^ side.flip;
      const T* from = panel.data;
      const T* end = to.data + side.parts * rows;
      for (T* at = to.data; at != end; at += side.parts * lanes, from += panel.group_size) {
        __builtin_prefetch(at + ahead);
        const V re = hn::Mul(hn::Load(D(), from + first), factor);
        if (side.parts == 1) {
          hn::StoreU(re, D(), at);
          continue;
        }
        Z{re, hn::Mul(hn::Load(D(), from + (first ^ lanes)), factor)}.store_interleaved(at);
      }
    }
  }

  /// Lanes without a row repeat the last, both ways. The last square overlaps the one before it.
  static HWY_NOINLINE void load_rows(T* group, Lines<const T> from, int64_t rows, Side side,
                                     const int64_t* slots) {
    std::array<const T*, lanes> starts;
    for (int64_t lane = 0; lane < lanes; ++lane) {
      starts[lane] = from.data + std::min(lane, rows - 1) * from.pitch;
    }
    for (int64_t next = 0; next < side.numbers; next += lanes) {
      const int64_t first = std::min(next, side.numbers - lanes);
      Square<T> square;
#pragma GCC unroll 16
      for (int lane = 0; lane < lanes; ++lane) {
        square[lane] = hn::LoadU(D(), starts[lane] + first);
      }
      square = transposed<T>(square);
#pragma GCC unroll 16
      for (int i = 0; i < lanes; ++i) {
        hn::Store(square[i], D(), group + (slots[first + i] ^ side.flip));
      }
    }
  }

  static HWY_NOINLINE void store_rows(const T* group, Lines<T> to, int64_t rows, Side side,
                                      int64_t spacing, T scale) {
    std::array<T*, lanes> starts;
    for (int64_t lane = 0; lane < lanes; ++lane) {
      starts[lane] = to.data + std::min(lane, rows - 1) * to.pitch;
    }
    const V factor = hn::Set(D(), scale);
    for (int64_t next = 0; next < side.numbers; next += lanes) {
      const int64_t first = std::min(next, side.numbers - lanes);
      Square<T> square;
#pragma GCC unroll 16
      for (int i = 0; i < lanes; ++i) {
        square[i] = hn::Mul(hn::Load(D(), group + ((first + i) * spacing ^ side.flip)), factor);
      }
      square = transposed<T>(square);
      // Backwards, so that the last row's own lane has the last word.
#pragma GCC unroll 16
      for (int lane = lanes - 1; lane >= 0; --lane) {
        hn::StoreU(square[lane], D(), starts[lane] + first);
      }
    }
  }

  static HWY_INLINE int64_t offset_of_number(int64_t i, Side side, int64_t step) {
    return side.parts == 2 ? (i >> 1) * step + (i & 1) : i * step;
  }

  static HWY_NOINLINE void load_each(T* group, Lines<const T> from, int64_t rows, Side side,
                                     const int64_t* slots) {
    for (int64_t i = 0; i < side.numbers; ++i) {
      const T* source = from.data + offset_of_number(i, side, from.step);
      T* target = group + (slots[i] ^ side.flip);
      hn::Store(hn::Zero(D()), D(), target);
#pragma GCC unroll 16
      for (int lane = 0; lane < lanes; ++lane) {
        if (lane == rows) {
          break;
        }
        target[lane] = source[lane * from.pitch];
      }
    }
  }

  static HWY_NOINLINE void store_each(const T* group, Lines<T> to, int64_t rows, Side side,
                                      int64_t spacing, T scale) {
    for (int64_t i = 0; i < side.numbers; ++i) {
      const T* source = group + (i * spacing ^ side.flip);
      T* target = to.data + offset_of_number(i, side, to.step);
#pragma GCC unroll 16
      for (int lane = 0; lane < lanes; ++lane) {
        if (lane == rows) {
          break;
        }
        target[lane * to.pitch] = source[lane] * scale;
      }
    }
  }
};

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
