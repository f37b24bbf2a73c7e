// An FFT must be as accurate as a direct sum in each output, whatever the data.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "support/sliding.hpp"

namespace test {
namespace {

/// Draws the values of one image or mask, from their row and column.
struct Pattern {
  const char* name;
  std::function<double(double y, double x)> value;
};

class Patterns {
 public:
  explicit Patterns(uint64_t seed) : random_(seed) {}

  std::vector<Pattern> images(const Shape& shape, double side, int digits) {
    const auto in_blob = [=, shift = uniform() * 6](double y, double x) {
      return std::sin(y / side + shift) * std::sin(0.7 * x / side) > 0.6;
    };
    const double rare = 2 / (static_cast<double>(shape[0]) * side);
    const double bright = std::exp2(digits * (0.3 + uniform()));
    const double counts = std::exp2(digits - 1) / (side * side);
    const double dim = std::exp2(uniform() * 4) * 2 / (side * side);
    return {
        {"points", [=, this](auto...) { return uniform() < rare ? 1 + 1e3 * uniform() : 0; }},
        {"stars", [=, this](auto...) { return uniform() < rare ? bright * uniform() : uniform(); }},
        {"stars on noise", [=, this](auto...) { return uniform() < rare ? bright : normal(); }},
        {"whole stars", [=, this](auto...) { return uniform() < rare ? 1e5 : uniform() * 1e-3; }},
        {"zeros and ones", [this](auto...) { return std::round(uniform()); }},
        {"blobs", [=, this](double y, double x) { return in_blob(y, x) ? uniform() : 0; }},
        {"counts", [=, this](auto...) { return std::round(counts * uniform()); }},
        {"counts and fractions",
         [=, this](double y, double x) {
           return in_blob(y, x) ? uniform() : std::round(counts * uniform());
         }},
        {"clipped", [=, this](double y, double x) { return in_blob(y, x) ? 1 : uniform(); }},
        {"signed", [this](auto...) { return normal(); }},
        // The darker level is about where an FFT stops being good enough.
        {"flat", [=](double y, double x) { return in_blob(y, x) ? 1.7 * dim : 1.7; }},
        {"cliffs", [=](double y, double x) { return in_blob(y, x) ? 1 : 1e8; }},
        {"wide", [this](auto...) { return std::exp(5 * normal()); }},
        {"fading",
         [=](double y, double x) {
           return std::exp(-std::hypot(y, x) * 30 / static_cast<double>(shape[1]));
         }},
    };
  }

  std::vector<Pattern> masks(double side) {
    const auto bell = [=](double y, double x) {
      return std::exp(-std::pow(std::hypot(y - side / 2, x - side / 2) * 6 / side, 2));
    };
    return {
        {"ones", [](auto...) { return 1; }},
        {"positive", [this](auto...) { return uniform(); }},
        {"bell", bell},
        {"zero-mean", [this](auto...) { return normal(); }},
        {"edge", [=](double, double x) { return std::clamp(x - (side - 1) / 2, -1.0, 1.0); }},
        {"mostly zero", [=, this](auto...) { return uniform() * side < 0.4 ? normal() : 0; }},
    };
  }

  int64_t below(int64_t end) { return between(0, end - 1, random_); }

 private:
  double uniform() { return std::uniform_real_distribution()(random_); }
  double normal() { return normal_(random_); }

