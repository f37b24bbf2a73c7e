#include <algorithm>
#include <cmath>

#include "support/filters.hpp"
#include "support/sliding.hpp"

namespace test {
namespace {

Sliding filtering(const Grid& image, const Grid& column, const Grid& row,
                  skr_boundary boundary = symmetric, double fill = 0) {
  return {image, {column, row}, SKR_METHOD_AUTO, SKR_MODE_SAME, boundary, fill};
}

TEST(Filters, AGaussianReachesFourSigmasUnlessToldOtherwise) {
  const Grid image = any_image(SKR_F64, {2, 30, 40});
  const Value pixels = image.upload();
  EXPECT_TRUE(filtering(image, bell(3.7, 15), bell(3.7, 15)).gives(gaussian(pixels, 3.7)));
  EXPECT_TRUE(filtering(image, bell(3.7, 1), bell(3.7, 1)).gives(gaussian(pixels, 3.7, 1)));
  EXPECT_TRUE(filtering(image, bell(10, 40), bell(10, 40)).gives(gaussian(pixels, 10)));
  EXPECT_TRUE(holds(gaussian(pixels, 1e-300), image));
}

TEST(Filters, AnEvenBoxLeansTowardsTheStart) {
  const Value row = Value::of({1, 5}, Doubles{4, 8, 16, 32, 64});
  EXPECT_EQ(box(row, 1, 4).doubles(), (Doubles{6, 8, 15, 30, 44}));
}

TEST(Filters, SobelIsPositiveWhereValuesRiseAlongItsAxis) {
  const Value image = Value::of({3, 4}, ramp(12));
  EXPECT_EQ(sobel(image, 1).doubles(), (Doubles{4, 8, 8, 4, 4, 8, 8, 4, 4, 8, 8, 4}));
  EXPECT_EQ(sobel(image, -2).doubles(), (Doubles{16, 16, 16, 16, 32, 32, 32, 32, 16, 16, 16, 16}));
}

TEST(Filters, TakeEveryBoundary) {
  const Grid image = any_image(SKR_F64, {2, 30, 40});
  const Value pixels = image.upload();
  const Grid thirds = line_of(Numbers(3, 1.0L / 3));
  for (const skr_boundary boundary : all_boundaries) {
    EXPECT_TRUE(filtering(image, bell(2, 1), bell(2, 1), boundary, 0.5)
                    .gives(gaussian(pixels, 2, 1, boundary, 0.5)));
    EXPECT_TRUE(
        filtering(image, thirds, thirds, boundary, 0.5).gives(box(pixels, 3, 3, boundary, 0.5)));
    EXPECT_TRUE(filtering(image, line_of({-1, 0, 1}), line_of({1, 2, 1}), boundary, 0.5)
                    .gives(sobel(pixels, 1, boundary, 0.5)));
  }
}

TEST(Filters, GiveAFloatThatHoldsTheImagesValues) {
  for (const skr_dtype dtype : all_dtypes) {
    const skr_dtype result = dtype == SKR_F32 || bytes_of(dtype) <= 2 ? SKR_F32 : SKR_F64;
    const Grid image = any_image(dtype, {6, 8});
    EXPECT_TRUE(filtering(image, line_of({1, 2, 1}, result), line_of({-1, 0, 1}, result))
                    .gives(sobel(image.upload(), -1)));
    EXPECT_EQ(gaussian(image.upload(), 1, 1).dtype(), result);
    EXPECT_EQ(box(image.upload(), 3, 3).dtype(), result);
  }
}

TEST(Filters, ASigmaOfZeroLeavesTheValuesAlone) {
  const Grid image = Grid::varied(SKR_F64, {9, 11});
  EXPECT_TRUE(holds(gaussian(image.upload(), 0), image));
  EXPECT_TRUE(holds(gaussian(image.upload(), 0, 3), image));
  const Grid bytes = Grid::varied(SKR_U8, {9, 11});
  EXPECT_TRUE(holds(gaussian(bytes.upload(), 0), bytes.cast(SKR_F32)));
}

TEST(Filters, ABoxMeanOfOnesAmongZerosReachesOne) {
  Grid row{SKR_I32, {1, 27}, Numbers(27, 0)};
  std::fill_n(row.values.begin() + 9, 9, 1);
  EXPECT_EQ(std::ranges::count(box(row.upload(), 1, 6).doubles(), 1), 4);
}

TEST(Filters, ABoxMeanIsTheExactSumDividedOnce) {
  for (const auto& [dtype, most] :
       std::vector<std::pair<skr_dtype, int64_t>>{{SKR_U8, 255},
                                                  {SKR_U16, 65535},
                                                  {SKR_F32, 1 << 24},
                                                  {SKR_I32, INT32_MAX},
                                                  {SKR_I64, int64_t{1} << 40},
                                                  {SKR_F64, int64_t{1} << 40}}) {
    for (const Shape& sides : {Shape{3, 7}, Shape{31, 31}, Shape{71, 5}}) {
      const Grid image = Grid::whole(dtype, {40, 50}, most / 2, most);
      const std::vector<Grid> ones{line_of(Numbers(sides[0], 1), SKR_I64),
                                   line_of(Numbers(sides[1], 1), SKR_I64)};
      const Value found = box(image.upload(), sides[0], sides[1], SKR_BOUNDARY_FILL, 9);
      Grid means =
          Grid::read(filtering(image.cast(SKR_I64), ones[0], ones[1], SKR_BOUNDARY_FILL, 9).run());
      means.dtype = SKR_F64;
      for (Number& value : means.values) {
        value = static_cast<double>(value) / static_cast<double>(count_of(sides));
      }
      EXPECT_TRUE(holds(found, means.cast(found.dtype()))) << name_of(dtype) << ", " << sides[0];
    }
  }
}

TEST(Filters, ABoxMeanOfTheLargestFloatsIsFinite) {
  for (const skr_dtype dtype : {SKR_F32, SKR_F64}) {
    const Grid image{dtype, {5, 5}, Numbers(25, converted(most_of(dtype) * 0.99, SKR_F64, dtype))};
    for (const int64_t side : {3, 71}) {
      EXPECT_TRUE(holds(box(image.upload(), side, 7), image, 80 * epsilon_of(dtype)));
    }
  }
}

TEST(Filters, KeepAFlatRegionOfIntegersExactly) {
  for (const skr_dtype dtype : {SKR_BOOL, SKR_I8, SKR_U8, SKR_U16, SKR_I32, SKR_I64, SKR_U64}) {
    for (const Number level :
         {most_of(dtype), std::trunc(least_of(dtype) * 0.7L + most_of(dtype) * 0.2L)}) {
      const Grid flat{dtype, {10, 10}, Numbers(100, level)};
      const Value image = Grid::varied(dtype, {120, 130}).upload();
      slice(image, {range(0, 100), range(30, 100)}).assign(slice(flat.upload(), {at(0), at(0)}));
      for (const Value& smooth : {gaussian(image, 2), gaussian(image, 10), box(image, 9, 9),
                                  box(image, 31, 31), box(image, 71, 5)}) {
        EXPECT_TRUE(holds(slice(smooth, {range(0, 10), range(120, 10)}), flat.cast(smooth.dtype())))
            << name_of(dtype);
      }
    }
  }
}

TEST(Filters, AGaussianOfIntegersTakesEveryBoundaryAndReach) {
  for (const auto& [dtype, result] : {std::pair(SKR_U8, SKR_F32), std::pair(SKR_I32, SKR_F64)}) {
    for (const Shape& shape : {Shape{2, 45, 150}, Shape{1, 3}, Shape{40, 2}}) {
      const Grid image = Grid::whole(dtype, shape, 0, 255);
      for (const int sigma : {2, 10}) {
        const Grid weights = bell(sigma, 4 * sigma).cast(result);
        for (const skr_boundary boundary : all_boundaries) {
          EXPECT_TRUE(filtering(image, weights, weights, boundary, 0.5)
                          .gives(gaussian(image.upload(), sigma, -1, boundary, 0.5)));
        }
        const double fill = -HUGE_VAL;
        EXPECT_TRUE(filtering(image, weights, weights, SKR_BOUNDARY_FILL, fill)
                        .gives(gaussian(image.upload(), sigma, -1, SKR_BOUNDARY_FILL, fill)));
      }
    }
  }
}

TEST(Filters, NameWhatIsWrongWithARequest) {
  const Value image = Value::full({2, 4, 9}, 1);
  for (const double sigma : {-1.0, 1e300, std::nan("")}) {
    EXPECT_TRUE(throws([&] { gaussian(image, sigma); }, SKR_ERROR_ARGUMENT, {"sigma"}));
  }
  EXPECT_TRUE(throws([&] { gaussian(image, 1, -2); }, SKR_ERROR_ARGUMENT, {"radius", "-2"}));
  EXPECT_TRUE(throws([&] { gaussian(image, 1, 1, 5); }, SKR_ERROR_ARGUMENT, {"boundary", "5"}));
  EXPECT_TRUE(throws([&] { box(image, 3, 0); }, SKR_ERROR_ARGUMENT, {"sides", "[3, 0]"}));
  EXPECT_TRUE(throws([&] { box(image, INT64_MAX, 3); }, SKR_ERROR_ARGUMENT, {"sides"}));
  EXPECT_TRUE(throws([&] { sobel(image, 0); }, SKR_ERROR_INDEX, {"last two", "axis 0"}));
  EXPECT_TRUE(throws([&] { sobel(image, 3); }, SKR_ERROR_INDEX, {"3"}));
  EXPECT_TRUE(throws([&] { sobel(Value::of(ramp(5)), 0); }, SKR_ERROR_SHAPE, {"rank", "[5]"}));
}

}  // namespace
}  // namespace test
