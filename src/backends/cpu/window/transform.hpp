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

#include "backends/cpu/window/twiddles.hpp"

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// An element is a vector of real parts followed by one of imaginary parts.
template <class T>
class Transform {
  using D = hn::ScalableTag<T>;

 public:
  static constexpr auto lanes = static_cast<int64_t>(hn::MaxLanes(D()));
  static constexpr int64_t pitch = 2 * lanes;

  static void forward(T* data, int64_t n) {
    const Twiddle<T>* level = twiddles<T>();
    int64_t blocks = 1;
    for (; n >= 4; n /= 4, level += blocks, blocks *= 4) {
      radix_4<split>(data, level, blocks, n / 4 * pitch);
    }
    for (int64_t block = 0; n == 2 && block < blocks; ++block, data += 2 * pitch) {
      const Complex a = load(data);
      const Complex b = times(load(data + pitch), broadcast(level[block][1]));
      store(add(a, b), data);
      store(subtract(a, b), data + pitch);
    }
  }

  /// Undoes `forward`, but for a factor of n.
  static void backward(T* data, int64_t n) {
    const int bits = std::countr_zero(static_cast<uint64_t>(n));
    int64_t blocks = n >> (bits % 2);
    const Twiddle<T>* level = twiddles<T>() + (blocks - 1) / 3;
    for (int64_t block = 0; blocks < n && block < blocks; ++block) {
      T* pair = data + block * 2 * pitch;
      const Complex a = load(pair);
      const Complex b = load(pair + pitch);
      store(add(a, b), pair);
      store(times_conjugate(subtract(a, b), broadcast(level[block][1])), pair + pitch);
    }
    for (int64_t quarter = (1 + bits % 2) * pitch; blocks > 1; quarter *= 4) {
      blocks /= 4;
      level -= blocks;
      radix_4<join>(data, level, blocks, quarter);
    }
  }

  static void multiply_by_conjugates(T* data, const T* factors, int64_t n) {
    for (int64_t i = 0; i < n * pitch; i += pitch) {
      store(times_conjugate(load(data + i), load(factors + i)), data + i);
    }
  }

 private:
  struct Complex {
    hn::Vec<D> re;
    hn::Vec<D> im;
  };
  using Powers = std::array<Complex, 3>;

  static HWY_INLINE Complex load(const T* at) {
    return {hn::Load(D(), at), hn::Load(D(), at + lanes)};
  }
  static HWY_INLINE void store(Complex z, T* at) {
    hn::Store(z.re, D(), at);
    hn::Store(z.im, D(), at + lanes);
  }
  static HWY_INLINE Complex broadcast(const std::complex<T>& z) {
    return {hn::Set(D(), z.real()), hn::Set(D(), z.imag())};
  }
  static HWY_INLINE Complex add(Complex a, Complex b) {
    return {hn::Add(a.re, b.re), hn::Add(a.im, b.im)};
  }
  static HWY_INLINE Complex subtract(Complex a, Complex b) {
    return {hn::Sub(a.re, b.re), hn::Sub(a.im, b.im)};
  }
  static HWY_INLINE Complex add_i_times(Complex a, Complex b) {
    return {hn::Sub(a.re, b.im), hn::Add(a.im, b.re)};
  }
  static HWY_INLINE Complex subtract_i_times(Complex a, Complex b) {
    return {hn::Add(a.re, b.im), hn::Sub(a.im, b.re)};
  }
  static HWY_INLINE Complex times(Complex a, Complex b) {
    return {hn::NegMulAdd(a.im, b.im, hn::Mul(a.re, b.re)),
            hn::MulAdd(a.re, b.im, hn::Mul(a.im, b.re))};
  }
  static HWY_INLINE Complex times_conjugate(Complex a, Complex b) {
    return {hn::MulAdd(a.im, b.im, hn::Mul(a.re, b.re)),
            hn::NegMulAdd(a.re, b.im, hn::Mul(a.im, b.re))};
  }

  static HWY_INLINE void split(T* at, int64_t quarter, const Powers& root) {
    const Complex a = load(at);
    const Complex c = times(load(at + 2 * quarter), root[1]);
    const Complex even_sum = add(a, c);
    const Complex even_difference = subtract(a, c);
    const Complex b = times(load(at + quarter), root[0]);
    const Complex d = times(load(at + 3 * quarter), root[2]);
    const Complex odd_sum = add(b, d);
    const Complex odd_difference = subtract(b, d);
    store(add(even_sum, odd_sum), at);
    store(add_i_times(even_difference, odd_difference), at + quarter);
    store(subtract(even_sum, odd_sum), at + 2 * quarter);
    store(subtract_i_times(even_difference, odd_difference), at + 3 * quarter);
  }

  static HWY_INLINE void join(T* at, int64_t quarter, const Powers& root) {
    const Complex a = load(at);
    const Complex c = load(at + 2 * quarter);
    const Complex even_sum = add(a, c);
    const Complex even_difference = subtract(a, c);
    const Complex b = load(at + quarter);
    const Complex d = load(at + 3 * quarter);
    const Complex odd_sum = add(b, d);
    const Complex odd_difference = subtract(b, d);
    store(add(even_sum, odd_sum), at);
    store(times_conjugate(subtract(even_sum, odd_sum), root[1]), at + 2 * quarter);
    store(times_conjugate(subtract_i_times(even_difference, odd_difference), root[0]),
          at + quarter);
    store(times_conjugate(add_i_times(even_difference, odd_difference), root[2]), at + 3 * quarter);
  }

  template <auto butterfly>
  static HWY_INLINE void radix_4(T* data, const Twiddle<T>* level, int64_t blocks,
                                 int64_t quarter) {
    for (const Twiddle<T>* last = level + blocks; level != last; ++level, data += 3 * quarter) {
      const Powers root{broadcast((*level)[0]), broadcast((*level)[1]), broadcast((*level)[2])};
      for (const T* end = data + quarter; data != end; data += pitch) {
        butterfly(data, quarter, root);
      }
    }
  }
};

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
