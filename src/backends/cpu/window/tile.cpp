// Correlates one tile by FFT.
//
// A real tile of 2H rows is a polynomial modulo t^2H + 1. Putting i for t^H loses nothing, and
// makes it a complex tile of H rows whose imaginary part is the lower half. Products modulo t^H - i
// differ from cyclic ones only where they wrap, which overlap-save discards, so both axes use the
// one transform in transform.hpp.
//
// Lanes always lie along the axis that isn't being transformed. The tile is kept as stacks, each
// one vector wide and contiguous. Once those are transformed, each band of rows is transposed,
// transformed, multiplied and brought back while it is in the first-level cache.
#include "backends/cpu/window/tile.hpp"

#include <array>
#include <limits>

#include "backends/cpu/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/window/tile.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "backends/cpu/window/census.hpp"
#include "backends/cpu/window/transform.hpp"

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {

template <class T>
struct Tiles {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  using Fft = Transform<T>;
  static constexpr int64_t lanes = Fft::lanes;

  /// The stack that begins at column `x`. A gap keeps the stacks in different cache sets.
  static HWY_INLINE T* stack_at(FftTile<T>& tile, int64_t x) {
    return tile.elements.data() + x * (tile.shape.rows + 2);
  }

  /// The row that is `n`th in a stack. Visiting them in this order finishes each cache line at
  /// once.
  static HWY_INLINE int64_t row_at(const TileShape& shape, int64_t n) {
    return n / 2 + n % 2 * (shape.rows / 2);
  }

  static portable::Census load(FftTile<T>& tile, LineReader<T>& reader, const Window& window) {
    const TileShape shape = tile.shape;
    const int64_t step = shape.rows + 2;
    const int64_t whole = window.columns / lanes * lanes;
    InputTally<T> tally;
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
          tally.add(values);
          hn::Store(values, D(), target + x * step);
        }
        if (x < window.columns) {
          std::array<T, lanes> rest{};
          std::copy(line + x, line + window.columns, rest.begin());
          const V values = hn::LoadU(D(), rest.data());
          tally.add(values);
          hn::Store(values, D(), target + x * step);
          x += lanes;
        }
      }
      for (; x < shape.columns; x += lanes) {
        hn::Store(hn::Zero(D()), D(), target + x * step);
      }
    }
    return tally.total();
  }

  static portable::Census take_part(FftTile<T>& tile, portable::Retake<T> retake) {
    InputTally<T> tally;
    T* elements = tile.elements.data();
    for (T* at = elements; at != elements + tile.size(); at += lanes) {
      const V value = hn::Load(D(), at);
      const V level = hn::Set(D(), retake.level);
      const V part = retake.kind == portable::Retake<T>::Faint
                         ? hn::IfThenElseZero(hn::Le(hn::Abs(value), level), value)
                         : hn::Sub(value, nearest_multiple(value, retake.level));
      tally.add(part);
      hn::Store(part, D(), at);
    }
    return tally.total();
  }

  static HWY_INLINE V nearest_multiple(V value, T step) {
    return hn::Mul(hn::Round(hn::Mul(value, hn::Set(D(), 1 / step))), hn::Set(D(), step));
  }

  static uint32_t kinds(FftTile<T>& tile) { return kinds_among(tile.elements.data(), tile.size()); }

  static void correct(FftTile<T>& tile, const T* first, portable::Retake<T> retake) {
    T* elements = tile.elements.data();
    for (int64_t i = 0; i < tile.size(); i += lanes) {
      const V low = hn::Add(hn::Round(hn::Load(D(), elements + i)), hn::Zero(D()));
      const V high = nearest_multiple(hn::Sub(hn::LoadU(D(), first + i), low), retake.level);
      hn::Store(hn::Add(low, high), D(), elements + i);
    }
  }

  /// Copies each of the window's rows to `place(y)`, and then calls `done(y)`.
  template <class Place, class Done>
  static HWY_INLINE void each_row(FftTile<T>& tile, const Window& window, const Place& place,
                                  const Done& done) {
    const TileShape shape = tile.shape;
    const int64_t columns = window.columns;
    for (int64_t n = 0; n < shape.rows; ++n) {
      const int64_t y = row_at(shape, n);
      const T* source = stack_at(tile, 0) + n * lanes;
      if (y < window.rows) {
        T* line = place(y);
        for (int64_t x = 0; x < columns; x += lanes) {
          hn::Store(hn::Load(D(), source + x * (shape.rows + 2)), D(), line + x);
        }
        done(y);
      }
    }
  }

  static void store(FftTile<T>& tile, const LineWriter& writer, const Window& window) {
    T* line = tile.line.data();
    each_row(
        tile, window, [&](int64_t) { return line; },
        [&](int64_t y) {
          writer.write(window.item, window.y + y, window.x, line, window.columns);
        });
  }

  static void unpack(FftTile<T>& tile, const Window& window, T* rows, int64_t stride) {
    each_row(tile, window, [&](int64_t y) { return rows + y * stride; }, [](int64_t) {});
  }

  /// Copies `lanes` complex vectors, exchanging their index with the lane.
  static HWY_INLINE void transpose(const T* source, T* target) {
    for (const int64_t part : {int64_t{0}, lanes}) {
      Square<T> square;
#pragma GCC unroll 16
      for (int i = 0; i < lanes; ++i) {
        square[i] = hn::Load(D(), source + i * Fft::pitch + part);
      }
      square = transposed<T>(square);
#pragma GCC unroll 16
      for (int i = 0; i < lanes; ++i) {
        hn::Store(square[i], D(), target + i * Fft::pitch + part);
      }
    }
  }

  static void transform_stacks(FftTile<T>& tile) {
    for (int64_t x = 0; x < tile.shape.columns; x += lanes) {
      Fft::forward(stack_at(tile, x), tile.shape.rows / 2);
    }
  }

  static void transform_band(FftTile<T>& tile, int64_t y, T* band) {
    for (int64_t x = 0; x < tile.shape.columns; x += lanes) {
      transpose(stack_at(tile, x) + y * Fft::pitch, band + x * Fft::pitch);
    }
    Fft::forward(band, tile.shape.columns);
  }

  static uint32_t make_spectrum(FftTile<T>& mask, T* spectrum) {
    const TileShape shape = mask.shape;
    transform_stacks(mask);
    for (int64_t y = 0; y < shape.rows / 2; y += lanes) {
      transform_band(mask, y, spectrum + 2 * y * shape.columns);
    }
    const T scale = T{2} / static_cast<T>(shape.area());
    uint32_t peak = 0;
    for (int64_t i = 0; i < shape.area(); ++i) {
      peak = std::max(peak, portable::Keys<T>::of(spectrum[i]));
      spectrum[i] *= scale;
    }
    return peak;
  }

  /// Adds a stack of outputs to the census. Its first `rows` and `columns` are kept.
  static void tally_outputs(const T* stack, int64_t half, int64_t rows, int64_t columns,
                            portable::Census& census) {
    std::array<V, 2> most{hn::Zero(D()), hn::Zero(D())};
    V least = hn::Set(D(), std::numeric_limits<T>::infinity());
    for (int64_t y = 0; y < half; ++y, stack += Fft::pitch) {
      const V upper = hn::Abs(hn::Load(D(), stack));
      const V lower = hn::Abs(hn::Load(D(), stack + lanes));
      most = {hn::Max(most[0], upper), hn::Max(most[1], lower)};
      if (y < rows) {
        least = hn::Min(least, half + y < rows ? hn::Min(upper, lower) : upper);
      }
    }
    const auto mosts = lanes_of(D(), hn::Max(most[0], most[1]));
    const auto leasts = lanes_of(D(), least);
    for (int64_t i = 0; i < lanes; ++i) {
      census.merge({.most_output = portable::Keys<T>::of(mosts[i]),
                    .least_output = i < columns ? portable::Keys<T>::of(leasts[i]) : ~0U});
    }
  }

  static void correlate(FftTile<T>& tile, const T* spectrum, const Window& kept,
                        portable::Census& census) {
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
      tally_outputs(stack_at(tile, x), shape.rows / 2, kept.rows, kept.columns - x, census);
    }
  }

  static TileLoops<T> loops() {
    return {load, take_part, kinds, make_spectrum, correlate, correct, store, unpack};
  }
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
