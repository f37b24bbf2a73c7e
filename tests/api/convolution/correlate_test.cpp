// Correlation over one, two or three of an array's axes.
#include <algorithm>
#include <complex>

#include "api/convolution/correlation_reference.hpp"

namespace test {
namespace {

Correlating any_correlation(Random& random) {
  Shape shape(between(1, 4, random));
  std::ranges::generate(shape, [&] { return between(1, shape.size() > 2 ? 7 : 40, random); });
  const Shape axes = any_axes(shape.size(), random);
  const auto mode = static_cast<skr_mode>(between(0, 2, random));
  // Few shapes of mask, since a GPU compiles for each.
  Shape sides;
  for (const int64_t axis : axes) {
    sides.push_back(std::array{1, 2, 3, 9}.at(between(0, 3, random)));
    shape[axis] += mode == SKR_MODE_VALID ? sides.back() - 1 : 0;
  }
  const skr_dtype dtype = all_dtypes.at(between(0, 10, random));
  const bool has_floats = is_float(dtype) || between(0, 1, random) == 1;
  return {any_image(dtype, shape),
          any_image(has_floats ? dtype == SKR_F32 ? SKR_F32 : SKR_F64 : SKR_I16, sides),
          axes,
          mode,
          all_boundaries.at(between(0, 4, random)),
          3,
          static_cast<skr_method>(between(0, has_floats ? 2 : 1, random)),
          between(0, 1, random) == 1};
}

TEST(Correlate, AgreesWithLoopsOverAnyAxesOfAnyType) {
  Random random(18);
  for (int trial = 0; trial < 120; ++trial) {
    EXPECT_TRUE(any_correlation(random).is_right());
  }
}

TEST(Correlate, AlignsAnEvenMaskAsScipySignalDoes) {
  Correlating work{{SKR_F64, {4}, {1, 2, 4, 8}}, {SKR_F64, {2}, {1, 100}}, {0}};
  EXPECT_EQ(work.run(work.image.upload()).doubles(), (Doubles{100, 201, 402, 804}));
  work.flip = true;
  EXPECT_EQ(work.run(work.image.upload()).doubles(), (Doubles{1, 102, 204, 408}));
}

TEST(Correlate, ConjugatesAComplexMaskWhichAConvolutionDoesNot) {
  using Complexes = std::vector<std::complex<double>>;
  const Complexes values{{1, 2}, {0, -1}, {3, 0}};
  const Value signal = Value::of_bytes(SKR_CF64, {3}, values.data());
  const Value mask = Value::of_bytes(SKR_CF64, {2}, values.data());
  const auto by = [&](auto function) {
    return Value::made_by(
               [&](skr_array* out) { return function(signal, mask, 0, nullptr, nullptr, out); })
        .template read<std::complex<double>>();
  };
  EXPECT_EQ(by(skr_correlate), (Complexes{{-2, 1}, {6, 0}, {-2, 2}, {3, -6}}));
  EXPECT_EQ(by(skr_convolve), (Complexes{{-3, 4}, {4, -2}, {2, 6}, {0, -3}}));
}

TEST(Correlate, TakesLongSignalsAndMasksOfAnyLength) {
  int turn = 0;
  for (const int64_t taps : {1, 15, 255, 257, 1025, 4095, 8191, 20'011, 70'000}) {
    for (const skr_dtype dtype : {SKR_F32, SKR_F64}) {
      Correlating work{any_image(dtype, {2, 40'009}), any_image(dtype, {taps}), {1}};
      work.mode = all_modes.at(taps > 40'009 ? turn % 2 : turn % 3);
      work.boundary = all_boundaries.at(turn++ % 5);
      work.fill = 0.5;
      EXPECT_TRUE(work.is_right(std::min<int64_t>(taps, 64)));
      work.method = taps < 2000 ? SKR_METHOD_DIRECT : SKR_METHOD_FFT;
      EXPECT_TRUE(work.is_right());
    }
  }
}

TEST(Correlate, TakesTwoSignalsOfAMillionSamples) {
  const Grid signal = any_image(SKR_F32, {1'000'003});
  EXPECT_TRUE((Correlating{signal, signal, {0}, SKR_MODE_FULL}.is_right(8)));
}

TEST(Correlate, TakesAMaskThatIsFarLargerThanItsImage) {
  for (const bool flip : {false, true}) {
    Correlating work{
        any_image(SKR_F32, {3, 2}), any_image(SKR_I8, {70, 90}), {0, 1}, SKR_MODE_FULL};
    work.flip = flip;
    EXPECT_TRUE(work.is_right());
    work.image.values[0] = not_a_number;
    EXPECT_TRUE(work.is_right());
  }
}

TEST(Correlate, SumsLongSignalsOfIntegersExactly) {
  for (const int64_t most : {int64_t{255}, int64_t{1} << 30, int64_t{1} << 61}) {
    const Grid signal = Grid::whole(SKR_I64, {30'000}, -most, most);
    const Grid mask = Grid::whole(SKR_I64, {5000}, -most, most);
    EXPECT_TRUE((Correlating{signal, mask, {0}, SKR_MODE_FULL, SKR_BOUNDARY_FILL, -7}.is_right()));
  }
}

TEST(Correlate, AnFftKeepsSilenceFaintSoundAndANanInTheirPlaces) {
  for (const skr_dtype dtype : {SKR_F32, SKR_F64}) {
    for (const int64_t taps : {300, 3000}) {
      Correlating work{Grid::real(dtype, {60'000}, 0, 1), Grid::real(dtype, {taps}, 0, 1), {0}};
      Numbers& samples = work.image.values;
      std::fill_n(samples.begin() + 1000, 15'000, 0);
      std::for_each_n(samples.begin() + 20'000, 15'000, [](Number& value) { value /= 1 << 30; });
      samples[50'000] = not_a_number;
      work.method = SKR_METHOD_FFT;
      const Value found = work.run(work.image.upload());
      EXPECT_TRUE(work.gives(found));
      const Doubles values = found.doubles();
      EXPECT_EQ(std::ranges::count(values, 0), 15'001 - taps);
      EXPECT_EQ(std::ranges::count_if(values, [](double x) { return std::isnan(x); }), taps);
    }
  }
}

TEST(Correlate, AnFftGivesWholeNumbersExactly) {
  Correlating work{Grid::whole(SKR_F32, {50'000}, 0, 255), Grid::whole(SKR_F32, {999}, 0, 9), {0}};
  work.method = SKR_METHOD_FFT;
  EXPECT_TRUE(work.is_right(0));
}

TEST(Correlate, TakesLargeVolumes) {
  int turn = 0;
  for (const Shape& sides : {Shape{3, 3, 3}, {7, 7, 7}, {2, 9, 4}, {5, 1, 1}, {20, 3, 12}}) {
    for (const auto& [image, mask] :
         {std::pair(SKR_F32, SKR_F32), {SKR_U8, SKR_F64}, {SKR_I16, SKR_I8}}) {
      const Correlating work{
          any_image(image, {2, 29, 45, 71}), any_image(mask, sides),      {1, 2, 3},
          all_modes.at(turn % 4 % 3),        all_boundaries.at(turn % 5), 2};
      EXPECT_TRUE(work.is_right());
      ++turn;
    }
  }
}

TEST(Correlate, ReadsAViewAndWritesOverItsImage) {
  const Grid stored = any_image(SKR_F64, {70, 41, 30});
  const Correlating work{transpose(stored, {2, 1, 0}), any_image(SKR_F64, {3, 3, 3}), {0, 1, 2}};
  const Value view = transpose(stored.upload());
  work.run(view, view);
  EXPECT_TRUE(work.gives(view));
}

TEST(Correlate, AnEmptyArrayGivesAnEmptyOne) {
  const Grid mask = any_image(SKR_F32, {3});
  EXPECT_TRUE((Correlating{{SKR_U8, {0}, {}}, mask, {0}}.is_right()));
  EXPECT_TRUE((Correlating{{SKR_F32, {5, 0}, {}}, mask, {0}, SKR_MODE_FULL}.is_right()));
}

TEST(Correlate, NamesWhatIsWrong) {
  const Value image = Value::full({4, 5}, 1);
  const auto attempt = [&](const Shape& sides, const Shape& axes) {
    return [=] { Correlating{{}, any_image(SKR_F64, sides), axes, SKR_MODE_VALID}.run(image); };
  };
  EXPECT_TRUE(throws(attempt({2}, {2}), SKR_ERROR_INDEX, {"axis 2", "[4, 5]"}));
  EXPECT_TRUE(throws(attempt({2, 2}, {1, -1}), SKR_ERROR_ARGUMENT, {"axis 1 twice"}));
  EXPECT_TRUE(throws(attempt({2, 2}, {1}), SKR_ERROR_ARGUMENT, {"one for each"}));
  EXPECT_TRUE(throws(attempt({2, 2, 2}, {}), SKR_ERROR_SHAPE, {"more axes"}));
  EXPECT_TRUE(throws(attempt({1, 1, 1, 1}, {}), SKR_ERROR_SHAPE, {"rank 1, 2 or 3"}));
  EXPECT_TRUE(throws(attempt({0}, {0}), SKR_ERROR_SHAPE, {"mask is empty"}));
  EXPECT_TRUE(throws(attempt({5}, {0}), SKR_ERROR_SHAPE, {"doesn't fit"}));
}

}  // namespace
}  // namespace test
