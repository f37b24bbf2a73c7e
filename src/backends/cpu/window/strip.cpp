// The inner loop of direct correlation. One vector of each of a strip's rows stays in registers,
// and so do a few weights from one column of the mask, so a loaded vector feeds a multiply-add for
// each of those weights. The multiply-add units bound it, or the loads if the mask has one row.
#include "backends/cpu/window/strip.hpp"

#include <algorithm>

#include "backends/cpu/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/window/strip.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
struct StripLoops {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  using Sums = std::array<V, strip_rows>;
  static constexpr auto lanes = static_cast<int64_t>(hn::MaxLanes(D()));
  /// With the sums and a loaded vector, these must fit AVX2's 16 registers. An integer product
  /// takes several instructions, so sharing its loads gains nothing.
  static constexpr int64_t most_weights = std::is_integral_v<T> ? 1 : 7;

  static HWY_INLINE V multiply_add(V value, V weight, V sum) {
    if constexpr (std::is_integral_v<T>) {
      return hn::Add(hn::Mul(value, weight), sum);
    } else {
      return hn::MulAdd(value, weight, sum);
    }
  }

  /// Adds the products of `depth` rows of the mask.
  template <int depth>
  static HWY_INLINE void add_rows(Sums& sums, const T* const* lines, int64_t x, const T* mask,
                                  int64_t mask_columns, int64_t spacing) {
    for (const T* end = mask + mask_columns; mask != end; ++mask, x += spacing) {
      std::array<V, depth> weights;
#pragma GCC unroll 8
      for (int i = 0; i < depth; ++i) {
        weights[i] = hn::Set(D(), mask[i * mask_columns]);
      }
#pragma GCC unroll 32
      for (int line = 0; line < strip_rows + depth - 1; ++line) {
        const V value = hn::LoadU(D(), lines[line] + x);
#pragma GCC unroll 8
        for (int i = depth - 1; i >= 0; --i) {
          if (line >= i && line - i < strip_rows) {
            sums[line - i] = multiply_add(value, weights[i], sums[line - i]);
          }
        }
      }
    }
  }

  static HWY_INLINE void store(const Sums& sums, T* target, int64_t step) {
#pragma GCC unroll 16
    for (int i = 0; i < strip_rows; ++i) {
      hn::Store(sums[i], D(), target + i * step);
    }
  }

  static HWY_INLINE Sums zeros() {
    Sums sums;
#pragma GCC unroll 16
    for (int i = 0; i < strip_rows; ++i) {
      sums[i] = hn::Zero(D());
    }
    return sums;
  }

  /// The mask's rows go in groups of `most_weights`, and then `last` more.
  template <int last>
  static HWY_NOINLINE void whole_strip(const Strip<T>& strip) {
    const int64_t mask_columns = strip.mask_columns;
    const int64_t grouped = strip.mask_rows - last;
    for (int64_t x = 0; x < strip.columns; x += lanes) {
      if (x * sizeof(T) % 64 == 0 && strip.upcoming.back() != nullptr) {
        for (const std::byte* line : strip.upcoming) {
          __builtin_prefetch(line + x * sizeof(T), 0, 2);
        }
      }
      Sums sums = zeros();
      for (int64_t i = 0; i < grouped; i += most_weights) {
        add_rows<most_weights>(sums, strip.lines + i, x, strip.mask + i * mask_columns,
                               mask_columns, 1);
      }
      add_rows<last>(sums, strip.lines + grouped, x, strip.mask + grouped * mask_columns,
                     mask_columns, last == 1 ? strip.spacing : 1);
      store(sums, strip.sums + x, strip.stride);
    }
  }

  /// The sums lie side by side here, and take their products in the same order.
  static HWY_NOINLINE void one_row(const Strip<T>& strip, int64_t y) {
    for (int64_t x = 0; x < strip.columns; x += strip_rows * lanes) {
      Sums sums = zeros();
      for (int64_t group = 0; group < strip.mask_rows; group += most_weights) {
        const int64_t end = std::min(group + most_weights, strip.mask_rows);
        for (int64_t j = 0; j < strip.mask_columns; ++j) {
          for (int64_t i = group; i < end; ++i) {
            const V weight = hn::Set(D(), strip.mask[i * strip.mask_columns + j]);
            const T* values = strip.lines[y + i] + x + j * strip.spacing;
#pragma GCC unroll 16
            for (int v = 0; v < strip_rows; ++v) {
              sums[v] = multiply_add(hn::LoadU(D(), values + v * lanes), weight, sums[v]);
            }
          }
        }
      }
      store(sums, strip.sums + y * strip.stride + x, lanes);
    }
  }

  template <int last = most_weights>
  static void run(const Strip<T>& strip) {
    if (strip.rows <= strip_rows / 2) {
      for (int64_t y = 0; y < strip.rows; ++y) {
        one_row(strip, y);
      }
    } else if ((strip.mask_rows - last) % most_weights == 0) {
      whole_strip<last>(strip);
    } else if constexpr (last > 1) {
      run<last - 1>(strip);
    }
  }
};

template <class T>
struct Lines {
  static void subtract(const T* to, const T* from, T* __restrict steps, int64_t count) {
    for (int64_t i = 0; i < count; ++i) {
      steps[i] = to[i] - from[i];
    }
  }
  static void add(const T* terms, T* __restrict sums, int64_t count) {
    for (int64_t i = 0; i < count; ++i) {
      sums[i] += terms[i];
    }
  }
  static void divide(T* sums, T divisor, int64_t count) {
    for (int64_t i = 0; i < count; ++i) {
      sums[i] /= divisor;
    }
  }
  static LineLoops<T> loops() { return {subtract, add, divide}; }
};

LineLoops<float> lines_f32() { return Lines<float>::loops(); }
LineLoops<double> lines_f64() { return Lines<double>::loops(); }

void strip_f32(const Strip<float>& strip) { StripLoops<float>::run(strip); }
void strip_f64(const Strip<double>& strip) { StripLoops<double>::run(strip); }
void strip_u64(const Strip<uint64_t>& strip) { StripLoops<uint64_t>::run(strip); }

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skr::cpu {

HWY_EXPORT(strip_f32);
HWY_EXPORT(strip_f64);
HWY_EXPORT(strip_u64);
HWY_EXPORT(lines_f32);
HWY_EXPORT(lines_f64);

template <>
LineLoops<float> line_loops() {
  return HWY_DYNAMIC_DISPATCH(lines_f32)();
}

template <>
LineLoops<double> line_loops() {
  return HWY_DYNAMIC_DISPATCH(lines_f64)();
}

void sum_products(const Strip<float>& strip) { HWY_DYNAMIC_DISPATCH(strip_f32)(strip); }
void sum_products(const Strip<double>& strip) { HWY_DYNAMIC_DISPATCH(strip_f64)(strip); }
void sum_products(const Strip<uint64_t>& strip) { HWY_DYNAMIC_DISPATCH(strip_u64)(strip); }

}  // namespace skr::cpu
#endif
