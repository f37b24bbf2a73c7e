// Resampling's inner loops, compiled once for each SIMD target. None gathers: a point's taps, or
// its channels, lie side by side and are read as one short vector.
#include "backends/cpu/resample/resample_loops.hpp"

#include <cstring>

#include "backends/cpu/map/loops.hpp"
#include "backends/cpu/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/resample/resample_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {

constexpr int longest_boxed_row = 1 << warp_side_bits;

template <class W, int count>
struct ShortVector {
  typedef W Lanes __attribute__((vector_size(count * sizeof(W))));  // NOLINT(modernize-use-using)
  Lanes lanes;

  HWY_INLINE void load(const W* from) { std::memcpy(&lanes, from, sizeof lanes); }
  HWY_INLINE void store(W* to) const { std::memcpy(to, &lanes, sizeof lanes); }

  /// The sum of `taps` vectors, `step` apart, under weights that are `weight_step` apart.
  HWY_INLINE void weigh(const W* from, int64_t step, const W* weights, int64_t weight_step,
                        int64_t taps) {
    load(from);
    lanes *= weights[0];
    for (int64_t tap = 1; tap < taps; ++tap) {
      ShortVector next;
      next.load(from + tap * step);
      lanes += next.lanes * weights[tap * weight_step];
    }
  }
};

template <class W, int taps>
void interpolate_boxed(const BoxedRow<W>& given, const portable::SourceBox<taps>& source, W* out) {
  const BoxedRow<W> row = given;
  const portable::SourceBox<taps> box = source;
  int32_t corners[longest_boxed_row];
  W down[taps][longest_boxed_row];
  W across[taps][longest_boxed_row];
  for (int32_t i = 0; i < row.count; ++i) {
    const double index = row.first + i;
    W y = 0;
    W x = 0;
    corners[i] = box.split(0, row.start[0] + index * row.step[0], y) * row.pitch +
                 box.split(1, row.start[1] + index * row.step[1], x) * row.channels;
#pragma GCC unroll 4
    for (int tap = 0; tap < taps; ++tap) {
      down[tap][i] = portable::tap_weight<taps>(tap, y);
      across[tap][i] = portable::tap_weight<taps>(tap, x);
    }
  }
  if (row.channels > 1) {
    // The lanes beyond a pixel's channels land on the next pixel, which is stored later.
    for (int32_t i = 0; i < row.count; ++i, out += row.channels) {
      int32_t channel = 0;
      do {
        const W* corner = row.box + corners[i] + channel;
        ShortVector<W, channel_lanes> sum;
        sum.load(corner);
#pragma GCC unroll 4
        for (int tap = 0; tap < (taps == 1 ? 0 : taps); ++tap, corner += row.channels) {
          ShortVector<W, channel_lanes> column;
          column.weigh(corner, row.pitch, &down[0][i], longest_boxed_row, taps);
          column.lanes *= across[tap][i];
          sum.lanes = tap == 0 ? column.lanes : sum.lanes + column.lanes;
        }
        sum.store(out + channel);
        channel += channel_lanes;
      } while (channel < row.channels);
    }
  } else if constexpr (taps == 1) {
    for (int32_t i = 0; i < row.count; ++i) {
      out[i] = row.box[corners[i]];
    }
  } else {
    W columns[longest_boxed_row][taps];
#pragma GCC unroll 2
    for (int32_t i = 0; i < row.count; ++i) {
      ShortVector<W, taps> sums;
      sums.weigh(row.box + corners[i], row.pitch, &down[0][i], longest_boxed_row, taps);
      sums.store(columns[i]);
    }
    for (int32_t i = 0; i < row.count; ++i) {
      W sum = across[0][i] * columns[i][0];
      for (int tap = 1; tap < taps; ++tap) {
        sum += across[tap][i] * columns[i][tap];
      }
      out[i] = sum;
    }
  }
}

template <class W>
void weigh_whole_line(W* sums, const W* line, W weight, bool adds, int64_t count) {
  SKR_INDEPENDENT
  for (int64_t i = 0; i < count; ++i) {
    sums[i] = adds ? sums[i] + weight * line[i] : weight * line[i];
  }
}

/// `known` is the taps, or 0 for any number.
template <class W, int known>
void weigh_pixels_by(W* out, const W* line, const int64_t* firsts, const W* weights, int64_t given,
                     int64_t channels, int64_t count) {
  const int64_t taps = known == 0 ? given : known;
  if (channels == 1) {
    for (int64_t i = 0; i < count; ++i, weights += taps) {
      const W* from = line + firsts[i];
      W sum = known == 1 ? from[0] : weights[0] * from[0];
      for (int64_t tap = 1; tap < taps; ++tap) {
        sum += weights[tap] * from[tap];
      }
      out[i] = sum;
    }
    return;
  }
  for (int64_t i = 0; i < count; ++i, weights += taps, out += channels) {
    for (int64_t channel = 0; channel < channels; channel += channel_lanes) {
      ShortVector<W, channel_lanes> sum;
      if constexpr (known == 1) {
        sum.load(line + firsts[i] + channel);
      } else {
        sum.weigh(line + firsts[i] + channel, channels, weights, 1, taps);
      }
      sum.store(out + channel);
    }
  }
}

template <class W>
void weigh_any_pixels(W* out, const W* line, const int64_t* firsts, const W* weights, int64_t taps,
                      int64_t channels, int64_t count) {
  const auto loop = taps == 1   ? weigh_pixels_by<W, 1>
                    : taps == 2 ? weigh_pixels_by<W, 2>
                    : taps == 4 ? weigh_pixels_by<W, 4>
                                : weigh_pixels_by<W, 0>;
  loop(out, line, firsts, weights, taps, channels, count);
}

template <class Out, class W>
void settle_values(std::byte* out, const W* values, int64_t count) {
  auto* to = reinterpret_cast<Stored<Out>*>(out);
  SKR_INDEPENDENT
  for (int64_t i = 0; i < count; ++i) {
    to[i] = portable::settled<Out>(values[i]);
  }
}

template <class W>
ResampleLoops<W> resample_loops_in(DType output) {
#define SKR_ROW(enumerator, constant, native, ...) settle_values<native, W>,
  static constexpr decltype(ResampleLoops<W>::settle) settles[] = {SKR_REAL_DTYPES(SKR_ROW)};
#undef SKR_ROW
  return {{interpolate_boxed<W, 1>, interpolate_boxed<W, 2>, interpolate_boxed<W, 4>},
          weigh_whole_line<W>,
          weigh_any_pixels<W>,
          settles[static_cast<size_t>(output)]};
}

ResampleLoops<float> resample_loops_f32(DType output) { return resample_loops_in<float>(output); }
ResampleLoops<double> resample_loops_f64(DType output) { return resample_loops_in<double>(output); }

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skr::cpu {

HWY_EXPORT(resample_loops_f32);
HWY_EXPORT(resample_loops_f64);

ResampleLoops<float> resample_loops(float /*working*/, DType output) {
  return HWY_DYNAMIC_DISPATCH(resample_loops_f32)(output);
}

ResampleLoops<double> resample_loops(double /*working*/, DType output) {
  return HWY_DYNAMIC_DISPATCH(resample_loops_f64)(output);
}

}  // namespace skr::cpu
#endif
