// A GPU's power of f32 uses only operations that round the same on a CPU, so it is checked here.
#include "plan/portable/power.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <limits>
#include <random>

namespace skr::portable {
namespace {

using Limits = std::numeric_limits<float>;

testing::AssertionResult is_within(int units, float a, float b) {
  const float result = gpu_power(a, b);
  const auto expected = static_cast<float>(std::pow(double{a}, double{b}));
  const int64_t distance = std::abs(int64_t{same_bits<i32>(result)} - same_bits<i32>(expected));
  if (std::isnan(expected) ? std::isnan(result) : distance <= units) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << std::hexfloat << a << " ** " << b << " is " << expected << ", not " << result;
}

TEST(PowerOfF32, IsWithinOneUnitOverTheWholeRangeOfResults) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> logarithms(-152, 130);
  std::uniform_real_distribution<float> near_one(0.7F, 1.42F);
  for (uint32_t i = 0; i < 3'000'000; ++i) {
    const std::array bases{same_bits<float>(static_cast<u32>(random() % 0x7f800000)),
                           near_one(random),
                           same_bits<float>(static_cast<u32>(0x3f7fff00 + random() % 512))};
    const float a = bases[i % bases.size()];
    const float b = logarithms(random) / std::log2(a);
    ASSERT_TRUE(i % 2 == 0 ? is_within(1, a, b) : is_within(1, -a, std::round(b)));
  }
}

TEST(PowerOfF32, IsExactWhereTheResultIs) {
  for (int base = -4096; base <= 4096; ++base) {
    const auto a = static_cast<float>(base);
    for (int exponent = 1; exponent <= 24 && std::pow(std::abs(base), exponent) <= 0x1p24;
         ++exponent) {
      ASSERT_TRUE(is_within(0, a, static_cast<float>(exponent)));
    }
    ASSERT_TRUE(is_within(0, a * 0.7F, 1));
    ASSERT_TRUE(is_within(0, 2, static_cast<float>(base % 149)));
  }
}

TEST(PowerOfF32, TreatsZerosInfinitiesAndNanAsCDoes) {
  const std::array edges{0.0F,
                         Limits::denorm_min(),
                         1e-30F,
                         0.25F,
                         0.5F,
                         1.0F,
                         1.5F,
                         2.0F,
                         3.0F,
                         4.0F,
                         0x1.fffffep23F,
                         0x1p24F,
                         Limits::max(),
                         Limits::infinity(),
                         Limits::quiet_NaN()};
  for (const float a : edges) {
    for (const float b : edges) {
      for (const int signs : {0, 1, 2, 3}) {
        const int units = a == 0 || a == 1 || !std::isfinite(a) || !std::isfinite(b) ? 0 : 1;
        EXPECT_TRUE(is_within(units, signs % 2 == 0 ? a : -a, signs < 2 ? b : -b));
      }
    }
  }
}

}  // namespace
}  // namespace skr::portable
