// Correlates one tile by FFT.
//
// A real tile of 2H rows is a polynomial modulo t^2H + 1. Putting i for t^H loses nothing, and
// makes it a complex tile of H rows whose imaginary part is the lower half. Products modulo t^H - i
// differ from cyclic ones only where they wrap, which overlap-save discards, so both axes use the
// one transform in correlate_transform.hpp.
//
// Lanes always lie along the axis that isn't being transformed. The tile is kept as stacks, each
// one vector wide and contiguous. Once those are transformed, each band of rows is transposed,
// transformed, multiplied and brought back while it is in the first-level cache.
#include "backends/cpu/correlate_tile.hpp"

#include <array>
#include <limits>

#include "backends/cpu/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/correlate_tile.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "backends/cpu/correlate_transform.hpp"

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {

/// portable::Magnitudes for each lane. It keeps powers of two rather than exponents, because AVX2
/// has no minimum or maximum of 64-bit integers.
template <class T>
class Census {
  using D = hn::ScalableTag<T>;
  using Bits = hn::RebindToUnsigned<D>;
  using Summary = portable::Magnitudes<T>;
  static constexpr size_t lanes = hn::MaxLanes(D());
  static constexpr T infinity = std::numeric_limits<T>::infinity();

 public:
  HWY_INLINE Census()
      : most_(hn::Zero(D())),
        least_(hn::Set(D(), infinity)),
        total_(hn::Zero(Bits())),
        count_(hn::Zero(Bits())) {}

  HWY_INLINE void add(hn::Vec<D> values) {
    const auto power = hn::And(values, hn::Set(D(), infinity));
    const auto counts = hn::Gt(power, hn::Zero(D()));
    most_ = hn::Max(most_, power);
    least_ = hn::Min(least_, hn::IfThenElse(counts, power, hn::Set(D(), T{1})));
    total_ = hn::Add(total_, hn::ShiftRight<Summary::digits - 1>(hn::BitCast(Bits(), power)));
    count_ = hn::Sub(count_, hn::BitCast(Bits(), hn::VecFromMask(D(), counts)));
  }

  HWY_INLINE void merge_into(Summary& summary) const {
    std::array<T, lanes> most;
    std::array<T, lanes> least;
    std::array<hn::TFromD<Bits>, lanes> total;
    std::array<hn::TFromD<Bits>, lanes> count;
    hn::StoreU(most_, D(), most.data());
    hn::StoreU(least_, D(), least.data());
    hn::StoreU(total_, Bits(), total.data());
    hn::StoreU(count_, Bits(), count.data());
    for (size_t i = 0; i < lanes; ++i) {
      summary.merge({Summary::exponent_of(most[i]), Summary::exponent_of(least[i]),
                     static_cast<int64_t>(total[i]), static_cast<int64_t>(count[i])});
    }
  }

 private:
  hn::Vec<D> most_;
  hn::Vec<D> least_;
  hn::Vec<Bits> total_;
  hn::Vec<Bits> count_;
};

template <class T>
struct Tiles {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  using Fft = Transform<T>;
  static constexpr int64_t lanes = Fft::lanes;
  using Square = std::array<V, lanes>;

  /// The stack that begins at column `x`. A gap keeps the stacks in different cache sets.
  static HWY_INLINE T* stack_at(Tile<T>& tile, int64_t x) {
    return tile.elements.data() + x * (tile.shape.rows + 2);
  }

  /// The row that is `n`th in a stack. Visiting them in this order finishes each cache line at
  /// once.
  static HWY_INLINE int64_t row_at(const TileShape& shape, int64_t n) {
    return n / 2 + n % 2 * (shape.rows / 2);
  }

  static portable::Magnitudes<T> load(Tile<T>& tile, LineReader<T>& reader, const Window& window) {
    const TileShape shape = tile.shape;
    const int64_t step = shape.rows + 2;
    const int64_t whole = window.columns / lanes * lanes;
    portable::Magnitudes<T> summary;
    Census<T> census;
    reader.select_columns(window.x, window.columns);
    for (int64_t n = 0; n < shape.rows; ++n) {
      const int64_t y = row_at(shape, n);
      T* target = stack_at(tile, 0) + n * lanes;
      int64_t x = 0;
      if (y < window.rows) {
        const T* line = reader.read(window.item, window.y + y, tile.line.data());
        const T* upcoming = reader.source(window.item, window.y + y + 2);
        upcoming = upcoming == nullptr ? line : upcoming;
        for (; x < whole; x += lanes) {
          __builtin_prefetch(upcoming + x);
          const V values = hn::LoadU(D(), line + x);
          census.add(values);
          hn::Store(values, D(), target + x * step);
        }
        if (x < window.columns) {
          hn::Store(hn::Zero(D()), D(), target + x * step);
          for (int64_t i = 0; x + i < window.columns; ++i) {
            summary.add(line[x + i]);
            target[x * step + i] = line[x + i];
          }
          x += lanes;
        }
      }
      for (; x < shape.columns; x += lanes) {
        hn::Store(hn::Zero(D()), D(), target + x * step);
      }
    }
    census.merge_into(summary);
    return summary;
  }

  static void store(Tile<T>& tile, const LineWriter& writer, const Window& window) {
    const TileShape shape = tile.shape;
    const int64_t columns = window.columns;
    T* line = tile.line.data();
    for (int64_t n = 0; n < shape.rows; ++n) {
      const int64_t y = row_at(shape, n);
      const T* source = stack_at(tile, 0) + n * lanes;
      if (y < window.rows) {
        for (int64_t x = 0; x < columns; x += lanes) {
          hn::Store(hn::Load(D(), source + x * (shape.rows + 2)), D(), line + x);
        }
        writer.write(window.item, window.y + y, window.x, line, columns);
      }
    }
  }

  static HWY_INLINE Square transposed(Square rows) {
#if HWY_TARGET == HWY_AVX2
    // Few of its shuffles cross the halves of a vector, so that is done once, at the end.
    constexpr int half = lanes / 2;
#pragma GCC unroll 2
    for (int round = 1; round < half; round *= 2) {
      const Square old = rows;
#pragma GCC unroll 4
      for (int pair = 0; pair < half; ++pair) {
        const int first = pair + pair / (half / 2) * (half / 2);
        rows[2 * pair] = hn::InterleaveLower(D(), old[first], old[first + half / 2]);
        rows[2 * pair + 1] = hn::InterleaveUpper(D(), old[first], old[first + half / 2]);
      }
    }
    const Square old = rows;
#pragma GCC unroll 4
    for (int i = 0; i < half; ++i) {
      rows[i] = hn::ConcatLowerLower(D(), old[half + i], old[i]);
      rows[half + i] = hn::ConcatUpperUpper(D(), old[half + i], old[i]);
    }
#elif HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 4
    for (int round = 1; round < lanes; round *= 2) {
      const Square old = rows;
#pragma GCC unroll 8
      for (int i = 0; i < lanes / 2; ++i) {
        rows[i] = hn::ConcatEven(D(), old[2 * i + 1], old[2 * i]);
        rows[lanes / 2 + i] = hn::ConcatOdd(D(), old[2 * i + 1], old[2 * i]);
      }
    }
#endif
    return rows;
  }

  /// Copies `lanes` complex vectors, exchanging their index with the lane.
  static HWY_INLINE void transpose(const T* source, T* target) {
    for (const int64_t part : {int64_t{0}, lanes}) {
      Square square;
#pragma GCC unroll 16
      for (int i = 0; i < lanes; ++i) {
        square[i] = hn::Load(D(), source + i * Fft::pitch + part);
      }
      square = transposed(square);
#pragma GCC unroll 16
      for (int i = 0; i < lanes; ++i) {
        hn::Store(square[i], D(), target + i * Fft::pitch + part);
      }
    }
  }

  static void transform_stacks(Tile<T>& tile) {
    for (int64_t x = 0; x < tile.shape.columns; x += lanes) {
      Fft::forward(stack_at(tile, x), tile.shape.rows / 2);
    }
  }

  static void transform_band(Tile<T>& tile, int64_t y, T* band) {
    for (int64_t x = 0; x < tile.shape.columns; x += lanes) {
      transpose(stack_at(tile, x) + y * Fft::pitch, band + x * Fft::pitch);
    }
    Fft::forward(band, tile.shape.columns);
  }

  static void make_spectrum(Tile<T>& mask, T* spectrum) {
    const TileShape shape = mask.shape;
    transform_stacks(mask);
    for (int64_t y = 0; y < shape.rows / 2; y += lanes) {
      transform_band(mask, y, spectrum + 2 * y * shape.columns);
    }
    const T scale = T{2} / static_cast<T>(shape.area());
    for (int64_t i = 0; i < shape.area(); ++i) {
      spectrum[i] *= scale;
    }
  }

  static void correlate(Tile<T>& tile, const T* spectrum) {
    const TileShape shape = tile.shape;
    T* band = tile.band.data();
    transform_stacks(tile);
    for (int64_t y = 0; y < shape.rows / 2; y += lanes) {
      transform_band(tile, y, band);
      Fft::multiply_by_conjugates(band, spectrum + 2 * y * shape.columns, shape.columns);
      Fft::backward(band, shape.columns);
      for (int64_t x = 0; x < shape.columns; x += lanes) {
        transpose(band + x * Fft::pitch, stack_at(tile, x) + y * Fft::pitch);
      }
    }
    for (int64_t x = 0; x < shape.columns; x += lanes) {
      Fft::backward(stack_at(tile, x), shape.rows / 2);
    }
  }

  static TileLoops<T> loops() { return {load, make_spectrum, correlate, store}; }
};

TileLoops<float> tile_loops_f32() { return Tiles<float>::loops(); }
TileLoops<double> tile_loops_f64() { return Tiles<double>::loops(); }

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skr::cpu {

HWY_EXPORT(tile_loops_f32);
HWY_EXPORT(tile_loops_f64);

template <>
TileLoops<float> tile_loops() {
  return HWY_DYNAMIC_DISPATCH(tile_loops_f32)();
}

template <>
TileLoops<double> tile_loops() {
  return HWY_DYNAMIC_DISPATCH(tile_loops_f64)();
}

}  // namespace skr::cpu
#endif
