#include "backends/cpu/fft/roots.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

#include "base/parallel.hpp"

namespace skr::cpu {

int half_of_bits(int64_t n) {
  return static_cast<int>(std::bit_width(static_cast<uint64_t>(n)) + 1) / 2;
}

Roots::Roots(int64_t n) : n_(n), fine_bits_(half_of_bits(n)) {
  const auto turned = [&](int64_t steps) {
    return std::polar(1.0L, std::numbers::pi_v<long double> / 4 * steps / n);
  };
  const int64_t fine_count = int64_t{1} << fine_bits_;
  for (int64_t steps = 0; steps < fine_count; ++steps) {
    fine_.push_back(turned(steps));
  }
  for (int64_t steps = 0; steps <= n; steps += fine_count) {
    coarse_.push_back(turned(steps));
  }
}

std::complex<long double> Roots::precise(int64_t power) const {
  const int64_t octant = 8 * power / n_;
  const int64_t past = 8 * power % n_;
  const auto steps = static_cast<size_t>(octant % 2 == 0 ? past : n_ - past);
  const std::complex<long double> a = coarse_[steps >> fine_bits_];
  const std::complex<long double> b = fine_[steps & (fine_.size() - 1)];
  long double x = a.real() * b.real() - a.imag() * b.imag();
  long double y = a.real() * b.imag() + a.imag() * b.real();
  if (((octant + 1) & 2) != 0) {
    std::swap(x, y);
  }
  return {((octant + 2) & 4) != 0 ? -x : x, (octant & 4) != 0 ? y : -y};
}

template <class T>
std::vector<std::complex<T>> chirp_of(int64_t n) {
  const Roots roots(2 * n);
  std::vector<std::complex<T>> chirp(static_cast<size_t>(n));
  std::complex<T>* values = chirp.data();
  parallel_for(n / 2 + 1, 4096, [&](int64_t begin, int64_t end) {
    auto square = static_cast<int64_t>(__int128{begin} * begin % (2 * n));
    for (int64_t j = begin; j < end; ++j) {
      values[j] = roots.at<T>(square);
      if (j > 0) {
        values[n - j] = n % 2 == 0 ? values[j] : -values[j];
      }
      square = (square + 2 * j + 1) % (2 * n);
    }
  });
  return chirp;
}

template <class T>
void wrap_chirp(const std::vector<std::complex<T>>& chirp, std::complex<T>* to, int64_t length) {
  const int64_t n = std::ssize(chirp);
  std::ranges::transform(chirp, to, [](std::complex<T> z) { return std::conj(z); });
  std::fill(to + n, to + length - (n - 1), T{0});
  std::reverse_copy(to + 1, to + n, to + length - (n - 1));
}

template std::vector<std::complex<float>> chirp_of(int64_t);
template std::vector<std::complex<double>> chirp_of(int64_t);
template void wrap_chirp(const std::vector<std::complex<float>>&, std::complex<float>*, int64_t);
template void wrap_chirp(const std::vector<std::complex<double>>&, std::complex<double>*, int64_t);

}  // namespace skr::cpu
