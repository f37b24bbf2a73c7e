// Transforms rows a vector's width at a time: each goes into a lane, where it needs no shuffles and
// shares its twiddles with the others, and comes out again.
#include <memory>

#include "backends/cpu/fft/lanes/short_fft.hpp"
#include "backends/cpu/simd_targets.hpp"
#include "base/arithmetic.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/fft/lanes/sweep.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "backends/cpu/fft/lanes/butterflies.hpp"
#include "backends/cpu/fft/lanes/panel.hpp"

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {

template <class T>
class LaneLoops {
  using Z = ComplexVector<T>;
  using D = typename Z::D;
  using Side = typename Panel<T>::Side;
  static constexpr int64_t lanes = Z::lanes;
  static constexpr int64_t pitch = Z::pitch;

 public:
  static void run(const LaneSweep<T>& sweep, int64_t begin, int64_t end) {
    const ShortFft<T>& fft = sweep.fft;
    const bool from_real = fft.form == RowForm::RealToHalf;
    const bool to_real = fft.form == RowForm::HalfToReal;
    const Side input{std::ssize(fft.slots), from_real ? 1 : 2, sweep.swaps_input ? lanes : 0};
    const Side output{to_real     ? fft.length
                      : from_real ? fft.length / 2 * 2 + 2
                                  : 2 * fft.length,
                      to_real ? 1 : 2, sweep.swaps_output || to_real ? lanes : 0};
    const int64_t spacing = to_real && !fft.is_halved() ? pitch : lanes;
    const T scale = from_real && fft.is_halved() ? sweep.scale / 2 : sweep.scale;

    // An odd size has room for the highest frequency, and puts the groups in different cache sets.
    const int64_t group_size = (fft.inner + 1 + fft.inner % 2) * pitch;
    const int64_t groups = std::min(groups_in_panel(sweep), divide_up(end - begin, lanes));
    const int64_t size = groups * group_size + (fft.chirp.empty() ? 0 : 2 * fft.staged * pitch);
    alignas(64) std::array<T, 24576 / sizeof(T)> near;
    std::unique_ptr<T[]> far;
    T* memory = near.data();
    if (size > std::ssize(near)) {
      far = std::make_unique_for_overwrite<T[]>(static_cast<size_t>(size) + 64 / sizeof(T));
      memory = far.get() + -address_of(far.get()) % 64 / sizeof(T);
    }
    const Panel<T> panel{memory, group_size};

    for (int64_t first = begin; first < end; first += groups * lanes) {
      const int64_t rows = std::min(groups * lanes, end - first);
      panel.load(sweep.input.from_row(first), rows, input, fft.slots.data());
      for (int64_t row = 0; row < rows; row += lanes) {
        T* data = panel.group(row);
        if (to_real) {
          fft.is_halved() ? tangle(fft, data) : mirror(fft, data);
        } else if (from_real && !fft.is_halved()) {
          widen(fft, data);
        }
        Lookahead ahead = lookahead(sweep, first + row, data);
        fft.chirp.empty() ? Butterflies<T>::run(data, fft.stages.data(), fft.stages.size(), ahead)
                          : convolve(fft, data, memory + groups * group_size, ahead);
        if (from_real) {
          fft.is_halved() ? untangle(fft, data) : hn::Store(hn::Zero(D()), D(), data + lanes);
        }
        if (sweep.twiddles != nullptr && sweep.column) {
          twist<true>(*sweep.twiddles, data, output.numbers / 2, *sweep.column);
        } else if (sweep.twiddles != nullptr) {
          twist<false>(*sweep.twiddles, data, output.numbers / 2, first + row);
        }
      }
      panel.store(sweep.output.from_row(first), rows, output, spacing, scale);
    }
  }

 private:
  static int64_t groups_in_panel(const LaneSweep<T>& sweep) {
    constexpr int64_t element_bytes = pitch * sizeof(T);
    const int64_t n = sweep.fft.inner;
    const int64_t step = std::max(std::abs(sweep.input.step), sweep.output.step);
    if (step * n * static_cast<int64_t>(sizeof(T)) > (1 << 17)) {
      // Columns that leave the cache: each visit should bring 256 bytes or more.
      return std::clamp<int64_t>((1 << 18) / (n * element_bytes), 256 / element_bytes,
                                 1024 / element_bytes);
    }
    // Other columns fill the first-level cache. Rows go a few at a time, so that the processor's
    // own fetching keeps ahead of them.
    return std::max<int64_t>(1, (step > 2 ? 16384 : 1024) / (n * element_bytes));
  }

  static Lookahead lookahead(const LaneSweep<T>& sweep, int64_t row, const T* in_cache) {
    const auto [input, output] = sweep.upcoming;
    if (input.data == nullptr) {
      return {address_of(in_cache)};
    }
    const uintptr_t first = address_of(input.from_row(row).data);
    return {first, address_of(output.from_row(row).data) - first, 64};
  }

  /// Bluestein's method. A second forward transform is the inverse, read backwards.
  static void convolve(const ShortFft<T>& fft, T* data, T* spare, Lookahead& ahead) {
    const int64_t n = fft.inner;
    const int64_t m = fft.staged;
    const int64_t* places = fft.places.data();
    const std::complex<T>* chirp = fft.chirp.data();
    const std::complex<T>* spectrum = fft.spectrum.data();
    T* product = spare + m * pitch;
    for (int64_t j = 0; j < n; ++j) {
      (Z::load(data + j * pitch) * Z::broadcast(chirp[j])).store(spare + places[j]);
    }
    for (int64_t j = n; j < m; ++j) {
      Z::broadcast({}).store(spare + places[j]);
    }
    Butterflies<T>::run(spare, fft.stages.data(), fft.stages.size(), ahead);
    for (int64_t k = 0; k < m; ++k) {
      (Z::load(spare + k * pitch) * Z::broadcast(spectrum[k])).store(product + places[k]);
    }
    Butterflies<T>::run(product, fft.stages.data(), fft.stages.size(), ahead);
    Z::load(product).store(data);
    for (int64_t k = 1; k < n; ++k) {
      (Z::load(product + (m - k) * pitch) * Z::broadcast(chirp[k])).store(data + k * pitch);
    }
  }

  /// The lanes are the columns from `column` on, unless they are `alike`.
  template <bool alike>
  static void twist(const FoldTwiddles<T>& twiddles, T* data, int64_t n, int64_t column) {
    const T* vectors = twiddles.vectors.data() + column % lanes;
    column -= column % lanes;
    const auto listed = [&](int64_t k) {
      const T* at = vectors + k * pitch;
      return alike ? Z::broadcast({at[0], at[lanes]})
                   : Z{hn::LoadU(D(), at), hn::LoadU(D(), at + lanes)};
    };
    if (twiddles.coarse.empty()) {
      vectors += 2 * column * n;
      for (int64_t k = 0; k < n; ++k, data += pitch) {
        (Z::load(data) * listed(k)).store(data);
      }
      return;
    }
    const std::complex<T>* coarse = twiddles.coarse.data();
    const std::complex<T>* fine = twiddles.fine.data();
    const int bits = twiddles.fine_bits;
    for (int64_t k = 0, power = 0; k < n; ++k, power += column, data += pitch) {
      const Z first = Z::broadcast(coarse[power >> bits])
                          .times_one_plus(Z::broadcast(fine[power & ((int64_t{1} << bits) - 1)]));
      (Z::load(data) * first.times_one_plus(listed(k))).store(data);
    }
  }

  /// From the transform of a real row's pairs to twice its own.
  static void untangle(const ShortFft<T>& fft, T* data) {
    const int64_t half = fft.inner;
    const std::complex<T>* roots = fft.quarter.data();
    const Z first = Z::load(data) + Z::load(data);
    Z{hn::Add(first.re, first.im), hn::Zero(D())}.store(data);
    Z{hn::Sub(first.re, first.im), hn::Zero(D())}.store(data + half * pitch);
    for (int64_t k = 1; k <= half / 2; ++k) {
      T* low = data + k * pitch;
      T* high = data + (half - k) * pitch;
      const auto pair = untangled(Z::load(low), Z::load(high), Z::broadcast(roots[k]));
      pair[0].store(low);
      pair[1].store(high);
    }
  }

  /// The other way, leaving the parts swapped.
  static void tangle(const ShortFft<T>& fft, T* data) {
    const int64_t half = fft.inner;
    const int64_t* slots = fft.slots.data();
    const std::complex<T>* roots = fft.quarter.data();
    const auto lowest = hn::Load(D(), data);
    const auto highest = hn::Load(D(), data + half * pitch);
    Z{hn::Sub(lowest, highest), hn::Add(lowest, highest)}.store(data);
    for (int64_t k = 1; k <= half / 2; ++k) {
      T* low = data + slots[2 * k];
      T* high = data + slots[2 * (half - k)];
      const auto pair = untangled(Z::load(low), Z::load(high), Z::broadcast(std::conj(roots[k])));
      pair[0].swapped().store(low);
      pair[1].swapped().store(high);
    }
  }

  /// Gives a real row of odd length its imaginary parts.
  static void widen(const ShortFft<T>& fft, T* data) {
    for (const T* end = data + fft.length * pitch; data != end; data += pitch) {
      hn::Store(hn::Zero(D()), D(), data + lanes);
    }
  }

  /// Gives such a row's spectrum its negative frequencies, leaving the parts swapped.
  static void mirror(const ShortFft<T>& fft, T* data) {
    const int64_t n = fft.length;
    const int64_t* places = fft.chirp.empty() ? fft.places.data() : nullptr;
    const auto at = [&](int64_t k) { return data + (places != nullptr ? places[k] : k * pitch); };
    Z{hn::Zero(D()), hn::Load(D(), data)}.store(data);
    for (int64_t k = 1; k <= n / 2; ++k) {
      const Z z = Z::load(at(k));
      z.swapped().store(at(k));
      z.conjugate().swapped().store(at(n - k));
    }
  }
};

void sweep_lanes_f32(const LaneSweep<float>& sweep, int64_t begin, int64_t end) {
  LaneLoops<float>::run(sweep, begin, end);
}

void sweep_lanes_f64(const LaneSweep<double>& sweep, int64_t begin, int64_t end) {
  LaneLoops<double>::run(sweep, begin, end);
}

int64_t lanes_for(size_t bytes) {
  return bytes == sizeof(float) ? ComplexVector<float>::lanes : ComplexVector<double>::lanes;
}

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skr::cpu {

HWY_EXPORT(sweep_lanes_f32);
HWY_EXPORT(sweep_lanes_f64);
HWY_EXPORT(lanes_for);

void sweep_lanes(const LaneSweep<float>& sweep, int64_t begin, int64_t end) {
  HWY_DYNAMIC_DISPATCH(sweep_lanes_f32)(sweep, begin, end);
}

void sweep_lanes(const LaneSweep<double>& sweep, int64_t begin, int64_t end) {
  HWY_DYNAMIC_DISPATCH(sweep_lanes_f64)(sweep, begin, end);
}

int64_t fft_lanes(size_t part_bytes) { return HWY_DYNAMIC_DISPATCH(lanes_for)(part_bytes); }

}  // namespace skr::cpu
#endif
