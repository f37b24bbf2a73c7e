// Worked examples, types, the choice of method, and bad requests.
#include <gmock/gmock.h>

#include <future>

#include "skerry/explain.h"
#include "support/sliding.hpp"

namespace test {
namespace {

using testing::HasSubstr;

constexpr std::array<skr_method, 3> all_methods{SKR_METHOD_AUTO, SKR_METHOD_DIRECT, SKR_METHOD_FFT};

Grid row_of(const Numbers& values, skr_dtype dtype = SKR_F64) {
  return {dtype, {1, std::ssize(values)}, values};
}

Grid all_of(Number value, const Shape& shape, skr_dtype dtype = SKR_F64) {
  return {dtype, shape, Numbers(count_of(shape), value)};
}

Value one_to_36() { return Value::of({4, 9}, ramp(36, 1)); }

TEST(Convolution, GivesTheWorkedExample) {
  const Value result = Sliding{}.run(one_to_36(), {Value::of({3, 3}, ramp(9, 3))});
  EXPECT_TRUE(holds(
      result, {SKR_F64,
               {2, 7},
               {861, 924, 987, 1050, 1113, 1176, 1239, 1428, 1491, 1554, 1617, 1680, 1743, 1806}}));
}

TEST(Convolution, AlignsEvenMasksAsSciPyDoes) {
  for (const skr_method method : all_methods) {
    const Number tolerance = method == SKR_METHOD_FFT ? 1e-13 : 0;
    Sliding sliding{row_of({1, 2, 3, 4}), {row_of({1, 2, 3, 4})}, method, SKR_MODE_SAME};
    EXPECT_TRUE(holds(sliding.run(), row_of({20, 30, 20, 11}), tolerance)) << sliding;
    sliding = {row_of({-1, 2, 3, -2, 0, 1, 2}), {row_of({2, 4, -1, 1})}, method, SKR_MODE_SAME};
    sliding.flip = true;
    EXPECT_THAT(sliding.run().doubles(),
                testing::Pointwise(testing::DoubleNear(tolerance), Doubles{0, 15, 5, -9, 7, 6, 7}))
        << sliding;
  }
}

TEST(Convolution, ExtendsARowAsEachBoundarySays) {
  const std::array<Numbers, 5> extended{{{9, 9, 1, 2, 3, 4, 9, 9},
                                         {3, 4, 1, 2, 3, 4, 1, 2},
                                         {2, 1, 1, 2, 3, 4, 4, 3},
                                         {1, 1, 1, 2, 3, 4, 4, 4},
                                         {3, 2, 1, 2, 3, 4, 3, 2}}};
  for (const skr_boundary boundary : all_boundaries) {
    const Sliding sliding{row_of({1, 2, 3, 4}),
                          {row_of({0, 0, 1, 0, 0})},
                          SKR_METHOD_AUTO,
                          SKR_MODE_FULL,
                          boundary,
                          9};
    EXPECT_TRUE(holds(sliding.run(), row_of(extended.at(boundary)))) << sliding;
  }
}

TEST(Convolution, DefaultsToFullWithZerosAround) {
  const Value row = row_of({1, 2, 3, 4}).upload();
  const Value result =
      Value::made_by([&](skr_array* out) { return skr_convolve2d(row, row, nullptr, out); });
  EXPECT_TRUE(holds(result, row_of({1, 4, 10, 20, 25, 24, 16})));
}

TEST(Convolution, KeepsOneElementAsOneByEveryMethod) {
  for (const skr_method method : all_methods) {
    const Sliding sliding{row_of({5}), {row_of({1, -1})}, method, SKR_MODE_SAME};
    EXPECT_TRUE(holds(sliding.run(), row_of({5}), 1e-14)) << sliding;
  }
}

TEST(Convolution, FoldsABoundaryAsOftenAsAWideMaskNeeds) {
  for (const skr_method method : all_methods) {
    for (const skr_boundary boundary : all_boundaries) {
      for (const skr_mode mode : {SKR_MODE_FULL, SKR_MODE_SAME}) {
        const Sliding sliding{any_image(SKR_F64, {10, 3}), MaskCase{SKR_F64, {10, 10}}.masks(),
                              method, mode, boundary};
        EXPECT_TRUE(sliding.is_right());
      }
    }
  }
}

TEST(Convolution, SpreadsOneNaNOverNineOutputsByEveryMethod) {
  for (const skr_method method : all_methods) {
    Sliding sliding{all_of(1, {32, 32}), {all_of(1, {3, 3})}, method};
    sliding.image.values[16 * 32 + 16] = not_a_number;
    EXPECT_THAT(sliding.run().doubles(), testing::Contains(testing::IsNan()).Times(9)) << sliding;
  }
}

TEST(Convolution, SumsIntegersIn64Bits) {
  const Grid square = all_of(256, {2, 2}, SKR_U16);
  EXPECT_TRUE(holds(Sliding{square, {square}}.run(), row_of({262144}, SKR_I64)));
  const Sliding wrapping{Grid::varied(SKR_I64, {20, 30}), {Grid::varied(SKR_U64, {2, 2}, 1)}};
  EXPECT_TRUE(wrapping.is_right());
}

TEST(Convolution, DropsNoTinyWeight) {
  const Sliding sliding{all_of(1, {3, 3}), {all_of(1e-17, {3, 3})}};
  EXPECT_TRUE(holds(sliding.run(), row_of({9e-17}), 1e-15));
}

TEST(Convolution, SumsWholeF32NumbersExactly) {
  for (const int64_t side : {3, 15}) {
    const Grid image = Grid::whole(SKR_F32, {60, 90}, 2049, 8191);
    const Grid mask = Grid::whole(SKR_F32, {side, side}, 1, 8);
    const Sliding exact{image.cast(SKR_I64), {mask.cast(SKR_I64)}};
    for (const skr_method method : all_methods) {
      const Grid sums = Grid::read(Sliding{image, {mask}, method}.run());
      EXPECT_TRUE(exact.gives(sums.cast(SKR_I64).upload()));
    }
  }
}

TEST(Convolution, KeepsAnFftWithinItsBoundWhenNothingCancels) {
  for (const MaskCase& mask : mask_cases({SKR_F32, SKR_F64}, {{15, 15}, {63, 63}}, {Way::Fft})) {
    const Grid image = Grid::real(mask.dtype, {120, 200}, 0.9, 1);
    EXPECT_TRUE((Sliding{image, mask.masks(0.9, 1), SKR_METHOD_FFT}.is_right()));
    Grid point = all_of(0, mask.shape, mask.dtype);
    point.values[20] = 1;
    EXPECT_TRUE((Sliding{image, {point}, SKR_METHOD_FFT}.is_right()));
  }
}

TEST(Convolution, GivesEachThreadTheResultOfItsOwnMask) {
  const Value image = Value::full({150, 200}, 1).eval();
  std::vector<std::future<void>> threads;
  for (const double weight : {1.0, 2.0}) {
    for (const MaskCase& mask :
         {MaskCase{SKR_F64, {3, 3}}, MaskCase{SKR_F64, {15, 15}, Way::Fft}}) {
      threads.push_back(std::async(std::launch::async, [&image, weight, mask] {
        const Sliding sliding{{}, {}, mask.method()};
        const double sum = weight * static_cast<double>(count_of(mask.shape));
        Stream().use([&] {
          for (int i = 0; i < 20; ++i) {
            const Doubles sums =
                sliding.run(image, {all_of(weight, mask.shape).upload()}).doubles();
            ASSERT_NEAR(std::ranges::min(sums), sum, 1e-9) << mask;
            ASSERT_NEAR(std::ranges::max(sums), sum, 1e-9) << mask;
          }
        });
      }));
    }
  }
  std::ranges::for_each(threads, &std::future<void>::get);
}

TEST(Convolution, TakesMoreThan65535ImagesOrTiles) {
  const Value mask = Value::of({2, 1}, Doubles{1, 1});
  EXPECT_TRUE(Sliding{}.run(Value::of({70'000, 2, 1}, ramp(140'000)), {mask}).doubles() ==
              ramp(70'000, 1, 4));
  EXPECT_TRUE(Sliding{}.run(Value::of({4'500'000, 1}, ramp(4'500'000)), {mask}).doubles() ==
              ramp(4'499'999, 1, 2));
}

TEST(Convolution, GivesNothingForAnEmptyBatchOrImage) {
  for (const skr_method method : all_methods) {
    const Grid mask = all_of(1, {9, 9});
    EXPECT_TRUE((Sliding{all_of(1, {0, 10, 12}), {mask}, method}.is_right()));
    EXPECT_TRUE((Sliding{all_of(1, {4, 0}), {mask}, method, SKR_MODE_SAME}.is_right()));
  }
}

TEST(Convolution, RunsNoPassOfALongSeparableMaskOverAnEmptyImage) {
  const Value rows = Value::full({2, 4}, 1).eval();
  const Value image = slice(concatenate({rows, rows}, 0, SKR_F64), {whole_axis, range(1, 0)});
  const Value line = Value::full({300}, 1);
  skr_convolve_options same{};
  same.size = sizeof same;
  same.mode = SKR_MODE_SAME;
  const auto filter = [&](skr_array* out) {
    return skr_correlate2d_separable(image, line, line, &same, out);
  };
  EXPECT_EQ(passes([&] { EXPECT_EQ(Value::made_by(filter).shape(), (Shape{4, 0})); }), 0);
}

class ConvolutionTypes : public testing::TestWithParam<skr_dtype> {};

TEST_P(ConvolutionTypes, GiveTheWiderFloatOrI64) {
  const skr_dtype dtype = GetParam();
  const std::array<skr_dtype, 3> others{dtype, SKR_F32, SKR_F64};
  for (const skr_dtype other : others) {
    EXPECT_TRUE((Sliding{any_image(dtype, {9, 12}), {any_image(other, {3, 3})}}.is_right()));
    EXPECT_TRUE((Sliding{any_image(other, {9, 12}), {any_image(dtype, {3, 3})}}.is_right()));
  }
  const std::vector masks{any_image(SKR_F32, {3}), any_image(dtype, {3})};
  EXPECT_TRUE((Sliding{any_image(SKR_U8, {9, 12}), masks}.is_right()));
}

INSTANTIATE_TEST_SUITE_P(All, ConvolutionTypes, testing::ValuesIn(all_dtypes), dtype_test_name);

/// The line of the explanation that sums up the correlation.
std::string summary_of(const MaskCase& mask) {
  const Sliding sliding{all_of(1, {512, 512}, mask.dtype), mask.masks(), mask.method()};
  ok(skr_explain_begin());
  sliding.run().eval();
  const char* explanation = nullptr;
  ok(skr_explain_end(&explanation));
  const std::string text = explanation;
  const size_t word = text.find("correlation");
  const size_t start = text.rfind('\n', word) + 1;
  return text.substr(start, text.find('\n', word) - start);
}

TEST(Convolution, ExplainsWhichMethodRan) {
  EXPECT_THAT(summary_of({SKR_F64, {15, 15}, Way::Direct}), HasSubstr("direct"));
  EXPECT_THAT(summary_of({SKR_F64, {3, 3}, Way::Fft}), HasSubstr("fft"));
  EXPECT_THAT(summary_of({SKR_F64, {3, 3}, Way::Separable}), HasSubstr("separable"));
}

TEST(Convolution, ChoosesAnFftOnlyForLargeMasksOfFloats) {
  EXPECT_THAT(summary_of({SKR_F64, {7, 7}, Way::Auto}), HasSubstr("direct"));
  EXPECT_THAT(summary_of({SKR_F64, {63, 63}, Way::Auto}), HasSubstr("fft"));
  EXPECT_THAT(summary_of({SKR_I64, {31, 31}, Way::Auto}), HasSubstr("direct"));
}

testing::AssertionResult is_refused(const Sliding& sliding, skr_status status,
                                    std::initializer_list<std::string> words) {
  return throws([&] { sliding.run(); }, status, words);
}

TEST(ConvolutionErrors, NameBadShapes) {
  const Grid image = all_of(1, {4, 9});
  const Grid mask = all_of(1, {3, 3});
  const Grid line = all_of(1, {3});
  EXPECT_TRUE(is_refused({image, {all_of(1, {5, 2})}}, SKR_ERROR_SHAPE, {"[5, 2]", "[4, 9]"}));
  EXPECT_TRUE(is_refused({image, {all_of(1, {2, 10})}}, SKR_ERROR_SHAPE, {"[2, 10]", "[4, 9]"}));
  EXPECT_TRUE(is_refused({image, {all_of(1, {5, 10})}}, SKR_ERROR_SHAPE, {"[5, 10]", "[4, 9]"}));
  EXPECT_TRUE(is_refused({image, {all_of(1, {5}), line}}, SKR_ERROR_SHAPE, {"[5, 3]", "[4, 9]"}));
  EXPECT_TRUE(is_refused({image, {all_of(1, {0, 2})}}, SKR_ERROR_SHAPE, {"empty", "[0, 2]"}));
  EXPECT_TRUE(is_refused({image, {line, all_of(1, {0})}}, SKR_ERROR_SHAPE, {"empty"}));
  EXPECT_TRUE(is_refused({line, {mask}}, SKR_ERROR_SHAPE, {"image", "rank", "[3]"}));
  EXPECT_TRUE(is_refused({image, {line}}, SKR_ERROR_SHAPE, {"mask", "rank", "[3]"}));
  EXPECT_TRUE(is_refused({image, {line, mask}}, SKR_ERROR_SHAPE, {"rank 1", "[3, 3]"}));
  EXPECT_TRUE(is_refused({all_of(1, {0, 9}), {mask}, SKR_METHOD_AUTO, SKR_MODE_FULL},
                         SKR_ERROR_SHAPE, {"empty", "[0, 9]"}));
}

TEST(ConvolutionErrors, NameBadOptions) {
  const Grid floats = all_of(1, {3, 3});
  const Grid integers = floats.cast(SKR_I32);
  const Grid line = all_of(1, {3});
  EXPECT_TRUE(is_refused({floats, {floats}, 3}, SKR_ERROR_ARGUMENT, {"3", "method"}));
  EXPECT_TRUE(is_refused({floats, {floats}, 0, 7}, SKR_ERROR_ARGUMENT, {"7", "mode"}));
  EXPECT_TRUE(is_refused({floats, {floats}, 0, 0, -1}, SKR_ERROR_ARGUMENT, {"-1", "boundary"}));
  EXPECT_TRUE(is_refused({integers, {integers}, SKR_METHOD_FFT}, SKR_ERROR_TYPE, {"fft", "i32"}));
  EXPECT_TRUE(
      is_refused({floats, {line, line}, SKR_METHOD_FFT}, SKR_ERROR_ARGUMENT, {"fft", "separable"}));
  for (const double fill : {0.5, 1e19, double{not_a_number}}) {
    EXPECT_TRUE(is_refused({integers, {integers}, 0, SKR_MODE_SAME, SKR_BOUNDARY_FILL, fill},
                           SKR_ERROR_ARGUMENT, {"fill", "integer"}));
  }
}

TEST(ConvolutionErrors, NameBadArguments) {
  const Value image = one_to_36();
  skr_array result = 0;
  const skr_convolve_options options{sizeof options, 0, 0, 0, 0, 0, 1};
  EXPECT_TRUE(
      failed(skr_correlate2d(image, image, &options, &result), SKR_ERROR_ARGUMENT, {"reserved"}));
  EXPECT_TRUE(
      failed(skr_correlate2d(image, image, nullptr, nullptr), SKR_ERROR_NULL_POINTER, {"result"}));
  EXPECT_TRUE(failed(skr_convolve2d(image, 0, nullptr, &result), SKR_ERROR_HANDLE));
  EXPECT_EQ(result, 0U);
}

}  // namespace
}  // namespace test
