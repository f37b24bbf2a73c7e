// A correlation over any axes held on the host, and its reference: plain loops in long double.
#pragma once

#include <cmath>

#include "support/sliding.hpp"

namespace test {

struct Correlating {
  Grid image;
  Grid mask;
  Shape axes;
  skr_mode mode = SKR_MODE_SAME;
  skr_boundary boundary = SKR_BOUNDARY_FILL;
  double fill = 0;
  skr_method method = SKR_METHOD_AUTO;
  bool flip = false;

  Value run(const Value& pixels, skr_array into = 0) const {
    const skr_convolve_options options{sizeof options, into, mode, boundary, fill, method, 0};
    return Value::made_by([&](skr_array* out) {
      return (flip ? skr_convolve : skr_correlate)(pixels, mask.upload(), length(axes), axes.data(),
                                                   &options, out);
    });
  }

  skr_dtype result_type() const {
    return Sliding{{image.dtype, {}, {}}, {{mask.dtype, {}, {}}}}.result_type();
  }

  Shape result_shape() const {
    Shape shape = image.shape;
    for (size_t nth = 0; nth < axes.size() && mode != SKR_MODE_SAME; ++nth) {
      shape[axes[nth]] += (mask.shape[nth] - 1) * (mode == SKR_MODE_FULL ? 1 : -1);
    }
    return shape;
  }

  /// For each of the mask's axes, how far into the image each of an output's weights reads, or -1
  /// for the fill. The first includes the axes that the mask lacks.
  std::vector<Shape> offsets_at(int64_t place) const {
    const Shape shape = result_shape();
    std::vector<Shape> offsets(axes.size());
    int64_t batch = 0;
    int64_t stride = 1;
    for (int64_t axis = std::ssize(shape) - 1; axis >= 0; stride *= image.shape[axis--]) {
      const int64_t at = place % shape[axis];
      place /= shape[axis];
      const auto nth = std::ranges::find(axes, axis) - axes.begin();
      if (nth == std::ssize(axes)) {
        batch += at * stride;
        continue;
      }
      const int64_t side = mask.shape[nth];
      const int64_t before = std::array{side - 1, side / 2, int64_t{0}}.at(mode);
      for (int64_t tap = 0; tap < side; ++tap) {
        const int64_t index = source_of(at + tap - before, image.shape[axis], boundary);
        offsets[nth].push_back(index < 0 ? -1 : index * stride);
      }
    }
    for (int64_t& offset : offsets[0]) {
      offset += offset < 0 ? 0 : batch;
    }
    return offsets;
  }

  Number under(const std::vector<Shape>& offsets, int64_t tap) const {
    int64_t place = 0;
    for (size_t nth = axes.size(); nth-- > 0; tap /= mask.shape[nth]) {
      const int64_t offset = offsets[nth][tap % mask.shape[nth]];
      if (offset < 0) {
        return fill;
      }
      place += offset;
    }
    return image.values[place];
  }

  /// The sum of an output's products, and of their magnitudes. Integers wrap.
  std::pair<Number, Number> sums_at(int64_t place) const {
    const std::vector<Shape> offsets = offsets_at(place);
    const int64_t taps = count_of(mask.shape);
    const bool is_whole = !is_float(result_type());
    Number sum = 0;
    Number magnitude = 0;
    __uint128_t whole = 0;
    for (int64_t tap = 0; tap < taps; ++tap) {
      const Number pixel = under(offsets, tap);
      const Number weight = mask.values[flip ? taps - 1 - tap : tap];
      if (is_whole) {
        whole += static_cast<__uint128_t>(__int128_t(pixel) * __int128_t(weight));
      } else {
        sum += pixel * weight;
        magnitude += std::abs(pixel * weight);
      }
    }
    return {is_whole ? wrapped(static_cast<__int128_t>(whole), SKR_I64) : sum, magnitude};
  }

  /// Whether `result` is within `roundings` roundings of the magnitudes' sum, by default one for
  /// each weight. Where every output would take long, it checks both ends and scattered ones.
  testing::AssertionResult gives(const Value& result, Number roundings = -1) const {
    const Grid found = Grid::read(result);
    const int64_t count = count_of(found.shape);
    const int64_t taps = count_of(mask.shape);
    if (found.shape != result_shape() || found.dtype != result_type()) {
      return failure() << "the result is " << name_of(found.dtype)
                       << testing::PrintToString(found.shape);
    }
    const int64_t checks = std::min(count, 12 + 60'000 / (taps + 16));
    const Number unit = is_float(found.dtype) ? epsilon_of(found.dtype) : 0;
    Random random(1);
    for (int64_t i = 0; i < checks; ++i) {
      const int64_t place = checks == count || i < 3 ? i
                            : i < 6                  ? count + 2 - i
                                                     : between(0, count - 1, random);
      const auto [sum, magnitude] = sums_at(place);
      const Number value = found.values[place];
      const Number bound = (roundings < 0 ? taps : roundings) * unit * magnitude;
      if (std::isfinite(sum) ? !(std::abs(value - sum) <= bound) : !identical(value, sum)) {
        return failure() << "element " << place << " is " << to_text(value) << ", not "
                         << to_text(sum) << " within " << to_text(bound);
      }
    }
    return testing::AssertionSuccess();
  }

  testing::AssertionResult is_right(Number roundings = -1) const {
    return gives(run(image.upload()), roundings);
  }

  testing::AssertionResult failure() const {
    return testing::AssertionFailure()
           << name_of(image.dtype) << testing::PrintToString(image.shape) << " by "
           << name_of(mask.dtype) << testing::PrintToString(mask.shape) << " on axes "
           << testing::PrintToString(axes) << ", mode " << mode << ", boundary " << boundary
           << ", method " << method << (flip ? ", flipped: " : ": ");
  }
};

/// From one to three of a rank's axes, in any order.
inline Shape any_axes(size_t rank, Random& random) {
  Shape axes = all_axes(rank);
  std::ranges::shuffle(axes, random);
  axes.resize(between(1, std::min<int64_t>(std::ssize(axes), 3), random));
  return axes;
}

}  // namespace test
