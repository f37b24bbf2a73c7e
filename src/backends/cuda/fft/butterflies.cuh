// Short complex DFTs that a thread does in its registers. None is scaled.
#pragma once

#include "plan/portable/complex.hpp"

namespace skr::portable {

template <class T>
inline Complex<T> fused_product(Complex<T> a, Complex<T> b) {
  return {fma(a.re, b.re, -a.im * b.im), fma(a.re, b.im, a.im * b.re)};
}

template <class T>
inline auto as_vector(const Complex<T>* number) {
  return reinterpret_cast<const Choose<sizeof(T) == 4, float2, double2>*>(number);
}

// cos(2 pi n / 128)
__device__ constexpr f64 quarter_wave[33] = {1.0,
                                             0.9987954562051724,
                                             0.9951847266721969,
                                             0.989176509964781,
                                             0.9807852804032304,
                                             0.970031253194544,
                                             0.9569403357322088,
                                             0.9415440651830208,
                                             0.9238795325112867,
                                             0.9039892931234433,
                                             0.881921264348355,
                                             0.8577286100002721,
                                             0.8314696123025452,
                                             0.8032075314806449,
                                             0.773010453362737,
                                             0.7409511253549591,
                                             0.7071067811865476,
                                             0.6715589548470183,
                                             0.6343932841636455,
                                             0.5956993044924334,
                                             0.5555702330196022,
                                             0.5141027441932217,
                                             0.47139673682599764,
                                             0.4275550934302821,
                                             0.3826834323650898,
                                             0.33688985339222005,
                                             0.29028467725446233,
                                             0.24298017990326387,
                                             0.19509032201612825,
                                             0.14673047445536175,
                                             0.0980171403295606,
                                             0.049067674327418015,
                                             0.0};

/// exp(2 pi i n / 128), for n from 0 to 64.
template <class T>
inline Complex<T> root(int n) {
  return n <= 32 ? Complex<T>{T(quarter_wave[n]), T(quarter_wave[32 - n])}
                 : Complex<T>{T(-quarter_wave[64 - n]), T(quarter_wave[n - 32])};
}

/// v[m] becomes the sum of v[n] exp(sign 2 pi i n m / size). All its indices unroll to constants.
template <int sign, int size, class T>
inline void small_fft(Complex<T> (&v)[size]) {
  if constexpr (size > 1) {
    Complex<T> even[size / 2];
    Complex<T> odd[size / 2];
#pragma unroll
    for (int i = 0; i < size / 2; ++i) {
      even[i] = v[2 * i];
      odd[i] = v[2 * i + 1];
    }
    small_fft<sign>(even);
    small_fft<sign>(odd);
#pragma unroll
    for (int i = 0; i < size / 2; ++i) {
      const Complex<T> a = even[i];
      Complex<T> b = odd[i];
      if (i == 0 || 4 * i == size) {
        b = i == 0 ? b : sign > 0 ? Complex<T>{-b.im, b.re} : Complex<T>{b.im, -b.re};
        v[i] = {a.re + b.re, a.im + b.im};
        v[i + size / 2] = {a.re - b.re, a.im - b.im};
      } else {
        const Complex<T> w = sign > 0 ? root<T>(i * 128 / size) : conj(root<T>(i * 128 / size));
        v[i] = {fma(w.re, b.re, fma(-w.im, b.im, a.re)), fma(w.re, b.im, fma(w.im, b.re, a.im))};
        v[i + size / 2] = {fma(T(2), a.re, -v[i].re), fma(T(2), a.im, -v[i].im)};
      }
    }
  }
}

/// exp(2 pi i n / size), for n from 1 to half of each of the sizes 3, 5, 7 and 9.
__device__ constexpr f64 odd_roots[10][2] = {{-0.5, 0.8660254037844386},
                                             {0.30901699437494745, 0.9510565162951535},
                                             {-0.8090169943749475, 0.5877852522924731},
                                             {0.6234898018587335, 0.7818314824680298},
                                             {-0.2225209339563144, 0.9749279121818236},
                                             {-0.9009688679024191, 0.4338837391175581},
                                             {0.766044443118978, 0.6427876096865394},
                                             {0.17364817766693036, 0.984807753012208},
                                             {-0.5, 0.8660254037844386},
                                             {-0.9396926207859084, 0.3420201433256687}};

/// By direct sums, which share their work between each frequency and its mirror.
template <int size, class T>
inline void odd_dft(Complex<T> (&v)[size]) {
  constexpr int half = size / 2;
  const Complex<T> first = v[0];
  Complex<T> sums[half];
  Complex<T> differences[half];
#pragma unroll
  for (int n = 1; n <= half; ++n) {
    sums[n - 1] = v[n] + v[size - n];
    differences[n - 1] = v[n] - v[size - n];
    v[0] = v[0] + sums[n - 1];
  }
#pragma unroll
  for (int m = 1; m <= half; ++m) {
    Complex<T> even = first;
    Complex<T> odd;
#pragma unroll
    for (int n = 1; n <= half; ++n) {
      const int turn = n * m % size;
      const int row = half * (half - 1) / 2 + (turn > half ? size - turn : turn) - 1;
      const T cosine = turn == 0 ? T(1) : T(odd_roots[row][0]);
      const T sine = turn == 0 ? T(0) : T(turn > half ? -odd_roots[row][1] : odd_roots[row][1]);
      const Complex<T> sum = sums[n - 1];
      const Complex<T> gap = differences[n - 1];
      even = {fma(cosine, sum.re, even.re), fma(cosine, sum.im, even.im)};
      odd = n == 1 ? gap * sine : Complex<T>{fma(sine, gap.re, odd.re), fma(sine, gap.im, odd.im)};
    }
    v[m] = {even.re + odd.im, even.im - odd.re};
    v[size - m] = {even.re - odd.im, even.im + odd.re};
  }
}

/// As small_fft<-1>, for any product of coprime factors that it or odd_dft takes. Those need no
/// twiddles between them (Good and Thomas).
template <int size, class T>
inline void forward_dft(Complex<T> (&v)[size]) {
  if constexpr ((size & (size - 1)) == 0) {
    small_fft<-1>(v);
  } else if constexpr (size % 2 == 1 && size <= 9) {
    odd_dft(v);
  } else {
    constexpr int rows = size % 2 == 0 ? size & -size : 3;
    constexpr int columns = size / rows;
    Complex<T> grid[rows][columns];
#pragma unroll
    for (int n = 0; n < size; ++n) {
      grid[n / columns][n % columns] = v[(n / columns * columns + n % columns * rows) % size];
    }
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      forward_dft(grid[row]);
    }
    Complex<T> turned[columns][rows];
#pragma unroll
    for (int n = 0; n < size; ++n) {
      turned[n % columns][n / columns] = grid[n / columns][n % columns];
    }
#pragma unroll
    for (int column = 0; column < columns; ++column) {
      forward_dft(turned[column]);
    }
#pragma unroll
    for (int m = 0; m < size; ++m) {
      v[m] = turned[m % columns][m % rows];
    }
  }
}

}  // namespace skr::portable
