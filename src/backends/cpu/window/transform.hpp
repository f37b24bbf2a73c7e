// A complex FFT in each lane of a vector. Highway includes this once for each target.
//
// It evaluates a polynomial at the n roots of t^n - i. A pass splits each remainder modulo t^m - c
// into four, modulo t^(m/4) - r for the fourth roots r of c, so a whole block shares its twiddles,
// and one tree of them serves every n. The values come out scrambled, and `backward` takes them so.
#if defined(SKERRY_CORRELATE_TRANSFORM) == defined(HWY_TARGET_TOGGLE)
#ifdef SKERRY_CORRELATE_TRANSFORM
#undef SKERRY_CORRELATE_TRANSFORM
#else
#define SKERRY_CORRELATE_TRANSFORM
#endif

#include <hwy/highway.h>

#include <bit>

#include "backends/cpu/fft/lanes/complex_vector.hpp"
#include "backends/cpu/window/twiddles.hpp"

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {

/// An element is a ComplexVector.
template <class T>
class Transform {
  using Z = ComplexVector<T>;

 public:
  static constexpr auto lanes = Z::lanes;
  static constexpr int64_t pitch = Z::pitch;

  static void forward(T* data, int64_t n) {
    const Twiddle<T>* level = twiddles<T>();
    int64_t blocks = 1;
    for (; n >= 4; n /= 4, level += blocks, blocks *= 4) {
      radix_4<split>(data, level, blocks, n / 4 * pitch);
    }
    for (int64_t block = 0; n == 2 && block < blocks; ++block, data += 2 * pitch) {
      const Z a = Z::load(data);
      const Z b = Z::load(data + pitch) * Z::broadcast(level[block][1]);
      (a + b).store(data);
      (a - b).store(data + pitch);
    }
  }

  /// Undoes `forward`, but for a factor of n.
  static void backward(T* data, int64_t n) {
    const int bits = std::countr_zero(static_cast<uint64_t>(n));
    int64_t blocks = n >> (bits % 2);
    const Twiddle<T>* level = twiddles<T>() + (blocks - 1) / 3;
    for (int64_t block = 0; blocks < n && block < blocks; ++block) {
      T* pair = data + block * 2 * pitch;
      const Z a = Z::load(pair);
      const Z b = Z::load(pair + pitch);
      (a + b).store(pair);
      (a - b).times_conjugate(Z::broadcast(level[block][1])).store(pair + pitch);
    }
    for (int64_t quarter = (1 + bits % 2) * pitch; blocks > 1; quarter *= 4) {
      blocks /= 4;
      level -= blocks;
      radix_4<join>(data, level, blocks, quarter);
    }
  }

  static void multiply_by_conjugates(T* data, const T* factors, int64_t n) {
    for (int64_t i = 0; i < n * pitch; i += pitch) {
      Z::load(data + i).times_conjugate(Z::load(factors + i)).store(data + i);
    }
  }

 private:
  using Powers = std::array<Z, 3>;

  static HWY_INLINE void split(T* at, int64_t quarter, const Powers& root) {
    const Z a = Z::load(at);
    const Z c = Z::load(at + 2 * quarter) * root[1];
    const Z even_sum = a + c;
    const Z even_difference = a - c;
    const Z b = Z::load(at + quarter) * root[0];
    const Z d = Z::load(at + 3 * quarter) * root[2];
    const Z odd_sum = b + d;
    const Z odd_difference = b - d;
    (even_sum + odd_sum).store(at);
    even_difference.plus_i_times(odd_difference).store(at + quarter);
    (even_sum - odd_sum).store(at + 2 * quarter);
    even_difference.minus_i_times(odd_difference).store(at + 3 * quarter);
  }

  static HWY_INLINE void join(T* at, int64_t quarter, const Powers& root) {
    const Z a = Z::load(at);
    const Z c = Z::load(at + 2 * quarter);
    const Z even_sum = a + c;
    const Z even_difference = a - c;
    const Z b = Z::load(at + quarter);
    const Z d = Z::load(at + 3 * quarter);
    const Z odd_sum = b + d;
    const Z odd_difference = b - d;
    (even_sum + odd_sum).store(at);
    (even_sum - odd_sum).times_conjugate(root[1]).store(at + 2 * quarter);
    even_difference.minus_i_times(odd_difference).times_conjugate(root[0]).store(at + quarter);
    even_difference.plus_i_times(odd_difference).times_conjugate(root[2]).store(at + 3 * quarter);
  }

  template <auto butterfly>
  static HWY_INLINE void radix_4(T* data, const Twiddle<T>* level, int64_t blocks,
                                 int64_t quarter) {
    for (const Twiddle<T>* last = level + blocks; level != last; ++level, data += 3 * quarter) {
      const Powers root{Z::broadcast((*level)[0]), Z::broadcast((*level)[1]),
                        Z::broadcast((*level)[2])};
      for (const T* end = data + quarter; data != end; data += pitch) {
        butterfly(data, quarter, root);
      }
    }
  }
};

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
