// A complex number in each lane of a pair of vectors, for the FFTs of rows and of tiles. Highway
// includes this once for each target.
#if defined(SKERRY_COMPLEX_VECTOR) == defined(HWY_TARGET_TOGGLE)
#ifdef SKERRY_COMPLEX_VECTOR
#undef SKERRY_COMPLEX_VECTOR
#else
#define SKERRY_COMPLEX_VECTOR
#endif

#include <hwy/highway.h>

#include <array>
#include <complex>

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// In memory it is a vector of real parts followed by one of imaginary parts.
template <class T>
struct ComplexVector {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  using Z = ComplexVector;
  static constexpr auto lanes = static_cast<int64_t>(hn::MaxLanes(D()));
  static constexpr int64_t pitch = 2 * lanes;

  static HWY_INLINE Z load(const T* at) { return {hn::Load(D(), at), hn::Load(D(), at + lanes)}; }
  static HWY_INLINE Z broadcast(const std::complex<T>& z) {
    return {hn::Set(D(), z.real()), hn::Set(D(), z.imag())};
  }
  HWY_INLINE void store(T* at) const {
    hn::Store(re, D(), at);
    hn::Store(im, D(), at + lanes);
  }

  /// These are for neighbouring elements of an array, aligned or not.
  static HWY_INLINE Z load_interleaved(const T* at) {
    Z z;
    hn::LoadInterleaved2(D(), at, z.re, z.im);
    return z;
  }
  HWY_INLINE void store_interleaved(T* at) const { hn::StoreInterleaved2(re, im, D(), at); }

  HWY_INLINE Z operator+(Z b) const { return {hn::Add(re, b.re), hn::Add(im, b.im)}; }
  HWY_INLINE Z operator-(Z b) const { return {hn::Sub(re, b.re), hn::Sub(im, b.im)}; }
  HWY_INLINE Z plus_i_times(Z b) const { return {hn::Sub(re, b.im), hn::Add(im, b.re)}; }
  HWY_INLINE Z minus_i_times(Z b) const { return {hn::Add(re, b.im), hn::Sub(im, b.re)}; }
  HWY_INLINE Z plus_scaled(Z b, V by) const {
    return {hn::MulAdd(b.re, by, re), hn::MulAdd(b.im, by, im)};
  }
  HWY_INLINE Z scaled(V by) const { return {hn::Mul(re, by), hn::Mul(im, by)}; }
  HWY_INLINE Z operator*(Z b) const {
    return {hn::NegMulAdd(im, b.im, hn::Mul(re, b.re)), hn::MulAdd(re, b.im, hn::Mul(im, b.re))};
  }
  HWY_INLINE Z times_conjugate(Z b) const {
    return {hn::MulAdd(im, b.im, hn::Mul(re, b.re)), hn::NegMulAdd(re, b.im, hn::Mul(im, b.re))};
  }
  /// With a small `b`, this is good to little more than one rounding.
  HWY_INLINE Z times_one_plus(Z b) const { return *this + *this * b; }
  HWY_INLINE Z conjugate() const { return {re, hn::Neg(im)}; }
  HWY_INLINE Z swapped() const { return {im, re}; }
  HWY_INLINE Z reversed() const { return {hn::Reverse(D(), re), hn::Reverse(D(), im)}; }

  V re;
  V im;
};

/// As many vectors as each has lanes.
template <class T>
using Square = std::array<typename ComplexVector<T>::V, ComplexVector<T>::lanes>;

template <class T>
HWY_INLINE Square<T> transposed(Square<T> rows) {
  [[maybe_unused]] constexpr hn::ScalableTag<T> d;
  [[maybe_unused]] constexpr int half = ComplexVector<T>::lanes / 2;
#if HWY_TARGET == HWY_AVX2
  // Few of its shuffles cross the halves of a vector, so that is done once, at the end.
#pragma GCC unroll 2
  for (int round = 1; round < half; round *= 2) {
    const Square<T> old = rows;
#pragma GCC unroll 4
    for (int pair = 0; pair < half; ++pair) {
      const int first = pair + pair / (half / 2) * (half / 2);
      rows[2 * pair] = hn::InterleaveLower(d, old[first], old[first + half / 2]);
      rows[2 * pair + 1] = hn::InterleaveUpper(d, old[first], old[first + half / 2]);
    }
  }
  const Square<T> old = rows;
#pragma GCC unroll 4
  for (int i = 0; i < half; ++i) {
    rows[i] = hn::ConcatLowerLower(d, old[half + i], old[i]);
    rows[half + i] = hn::ConcatUpperUpper(d, old[half + i], old[i]);
  }
#elif HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 4
  for (int round = 1; round <= half; round *= 2) {
    const Square<T> old = rows;
#pragma GCC unroll 8
    for (int i = 0; i < half; ++i) {
      rows[i] = hn::ConcatEven(d, old[2 * i + 1], old[2 * i]);
      rows[half + i] = hn::ConcatOdd(d, old[2 * i + 1], old[2 * i]);
    }
  }
#endif
  return rows;
}

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
