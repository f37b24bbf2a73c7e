// Calls of skr_fft, and the sums that define them, in long double.
#pragma once

#include <cmath>
#include <complex>
#include <numbers>

#include "skerry/fft.h"
#include "support/array_calls.hpp"

namespace test {

using Exact = std::complex<Number>;

inline constexpr std::array<skr_fft_kind, 4> fft_kinds{SKR_FFT_FORWARD, SKR_FFT_INVERSE,
                                                       SKR_FFT_REAL_FORWARD, SKR_FFT_REAL_INVERSE};

/// No lengths leaves them to the array.
inline Value fft(skr_fft_kind kind, const Value& array, const Shape& axes = {-1},
                 const Shape& lengths = {}, skr_fft_norm norm = SKR_FFT_NORM_BACKWARD) {
  const skr_fft_options options{sizeof options, axes.data(),
                                lengths.empty() ? nullptr : lengths.data(), length(axes), norm};
  return Value::made_by([&](skr_array* out) { return skr_fft(kind, array, &options, out); });
}

/// A row-major array of complex numbers on the host.
struct Signal {
  /// Repeatable numbers that an f32 holds, of the shape that a transform over `shape` takes.
  static Signal for_kind(skr_fft_kind kind, Shape shape, size_t halved_axis) {
    if (kind == SKR_FFT_REAL_INVERSE) {
      shape[halved_axis] = shape[halved_axis] / 2 + 1;
    }
    Signal signal{shape, {}, kind == SKR_FFT_REAL_FORWARD};
    const Doubles parts = noise(2 * count_of(shape), static_cast<uint64_t>(count_of(shape)));
    for (size_t i = 0; i < parts.size(); i += 2) {
      signal.values.emplace_back(static_cast<float>(parts[i]),
                                 signal.is_real ? 0 : static_cast<float>(parts[i + 1]));
    }
    return signal;
  }

  static Signal read(const Value& array) {
    const bool is_real = array.dtype() != SKR_CF32 && array.dtype() != SKR_CF64;
    const auto values = array.cast(SKR_CF64).read<std::complex<double>>();
    return {array.shape(), {values.begin(), values.end()}, is_real};
  }

  /// `real` is the type of the parts.
  Value upload(skr_dtype real) const {
    return real == SKR_F32 ? upload_as<float>(SKR_CF32) : upload_as<double>(SKR_CF64);
  }

  Shape shape;
  std::vector<Exact> values;
  bool is_real = false;

