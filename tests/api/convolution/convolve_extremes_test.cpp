// Values that an FFT or a matrix unit would spread to outputs that they don't touch.
#include <algorithm>

#include "support/sliding.hpp"

namespace test {
namespace {

class ExtremeValues : public testing::TestWithParam<MaskCase> {
 protected:
  static constexpr int64_t rows = 70;
  static constexpr int64_t columns = 152;

  Number& pixel(int64_t y, int64_t x) { return sliding_.image.values[y * columns + x]; }
  Number in_type(Number value) const { return converted(value, SKR_F64, dtype_); }

  void scale(Grid& grid, Number factor) const {
    std::ranges::for_each(grid.values, [&](Number& value) { value = in_type(value * factor); });
  }

  skr_dtype dtype_ = GetParam().dtype;
  Sliding sliding_{Grid::real(dtype_, {rows, columns}, 0.5, 1.5), GetParam().masks(),
                   GetParam().method(), SKR_MODE_SAME};
};

TEST_P(ExtremeValues, ReachOnlyTheOutputsThatTheyTouch) {
  for (const Number value : {not_a_number, infinity, in_type(-1e20)}) {
    pixel(40, 61) = value;
    EXPECT_TRUE(sliding_.is_right()) << to_text(value);
  }
}

TEST_P(ExtremeValues, AreFoldedInAtACorner) {
  pixel(0, 0) = infinity;
  pixel(rows - 1, columns - 1) = -infinity;
  sliding_.boundary = SKR_BOUNDARY_WRAP;
  sliding_.masks[0].values[1] = 0;  // which makes a NaN of an infinity
  EXPECT_TRUE(sliding_.is_right());
}

TEST_P(ExtremeValues, LeaveABackgroundOfZerosAlone) {
  scale(sliding_.image, 0);
  pixel(40, 61) = in_type(1e20);
  EXPECT_TRUE(sliding_.is_right());
}

TEST_P(ExtremeValues, MayBeHalfOfTheImage) {
  for (int64_t y = 0; y < rows; ++y) {
    std::fill_n(&pixel(y, 0), columns / 2, in_type(1e20));
  }
  sliding_.boundary = SKR_BOUNDARY_NEAREST;
  EXPECT_TRUE(sliding_.is_right());
}

TEST_P(ExtremeValues, StayInTheirOwnImageOfABatch) {
  sliding_.image.shape = {2, rows / 2, columns};
  for (const Number value : {not_a_number, in_type(1e20)}) {
    pixel(rows / 2, 0) = value;
    EXPECT_TRUE(sliding_.is_right()) << to_text(value);
  }
}

TEST_P(ExtremeValues, MayBeTheFill) {
  for (const Number fill : {not_a_number, -infinity, in_type(1e20)}) {
    sliding_.fill = static_cast<double>(fill);
    EXPECT_TRUE(sliding_.is_right());
  }
}

TEST_P(ExtremeValues, MayBeInTheMask) {
  sliding_.masks = GetParam().masks(0.5, 1);
  for (const Number weight : {not_a_number, infinity}) {
    sliding_.masks[0].values[1] = weight;
    EXPECT_TRUE(sliding_.is_right()) << to_text(weight);
  }
}

TEST_P(ExtremeValues, OverflowOnlyWhereTheSumDoes) {
  sliding_.masks = GetParam().masks(0.95, 1);
  pixel(40, 61) = pixel(41, 62) = in_type(most_of(dtype_) * 0.6);
  EXPECT_TRUE(sliding_.is_right());
}

TEST_P(ExtremeValues, AreAccurateNearBothEndsOfTheRange) {
  const Sliding plain = sliding_;
  const Number large = most_of(dtype_) / 2 / count_of(GetParam().shape);
  const Number small = 1e6 / most_of(dtype_);
  for (const auto& [pixels, weights] : std::vector<std::pair<Number, Number>>{
           {large, 1}, {1, large}, {small, 1}, {1, small}, {small, large}}) {
    sliding_ = plain;
    scale(sliding_.image, pixels);
    scale(sliding_.masks[0], weights);
    EXPECT_TRUE(sliding_.is_right()) << to_text(pixels) << " by " << to_text(weights);
  }
}

INSTANTIATE_TEST_SUITE_P(Small, ExtremeValues,
                         testing::ValuesIn(mask_cases({SKR_F32, SKR_F64}, {{3, 3}},
                                                      {Way::Direct, Way::Fft, Way::Separable})),
                         named);
INSTANTIATE_TEST_SUITE_P(Medium, ExtremeValues,
                         testing::ValuesIn(mask_cases({SKR_F32, SKR_F64}, {{15, 15}},
                                                      {Way::Direct, Way::Fft})),
                         named);
INSTANTIATE_TEST_SUITE_P(Large, ExtremeValues,
                         testing::Values(MaskCase{SKR_F64, {31, 31}, Way::Auto},
                                         MaskCase{SKR_F32, {31, 31}, Way::Fft}),
                         named);

class LargeMasksWithExtremes : public testing::TestWithParam<MaskCase> {};

TEST_P(LargeMasksWithExtremes, KeepOtherOutputsAccurate) {
  const MaskCase& mask = GetParam();
  const Shape shape{mask.shape[0] + 150, mask.shape[1] + 200};
  Sliding sliding{any_image(mask.dtype, shape), mask.masks(), mask.method()};
  sliding.image.values[20 * shape[1] + 30] = not_a_number;
  sliding.image.values.back() = 0x1p70;
  EXPECT_TRUE(sliding.is_right());
}

INSTANTIATE_TEST_SUITE_P(All, LargeMasksWithExtremes,
                         testing::ValuesIn(mask_cases({SKR_F32, SKR_F64},
                                                      {{63, 63}, {127, 127}, {2, 1100}},
                                                      {Way::Fft})),
                         named);

}  // namespace
}  // namespace test
