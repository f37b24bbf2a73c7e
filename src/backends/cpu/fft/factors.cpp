// The costs are roughly cycles for each vector of elements, on Zen 3.
#include "backends/cpu/fft/factors.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "base/arithmetic.hpp"

namespace skr::cpu {
namespace {

constexpr double impossible = std::numeric_limits<double>::infinity();

double cost_of_stages(int64_t n) {
  double each = 0;
  for (const int64_t radix : radices_of(n)) {
    if (radix > largest_radix) {
      return impossible;
    }
    const auto size = static_cast<double>(radix);
    each += radix > 8 ? 4 + 0.6 * size : radix % 2 == 0 ? 1.8 + 0.35 * size : 1.2 + 0.6 * size;
  }
  return each * static_cast<double>(n);
}

/// The quickest length that holds a convolution of n with 2n - 1, among the multiples of a power of
/// two.
int64_t convolution_length(int64_t n, int64_t multiple) {
  int64_t best = 0;
  double least = impossible;
  const int64_t limit = 4 * n / multiple + 1;
  for (int64_t sevens = 1; sevens <= limit; sevens *= 7) {
    for (int64_t fives = sevens; fives <= limit; fives *= 5) {
      for (int64_t odd = fives; odd <= limit; odd *= 3) {
        int64_t length = odd * multiple;
        while (length < 2 * n - 1) {
          length *= 2;
        }
        const double cost = cost_of_stages(length) + 10 * static_cast<double>(length);
        if (cost < least) {
          least = cost;
          best = length;
        }
      }
    }
  }
  return best;
}

double cost_in_lane(int64_t n, int64_t staged) {
  return staged == n ? cost_of_stages(n)
                     : 2 * cost_of_stages(staged) + 7 * static_cast<double>(staged);
}

struct PricedFolding {
  Folding folding{};
  double cost = impossible;
};

PricedFolding cheapest_folding(int64_t n, bool is_real, int64_t lanes) {
  // Any product of radices has a pair of factors within this.
  const double longest_side = std::max(8192.0, 12 * std::sqrt(static_cast<double>(n)));
  const auto cost_of_side = [&](int64_t length, int64_t count) {
    const int64_t staged = staged_length(length);
    if (static_cast<double>(staged) > longest_side) {
      return impossible;
    }
    const auto size = static_cast<double>(length);
    // Longer lanes spill from one cache after another, and a ragged vector moves by elements.
    const double moves = (8 + 0.16 * std::sqrt(static_cast<double>(staged))) * size + 40;
    return static_cast<double>(divide_up(count, lanes)) * (cost_in_lane(length, staged) + moves) +
           2 * size * static_cast<double>(count % lanes);
  };
  PricedFolding best;
  const auto consider = [&](int64_t rows, int64_t columns) {
    const double cost =
        cost_of_side(rows, columns) + cost_of_side(columns, is_real ? rows / 2 + 1 : rows);
    if (cost < best.cost) {
      best = {{rows, columns}, cost};
    }
  };
  for (int64_t factor = 2; factor * factor <= n; ++factor) {
    if (const int64_t other = n / factor;
        factor * other == n && static_cast<double>(other) <= longest_side) {
      consider(other, factor);
      consider(factor, other);
    }
  }
  return best;
}

}  // namespace

std::vector<int64_t> radices_of(int64_t n) {
  std::vector<int64_t> radices;
  int twos = std::countr_zero(static_cast<uint64_t>(n));
  n >>= twos;
  while (twos > 0) {
    const int bits = twos == 4 ? 2 : std::min(twos, 3);
    radices.push_back(int64_t{1} << bits);
    twos -= bits;
  }
  for (int64_t prime = 3; n > 1; prime = prime * prime > n ? n : prime + 2) {
    for (; n % prime == 0; n /= prime) {
      radices.push_back(prime);
    }
  }
  // The first stage has no twiddles, which saves the most for the largest radix.
  std::ranges::sort(radices, std::greater());
  return radices;
}

int64_t staged_length(int64_t n) {
  constexpr int64_t always_quicker = 31;
  if (n <= always_quicker || radices_of(n).front() <= always_quicker) {
    return n;
  }
  const int64_t padded = convolution_length(n, 1);
  return cost_in_lane(n, padded) < cost_in_lane(n, n) ? padded : n;
}

Folding folding_of(int64_t n, bool is_real, int64_t lanes) {
  const PricedFolding plain = cheapest_folding(n, is_real, lanes);
  if (radices_of(n).front() <= 13) {
    return plain.folding;
  }
  const int64_t length = convolution_length(n, 64);
  const PricedFolding padded = cheapest_folding(length, false, lanes);
  const int64_t vectors = length / lanes;
  const double products = 12 * static_cast<double>(vectors);
  return plain.cost <= 2 * padded.cost + products ? plain.folding : padded.folding;
}

}  // namespace skr::cpu