 private:
  template <class T>
  Value upload_as(skr_dtype complex) const {
    std::vector<T> parts;
    for (const Exact& z : values) {
      parts.push_back(static_cast<T>(z.real()));
      if (!is_real) {
        parts.push_back(static_cast<T>(z.imag()));
      }
    }
    return Value::of_bytes(is_real ? dtype_of<T>() : complex, shape, parts.data());
  }
};

/// The transform of length n along one axis, divided by `divisor`. With `every` above 1 it has only
/// every so many outputs, and NaNs between them.
inline Signal dft_along(skr_fft_kind kind, const Signal& x, size_t axis, int64_t n,
                        Number divisor = 1, int64_t every = 1) {
  const bool to_real = kind == SKR_FFT_REAL_INVERSE;
  const Number turn = 2 * std::numbers::pi_v<Number> / n;
  std::vector<Number> table;
  for (int64_t j = 0; j < n; ++j) {
    const Exact root = 2 * j <= n ? std::polar(1.0L, turn * j)
                                  : Exact(table[2 * (n - j)], -table[2 * (n - j) + 1]);
    table.insert(table.end(), {root.real(), root.imag()});
  }
  const Number* roots = table.data();
  const Number sign = to_real || kind == SKR_FFT_INVERSE ? 1 : -1;
  const int64_t given = x.shape[axis];
  const int64_t outputs = kind == SKR_FFT_REAL_FORWARD ? n / 2 + 1 : n;
  const int64_t inner = count_of({x.shape.begin() + static_cast<int>(axis) + 1, x.shape.end()});
  Signal y{x.shape, {}, to_real};
  y.shape[axis] = outputs;
  y.values.assign(static_cast<size_t>(count_of(y.shape)), NAN);
  std::vector<Number> line(static_cast<size_t>(2 * n));
  for (int64_t row = 0; row < std::ssize(y.values) / outputs; ++row) {
    for (int64_t j = 0; j < n; ++j) {
      const bool is_mirrored = to_real && 2 * j > n;
      const int64_t from = is_mirrored ? n - j : j;
      const Exact z =
          from < given ? x.values[(row / inner * given + from) * inner + row % inner] : 0;
      line[2 * j] = z.real();
      line[2 * j + 1] = sign * (is_mirrored ? -z.imag() : z.imag());
    }
    for (int64_t k = (outputs - 1) % every; k < outputs; k += every) {
      Number re = 0;
      Number im = 0;
      int64_t power = 0;
      for (const Number *z = line.data(), *end = z + 2 * n; z != end; z += 2) {
        const Number* root = roots + 2 * power;
        re += z[0] * root[0] - z[1] * root[1];
        im += z[0] * root[1] + z[1] * root[0];
        power += power + k < n ? k : k - n;
      }
      y.values[(row / inner * outputs + k) * inner + row % inner] =
          Exact(re, to_real ? 0 : sign * im) / divisor;
    }
  }
  return y;
}

/// As numpy.fft defines it: a complex transform along each axis but the last of a real one.
inline Signal dft(skr_fft_kind kind, Signal x, const Shape& axes, const Shape& lengths,
                  skr_fft_norm norm = SKR_FFT_NORM_BACKWARD) {
  const bool is_inverse = kind == SKR_FFT_INVERSE || kind == SKR_FFT_REAL_INVERSE;
  for (size_t turn = 0; turn < axes.size(); ++turn) {
    const size_t i = kind == SKR_FFT_REAL_INVERSE ? turn : axes.size() - 1 - turn;
    const auto n = static_cast<Number>(lengths[i]);
    const Number divisor = norm == SKR_FFT_NORM_ORTHO                      ? std::sqrt(n)
                           : is_inverse == (norm == SKR_FFT_NORM_BACKWARD) ? n
                                                                           : 1;
    const skr_fft_kind complex = is_inverse ? SKR_FFT_INVERSE : SKR_FFT_FORWARD;
    x = dft_along(i + 1 == axes.size() ? kind : complex, x, static_cast<size_t>(axes[i]),
                  lengths[i], divisor);
  }
  return x;
}

/// Whether a transform of `points` points, worked in `real`, is within the bound in docs/fft.md.
/// Where a NaN is expected, anything is taken.
inline testing::AssertionResult is_near(const Value& result, const Signal& expected, skr_dtype real,
                                        int64_t points) {
  const skr_dtype dtype = expected.is_real ? real : real == SKR_F32 ? SKR_CF32 : SKR_CF64;
  if (result.dtype() != dtype || result.shape() != expected.shape) {
    return testing::AssertionFailure()
           << "type " << result.dtype() << ", shape " << testing::PrintToString(result.shape());
  }
  const Signal got = Signal::read(result);
  Number error = 0;
  Number size = 0;
  for (size_t i = 0; i < got.values.size(); ++i) {
    if (!std::isnan(expected.values[i].real())) {
      error += std::norm(got.values[i] - expected.values[i]);
      size += std::norm(expected.values[i]);
    }
  }
  const double epsilon = real == SKR_F32 ? 0x1p-23 : 0x1p-52;
  const double allowed = 2 + std::log2(static_cast<double>(points));
  if (std::sqrt(error) <= allowed * epsilon * std::sqrt(size)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "off by " << std::sqrt(error / size) / epsilon
                                     << " epsilons, where " << allowed << " are allowed";
}

}  // namespace test
