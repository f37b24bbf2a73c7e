#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <thread>

#include "support/value.hpp"

namespace test {
namespace {

Value slide(const Value& image, const Value& mask, bool flip = false,
            skr_mode mode = SKR_MODE_VALID) {
  const skr_convolve_options options{sizeof options, 0, mode, 0, 0, 0, 0};
  return Value::made_by([&](skr_array* out) {
    return (flip ? skr_convolve2d : skr_correlate2d)(image, mask, &options, out);
  });
}

/// Checks a valid correlation against a long-double sum, within the rounding of a sum of its terms.
testing::AssertionResult is_correlation(const Value& result, const Value& image, const Value& mask,
                                        bool flip) {
  const Doubles pixels = image.doubles();
  Doubles weights = mask.doubles();
  if (flip) {
    std::ranges::reverse(weights);
  }
  const Shape shape = image.shape();
  const int64_t rows = shape[shape.size() - 2];
  const int64_t columns = shape.back();
  const int64_t mask_rows = mask.shape()[0];
  const int64_t mask_columns = mask.shape()[1];
  const double unit = result.dtype() == SKR_F32 ? 0x1p-24 : 0x1p-53;
  const Doubles actual = result.doubles();
  size_t next = 0;
  for (int64_t top = 0; top < std::ssize(pixels) / columns; ++top) {
    for (int64_t x = 0; top % rows + mask_rows <= rows && x + mask_columns <= columns;
         ++x, ++next) {
      long double sum = 0;
      long double magnitude = 0;
      for (int64_t k = 0; k < mask_rows * mask_columns; ++k) {
        const long double term = static_cast<long double>(weights[k]) *
                                 pixels[(top + k / mask_columns) * columns + x + k % mask_columns];
        sum += term;
        magnitude += std::abs(term);
      }
      if (!(std::abs(actual.at(next) - sum) <= magnitude * unit * double(weights.size() + 1))) {
        return testing::AssertionFailure()
               << "output " << next << ": " << actual[next] << " for " << sum;
      }
    }
  }
  return next == actual.size() ? testing::AssertionSuccess()
                               : testing::AssertionFailure() << "too many outputs";
}

TEST(Correlation, GivesTheWorkedExample) {
  const Value result = slide(Value::of({4, 9}, ramp(36, 1)), Value::of({3, 3}, ramp(9, 3)));
  EXPECT_EQ(result.shape(), (Shape{2, 7}));
  Doubles expected = ramp(7, 861, 63);
  std::ranges::copy(ramp(7, 1428, 63), std::back_inserter(expected));
  EXPECT_EQ(result.doubles(), expected);
}

TEST(Correlation, MatchesALongDoubleSumOnRandomShapes) {
  EXPECT_TRUE(rc::check([] {
    const auto pick = [](int64_t least, int64_t most) {
      return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
    };
    const int64_t largest = pick(0, 3) == 0 ? 45 : 8;
    const Shape mask_shape{pick(1, largest), pick(1, largest)};
    const Shape shape{pick(1, 2), mask_shape[0] + pick(0, 70), mask_shape[1] + pick(0, 280)};
    const skr_dtype dtype = pick(0, 1) == 0 ? SKR_F32 : SKR_F64;
    const bool flip = pick(0, 1) == 0;
    const Value image = Value::of(shape, noise(count_of(shape), 1)).cast(dtype);
    // The cast leaves the mask on the device; an upload keeps it on the host.
    Value mask = Value::of(mask_shape, noise(count_of(mask_shape), 2)).cast(dtype);
    if (pick(0, 1) == 0) {
      mask = dtype == SKR_F32 ? Value::of(mask_shape, mask.read<float>())
                              : Value::of(mask_shape, mask.doubles());
    }
    const testing::AssertionResult verdict =
        is_correlation(slide(image, mask, flip), image, mask, flip);
    if (!verdict) {
      RC_FAIL(verdict.message());
    }
  }));
}

TEST(Correlation, ReadsStridedAndReversedOperands) {
  auto* memory = static_cast<double*>(allocate(60 * 70 * 8));
  ok(skr_memory_copy(memory, noise(60 * 70, 5).data(), 60 * 70 * 8, 0));
  const Value mask = Value::wrap(SKR_F64, {3, 4}, {-2, 9}, memory + 50);
  for (const Value& image : {Value::wrap(SKR_F64, {50, 61}, {70, 1}, memory + 3),
                             Value::wrap(SKR_F64, {50, 60}, {-70, 1}, memory + 59 * 70),
                             Value::wrap(SKR_F64, {70, 60}, {1, 70}, memory),
                             Value::wrap(SKR_F64, {2, 3, 9, 9}, {700, 1400, 70, 1}, memory)}) {
    EXPECT_TRUE(is_correlation(slide(image, mask), image, mask, false));
  }
  ok(skr_memory_free(memory));
}

TEST(Correlation, WritesIntoAnArrayThatOverlapsTheImage) {
  void* memory = allocate(36 * 8);
  ok(skr_memory_copy(memory, ramp(36, 1).data(), 36 * 8, 0));
  const Value into = Value::wrap(SKR_F64, {2, 7}, {}, memory);
  const skr_convolve_options options{sizeof options, into, SKR_MODE_VALID, 0, 0, 0, 0};
  ok(skr_correlate2d(Value::wrap(SKR_F64, {4, 9}, {}, memory), Value::of({3, 3}, ramp(9, 3)),
                     &options, nullptr));
  EXPECT_EQ(into.doubles().back(), 1806);
  ok(skr_memory_free(memory));
}

TEST(Correlation, ANonFiniteValueReachesOnlyTheOutputsThatItTouches) {
  for (const int64_t side : {3, 35}) {
    for (const double odd : {std::nan(""), std::numeric_limits<double>::infinity()}) {
      Doubles pixels(100 * 100, 1);
      pixels[50 * 100 + 50] = odd;
      const Doubles result =
          slide(Value::of({100, 100}, pixels), Value::full({side, side}, 1)).doubles();
      EXPECT_EQ(std::ranges::count(result, side * side), std::ssize(result) - side * side);
      EXPECT_EQ(std::ranges::count_if(result, [](double x) { return std::isnan(x); }),
                std::isnan(odd) ? side * side : 0);
    }
  }
}

TEST(Correlation, DropsNoTinyWeightAndRoundsNoInteger) {
  EXPECT_EQ(slide(Value::full({1, 1}, 3), Value::full({1, 1}, 1e-17)).doubles(),
            Doubles{3 * 1e-17});
  const Value image = Value::of({1, 3}, std::vector<float>{2049, 4099, 8195});
  EXPECT_EQ(slide(image, Value::full({1, 3}, 1, SKR_F32)).doubles(), Doubles{14343});
}

TEST(Correlation, TakesMoreThan65535ImagesOrTiles) {
  const Value mask = Value::of({2, 1}, Doubles{1, 1});
  EXPECT_EQ(slide(Value::of({70'000, 2, 1}, ramp(140'000)), mask).doubles(), ramp(70'000, 1, 4));
  EXPECT_EQ(slide(Value::of({4'500'000, 1}, ramp(4'500'000)), mask).doubles(),
            ramp(4'499'999, 1, 2));
}

TEST(Correlation, ThreadsWithDifferentMasksGetTheirOwnResults) {
  const Value image = Value::full({300, 300}, 1).eval();
  std::vector<std::jthread> threads;
  for (const double weight : {1.0, 2.0}) {
    threads.emplace_back([&, weight] {
      for (int i = 0; i < 50; ++i) {
        EXPECT_EQ(slide(image, Value::full({3, 3}, weight)).doubles(),
                  Doubles(298 * 298, 9 * weight));
      }
    });
  }
}

TEST(Correlation, BadRequestsNameTheirCause) {
  const Value image = Value::full({4, 9}, 1);
  const Value mask = Value::full({3, 3}, 1);
  EXPECT_TRUE(
      throws([&] { slide(image, Value::full({5, 2}, 1)); }, SKR_ERROR_SHAPE, {"[5, 2]", "[4, 9]"}));
  EXPECT_TRUE(throws([&] { slide(image, Value::full({0, 2}, 1)); }, SKR_ERROR_SHAPE, {"empty"}));
  EXPECT_TRUE(throws([&] { slide(Value::full({9}, 1), mask); }, SKR_ERROR_SHAPE, {"rank", "[9]"}));
  EXPECT_TRUE(throws([&] { slide(image, mask, false, 7); }, SKR_ERROR_ARGUMENT, {"7", "mode"}));
  EXPECT_TRUE(
      throws([&] { slide(image, mask, true, SKR_MODE_SAME); }, SKR_ERROR_NOT_SUPPORTED, {"same"}));
  skr_array result = 0;
  EXPECT_TRUE(
      failed(skr_correlate2d(image, mask, nullptr, &result), SKR_ERROR_NOT_SUPPORTED, {"full"}));
  EXPECT_EQ(slide(Value::full({0, 4, 9}, 1), mask).shape(), (Shape{0, 2, 7}));
}

}  // namespace
}  // namespace test