  Random random_;
  std::normal_distribution<> normal_;
};

Grid drawn(const Pattern& pattern, skr_dtype dtype, const Shape& shape) {
  Grid grid{dtype, shape, {}};
  for (int64_t y = 0; y < shape[0]; ++y) {
    for (int64_t x = 0; x < shape[1]; ++x) {
      const double value = pattern.value(static_cast<double>(y), static_cast<double>(x));
      grid.values.push_back(dtype == SKR_F32 ? static_cast<float>(value) : value);
    }
  }
  return grid;
}

Number count_true(const Value& truths) {
  return item(reduce(SKR_REDUCE_SUM, truths.cast(SKR_I64)));
}

/// Sliding::gives can afford only some of the outputs. This holds them all to direct sums in f64.
void expect_like_direct(Sliding sliding, const Value& image, const Value& mask,
                        const Value& found) {
  sliding.method = SKR_METHOD_DIRECT;
  const auto direct = [&](const Value& pixels, const Value& weights) {
    return sliding.run(pixels.cast(SKR_F64), {weights.cast(SKR_F64)});
  };
  const auto abs = [](const Value& values) { return apply(SKR_OP_ABS, values); };
  const auto fractions = [&](const Value& values) {
    return abs(values - apply(SKR_OP_RINT, values));
  };
  const auto epsilon = static_cast<double>(epsilon_of(image.dtype()));
  const Value error = abs(direct(image, mask) - found);
  const Value size = direct(abs(image), abs(mask));
  const double allowance = static_cast<double>(count_of(mask.shape())) * (epsilon + 0x1p-53);
  const Value is_close = apply(SKR_OP_LESS_EQUAL, error, size * allowance);
  EXPECT_EQ(count_true(is_close), count_of(found.shape()));
  if (item(reduce(SKR_REDUCE_MAX, fractions(mask))) == 0) {
    const Value is_whole = apply(SKR_OP_EQUAL, direct(fractions(image), abs(mask)), 0.0);
    const Value fits = apply(SKR_OP_LESS, size, 2 / epsilon);
    EXPECT_EQ(count_true(apply(SKR_OP_NOT_EQUAL, error * is_whole * fits, 0.0)), 0);
  }
}

class HardImages : public testing::TestWithParam<MaskCase> {};

TEST_P(HardImages, MeetTheDirectBoundInEveryOutput) {
  const MaskCase& mask = GetParam();
  const int64_t side = mask.shape[0];
  const bool on_cpu = default_device() == SKR_DEVICE_CPU;
  if (on_cpu && side > 100) {
    GTEST_SKIP() << "needs a GPU, for the time that the direct sums take";
  }
  const char* chosen = std::getenv("SKERRY_TEST_SEED");
  const uint64_t seed = chosen != nullptr ? std::strtoull(chosen, nullptr, 10) : 1;
  const bool sums_few = std::getenv("SKERRY_TEST_FEW_SUMS") != nullptr;
  Patterns patterns(seed * 1000 + static_cast<uint64_t>(side));
  // A GPU takes a second transform only in a large job.
  const int64_t extent = on_cpu ? 130 + side : side > 60 ? 500 + 80'000 / side : 400;
  const Shape shape{extent, extent + 27};
  const int digits = mask.dtype == SKR_F32 ? 24 : 53;
  for (const Pattern& pixels : patterns.images(shape, static_cast<double>(side), digits)) {
    Sliding sliding{drawn(pixels, mask.dtype, shape), {}, mask.method()};
    const Value image = sliding.image.upload();
    const std::vector<Pattern> masks = patterns.masks(static_cast<double>(side));
    const int64_t for_reference = patterns.below(std::ssize(masks));
    for (const Pattern& weights : masks) {
      sliding.masks = {drawn(weights, mask.dtype, mask.shape)};
      sliding.mode = all_modes.at(patterns.below(3));
      sliding.boundary = all_boundaries.at(patterns.below(5));
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", " << pixels.name << " under "
                                      << weights.name << ": " << sliding);
      const Value weighed = sliding.masks[0].upload();
      const Value found = sliding.run(image, {weighed});
      const bool is_sampled = &weights == &masks[for_reference];
      if (is_sampled || !sums_few) {
        expect_like_direct(sliding, image, weighed, found);
      }
      if (is_sampled) {
        EXPECT_TRUE(sliding.gives(found));
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Auto, HardImages,
                         testing::ValuesIn(mask_cases({SKR_F32, SKR_F64},
                                                      {{21, 21}, {31, 31}, {63, 63}, {127, 127}},
                                                      {Way::Auto})),
                         named);
// Which `auto` would choose only for larger images.
INSTANTIATE_TEST_SUITE_P(Forced, HardImages,
                         testing::ValuesIn(mask_cases({SKR_F32, SKR_F64}, {{11, 11}, {15, 15}},
                                                      {Way::Fft})),
                         named);

class WorkedCases : public testing::TestWithParam<skr_method> {
 protected:
  static Value slide(const Value& image, const Value& mask) {
    return Sliding{{}, {}, GetParam(), SKR_MODE_SAME}.run(image, {mask});
  }
  static Value patch_of(const Value& image, int64_t side) {
    return slice(image, {range(200, side), range(300, side)});
  }

  const Value ones_ = Value::full({15, 15}, 1);
};

TEST_P(WorkedCases, APointSourceGivesTheMaskAndZeros) {
  const Value image = Value::full({512, 512}, 0);
  patch_of(image, 1).assign(1.0);
  const Doubles roots = apply(SKR_OP_SQRT, slide(image, ones_)).doubles();
  EXPECT_EQ(std::ranges::count(roots, 1), 225);
  EXPECT_EQ(std::ranges::count(roots, 0), 512 * 512 - 225);
  EXPECT_EQ(std::ranges::count_if(roots, [](double x) { return std::signbit(x); }), 0);
}

TEST_P(WorkedCases, AWeightedMeanStaysInRangeAndIsNaNInAHole) {
  const Value image = Value::of({512, 512}, noise(512 * 512, 1, 10, 11));
  const Value weights = Value::of({512, 512}, noise(512 * 512, 2, 0, 1));
  patch_of(weights, 40).assign(0.0);
  const Doubles means = (slide(image * weights, ones_) / slide(weights, ones_)).doubles();
  EXPECT_EQ(std::ranges::count_if(means, [](double x) { return std::isnan(x); }), 26 * 26);
  EXPECT_EQ(std::ranges::count_if(means, [](double x) { return x < 10 || x > 11; }), 0);
}

TEST_P(WorkedCases, AFaintPatchKeepsItsValueInABrightImage) {
  const Value image = Value::full({512, 512}, 1e8, SKR_F32);
  patch_of(image, 21).assign(1.0);
  const Value means = slide(image, Value::full({15, 15}, 1.0 / 225, SKR_F32));
  EXPECT_THAT(slice(means, {range(207, 7), range(307, 7)}).doubles(),
              testing::Each(testing::DoubleNear(1, 225 * 0x1p-23)));
}

INSTANTIATE_TEST_SUITE_P(All, WorkedCases, testing::Values(SKR_METHOD_AUTO, SKR_METHOD_FFT));

}  // namespace
}  // namespace test
