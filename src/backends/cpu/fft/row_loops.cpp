#include "backends/cpu/fft/row_loops.hpp"

#include <algorithm>

#include "backends/cpu/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/fft/row_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "backends/cpu/fft/lanes/butterflies.hpp"

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {

/// The last few elements of a range go through a whole vector's worth of zeros.
template <class T>
struct RowLoops {
  using Z = ComplexVector<T>;
  using D = typename Z::D;
  using Padded = std::array<T, Z::pitch>;
  static constexpr int64_t lanes = Z::lanes;

  static HWY_INLINE Z load(const T* from, int64_t count, int64_t first_lane = 0) {
    if (count == lanes) [[likely]] {
      return Z::load_interleaved(from);
    }
    Padded padded{};
    std::copy_n(from, 2 * count, padded.data() + 2 * first_lane);
    return Z::load_interleaved(padded.data());
  }

  static HWY_INLINE void store(Z z, T* to, int64_t count, int64_t first_lane = 0) {
    if (count == lanes) [[likely]] {
      return z.store_interleaved(to);
    }
    Padded padded;
    z.store_interleaved(padded.data());
    std::copy_n(padded.data() + 2 * first_lane, 2 * count, to);
  }

  static void untangle(const Untangling<T> work, int64_t begin, int64_t end) {
    const int bits = work.roots.fine_bits;
    const int64_t fine_count = int64_t{1} << bits;
    const std::complex<T>* coarse = work.roots.coarse.data();
    const T* fine = work.roots.fine.data();
    const auto scale = hn::Set(D(), work.scale);
    for (int64_t i = begin; i < end; i += lanes) {
      const int64_t count = std::min(lanes, end - i);
      const T* small = fine + (i & (fine_count - 1));
      const Z root =
          Z::broadcast(coarse[i >> bits])
              .times_one_plus({hn::LoadU(D(), small), hn::LoadU(D(), small + fine_count)});
      const int64_t low = 2 * (i + 1);
      const int64_t high = 2 * (work.half - i - count);
      const auto pair = untangled(load(work.input + low, count),
                                  load(work.input + high, count, lanes - count).reversed(),
                                  work.is_inverse ? root.conjugate() : root);
      store(pair[0].scaled(scale), work.output + low, count);
      store(pair[1].scaled(scale).reversed(), work.output + high, count, lanes - count);
    }
  }

  static void multiply(const RowProduct<T> work, int64_t begin, int64_t end) {
    const T* factors = reinterpret_cast<const T*>(work.factors);
    const auto scale = hn::Set(D(), work.scale);
    for (int64_t i = begin; i < end; i += lanes) {
      const int64_t count = std::min(lanes, end - i);
      const Z given = load(work.input + 2 * i, count);
      const Z product =
          ((work.swaps_input ? given.swapped() : given) * load(factors + 2 * i, count))
              .scaled(scale);
      store(work.swaps_output ? product.swapped() : product, work.output + 2 * i, count);
    }
  }
};

void untangle_f32(const Untangling<float>& work, int64_t begin, int64_t end) {
  RowLoops<float>::untangle(work, begin, end);
}

void untangle_f64(const Untangling<double>& work, int64_t begin, int64_t end) {
  RowLoops<double>::untangle(work, begin, end);
}

void multiply_f32(const RowProduct<float>& work, int64_t begin, int64_t end) {
  RowLoops<float>::multiply(work, begin, end);
}

void multiply_f64(const RowProduct<double>& work, int64_t begin, int64_t end) {
  RowLoops<double>::multiply(work, begin, end);
}

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skr::cpu {

HWY_EXPORT(untangle_f32);
HWY_EXPORT(untangle_f64);
HWY_EXPORT(multiply_f32);
HWY_EXPORT(multiply_f64);

void untangle_range(const Untangling<float>& work, int64_t begin, int64_t end) {
  HWY_DYNAMIC_DISPATCH(untangle_f32)(work, begin, end);
}

void untangle_range(const Untangling<double>& work, int64_t begin, int64_t end) {
  HWY_DYNAMIC_DISPATCH(untangle_f64)(work, begin, end);
}

void multiply_range(const RowProduct<float>& work, int64_t begin, int64_t end) {
  HWY_DYNAMIC_DISPATCH(multiply_f32)(work, begin, end);
}

void multiply_range(const RowProduct<double>& work, int64_t begin, int64_t end) {
  HWY_DYNAMIC_DISPATCH(multiply_f64)(work, begin, end);
}

}  // namespace skr::cpu
#endif
