#include "backends/cuda/fft/line_tiling.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>

#include "base/arithmetic.hpp"

namespace skr::cuda {
namespace {

using portable::Packing;
using Radices = LineTiling::Radices;

/// With more, the traffic in shared memory makes cuFFT's kernels the faster.
constexpr int most_stages = 5;
/// The points that a thread of 64 registers can work on.
constexpr int usual_held_bytes = 128;

/// Appends `stages` radices that multiply to `points`, as even as can be and the largest first.
bool factorise(int points, int stages, int largest, Radices& radices) {
  if (stages == 0 || points == 1) {
    return points == 1;
  }
  for (auto radix = LineTiling::all_radices.rbegin();
       radix != LineTiling::all_radices.rend() && *radix <= std::min(largest, points); ++radix) {
    if (points % *radix == 0 && (stages > 1 || *radix == points)) {
      radices.push_back(*radix);
      if (factorise(points / *radix, stages - 1, *radix, radices)) {
        return true;
      }
      radices.pop_back();
    }
  }
  return false;
}

/// As few as can be, or none.
Radices radices_of(int points, DType real) {
  if (points == 1) {
    return {1};
  }
  const bool is_binary = std::has_single_bit(static_cast<unsigned>(points));
  // Radix 32 takes twice the registers, which pays only where it saves a fourth stage.
  const int largest = real == DType::F32 && is_binary && points > 16 * 16 * 16 ? 32 : 16;
  Radices radices;
  for (int stages = 1; stages <= most_stages && radices.empty(); ++stages) {
    factorise(points, stages, largest, radices);
  }
  if (!is_binary && !radices.empty()) {
    // The first stage writes with a stride of its radix, and an odd one meets no bank twice.
    std::swap(radices[0], *std::ranges::min_element(radices, {}, [](int r) { return r & -r; }));
  }
  return radices;
}

/// exp(-2 pi i turn / whole), exact where it lies on an axis.
Complex<long double> root_of_unity(int turn, int whole) {
  const long double angle = std::numbers::pi_v<long double> / 2 * (4 * turn % whole) / whole;
  Complex<long double> root{std::cos(angle), 0 - std::sin(angle)};
  for (int quarter = 0; quarter < 4 * turn / whole; ++quarter) {
    root = {root.im, 0 - root.re};
  }
  return root;
}

}  // namespace

Packing LineTransform::packing() const {
  const bool is_odd = length % 2 == 1;
  switch (kind) {
    case Fourier::Kind::RealForward: return is_odd ? Packing::odd_forward : Packing::packed_forward;
    case Fourier::Kind::RealInverse: return is_odd ? Packing::odd_inverse : Packing::packed_inverse;
    default: return Packing::complex;
  }
}

int64_t LineTransform::points() const {
  return packing() != Packing::complex && length % 2 == 0 ? length / 2 : length;
}

std::optional<LineTiling> LineTiling::of(const LineTransform& transform, int shared_limit) {
  LineTiling tiling{.real = transform.real};
  const auto point_bytes = static_cast<int>(tiling.point_bytes());
  if (transform.points() > shared_limit / point_bytes) {
    return std::nullopt;
  }
  const int points = tiling.points = static_cast<int>(transform.points());
  tiling.radices = radices_of(points, transform.real);
  if (tiling.radices.empty()) {
    return std::nullopt;
  }
  // A short line needs all the threads that it can use, for its accesses to be wide.
  tiling.held =
      std::max(std::ranges::max(tiling.radices), points > 64 ? usual_held_bytes / point_bytes : 1);
  for (const int radix : tiling.radices) {
    tiling.team = std::max(tiling.team, divide_up(points / radix, tiling.held / radix));
  }
  constexpr int bank_bytes = 128;
  const bool is_binary = std::has_single_bit(static_cast<unsigned>(points));
  tiling.gap_after = is_binary ? std::max(bank_bytes / point_bytes, tiling.radices[0]) : 1 << 30;
  tiling.pitch = (points + points / tiling.gap_after) | (tiling.team == 1 ? 1 : 0);

  constexpr int usual_threads = 128;
  const int most_threads = tiling.held * point_bytes > usual_held_bytes ? 512 : 1024;
  tiling.lines = divide_up(usual_threads, tiling.team);
  if (transform.across) {
    // The more lines, the wider each access, and the less it matters where a row starts.
    tiling.lines =
        std::max(static_cast<int>(std::bit_ceil(static_cast<unsigned>(tiling.lines))),
                 (tiling.team * 256 / point_bytes <= most_threads / 2 ? 256 : 128) / point_bytes);
    while (tiling.lines * point_bytes > sector_bytes &&
           (tiling.threads() > most_threads || tiling.shared_bytes() > shared_limit)) {
      tiling.lines /= 2;
    }
  }
  const bool fits = tiling.threads() <= most_threads && tiling.shared_bytes() <= shared_limit;
  return fits ? std::optional(tiling) : std::nullopt;
}

int LineTiling::resident(int shared_limit) const {
  constexpr int registers = 65536;
  const int each = held * point_bytes() > usual_held_bytes ? 128 : 64;
  const auto by_memory = static_cast<int>(shared_limit / shared_bytes());
  return std::clamp(registers / (round_up(threads(), 32) * each), 1, by_memory);
}

std::vector<std::byte> LineTiling::twiddles(Packing packing) const {
  const int more = packing == Packing::packed_inverse   ? points
                   : packing == Packing::packed_forward ? points / 2 + 1
                                                        : 0;
  std::vector<std::byte> table(static_cast<size_t>((points + more) * point_bytes()));
  const auto set = [&](int place, int turn, int whole) {
    const Complex<long double> root = root_of_unity(turn, whole);
    with_float(real, [&]<class T>(T) {
      const Complex<T> rounded{static_cast<T>(root.re), static_cast<T>(root.im)};
      std::memcpy(table.data() + place * point_bytes(), &rounded, sizeof rounded);
    });
  };
  for (int done = 1; const int radix : radices) {
    for (int place = done; place < done * radix; ++place) {
      set(place, place / done * (place % done), done * radix);
    }
    done *= radix;
  }
  for (int k = 0; k < more; ++k) {
    set(points + k, k, 2 * points);
  }
  return table;
}

}  // namespace skr::cuda
