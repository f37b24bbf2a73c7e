// All the arithmetic of a line's transform. line_whole.cuh and line_step.cuh only move the numbers,
// so they give the same bits.
//
// The stages are Stockham's, which leave the frequencies in order. With `count` butterflies of a
// radix, number j takes the points j + r * count, and gives first_output(j) + r * done. An inverse
// is the same transform with the two parts of each number swapped before and after.
#pragma once

#include "backends/cuda/fft/butterflies.cuh"
#include "backends/cuda/fft/line_arguments.cuh"

namespace skr::portable {

inline u32 first_output(u32 j, u32 radix, u32 done) { return j / done * (done * radix) + j % done; }

template <class T>
inline Complex<T> twiddle_at(const Complex<T>* twiddle) {
  const auto pair = __ldg(as_vector(twiddle));
  return {pair.x, pair.y};
}

template <int radix, class T>
inline void stage_butterfly(Complex<T> (&v)[radix], const Complex<T>* twiddles, int j, int done) {
  if (done > 1) {
    twiddles += u32(j) % done;
#pragma unroll
    for (int r = 1; r < radix; ++r) {
      v[r] = fused_product(v[r], twiddle_at(twiddles + r * done));
    }
  }
  forward_dft(v);
}

template <class T>
inline Complex<T> swapped_if(bool swaps, Complex<T> z) {
  return swaps ? Complex<T>{z.im, z.re} : z;
}

/// Point j. `input(i)` is a complex element, a real one with 0, or two packed ones.
template <class T, class Input>
inline Complex<T> enter(const LineJob<T>& job, Packing packing, int points, int j,
                        const Input& input) {
  if (packing == Packing::packed_inverse) {
    Complex<T> own = input(j);
    Complex<T> mirror = conj(input(points - j));
    own.im = j == 0 ? T(0) : own.im;
    mirror.im = j == 0 ? T(0) : mirror.im;
    const Complex<T> even = own + mirror;
    const Complex<T> odd = fused_product(own - mirror, conj(twiddle_at(job.twiddles + points + j)));
    return {even.im + odd.re, even.re - odd.im};
  }
  if (packing == Packing::odd_inverse) {
    const bool is_mirrored = 2 * j > points;
    const Complex<T> z = input(is_mirrored ? points - j : j);
    return {j == 0 ? T(0) : is_mirrored ? -z.im : z.im, z.re};
  }
  return swapped_if(packing == Packing::complex && job.is_inverse != 0, input(j));
}

/// The output that a point is, unless the packing is packed_forward.
template <class T>
inline Complex<T> leave(const LineJob<T>& job, Packing packing, Complex<T> z) {
  const bool swaps =
      packing == Packing::complex ? job.is_inverse != 0 : packing != Packing::odd_forward;
  return swapped_if(swaps, z * T(job.scale));
}

/// The frequencies k and points - k of a packed line, for k up to half its points.
template <class T>
struct Unpacked {
  template <class Point>
  Unpacked(const LineJob<T>& job, int points, int k, const Point& point) {
    const Complex<T> own = point(k);
    const Complex<T> mirror = point(k == 0 ? 0 : points - k);
    const Complex<T> even{own.re + mirror.re, own.im - mirror.im};
    const Complex<T> odd = fused_product(Complex<T>{own.im + mirror.im, mirror.re - own.re},
                                         twiddle_at(job.twiddles + points + k));
    const T half = T(job.scale / 2);
    low = (even + odd) * half;
    high = Complex<T>{even.re - odd.re, odd.im - even.im} * half;
  }

  Complex<T> low;
  Complex<T> high;
};

}  // namespace skr::portable
