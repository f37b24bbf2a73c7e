#pragma once

#include <complex>
#include <cstdint>
#include <vector>

namespace skr::cpu {

/// The powers of exp(-2 pi i / n), good to a few roundings of a long double and with their exact
/// symmetries. It takes time and room in proportion to the root of n.
class Roots {
 public:
  explicit Roots(int64_t n);

  /// `power` is from 0 up to n.
  template <class T>
  std::complex<T> at(int64_t power) const {
    return std::complex<T>(precise(power));
  }

  /// Keeps the digits of a root near 1 that rounding the root itself would lose.
  template <class T>
  std::complex<T> less_one(int64_t power) const {
    return std::complex<T>(precise(power) - 1.0L);
  }

 private:
  std::complex<long double> precise(int64_t power) const;

  int64_t n_;
  /// An angle in the first octant is a coarse one plus a fine one.
  int fine_bits_;
  std::vector<std::complex<long double>> coarse_;
  std::vector<std::complex<long double>> fine_;
};

/// Half the bits of `n`, rounded up.
int half_of_bits(int64_t n);

/// exp(-pi i j^2 / n) for each j below n. A transform of length n is a product with these, a
/// convolution with their conjugates, and another product: Bluestein's method.
template <class T>
std::vector<std::complex<T>> chirp_of(int64_t n);

/// Writes the conjugates of a chirp at both ends of `length` elements, and zeros between.
template <class T>
void wrap_chirp(const std::vector<std::complex<T>>& chirp, std::complex<T>* to, int64_t length);

}  // namespace skr::cpu
