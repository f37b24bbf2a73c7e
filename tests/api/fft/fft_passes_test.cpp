// Which passes an FFT takes, and what only a GPU's ways of running one could get wrong.
#include <gmock/gmock.h>

#include <future>

#include "api/fft/fft_reference.hpp"
#include "support/one_pass.hpp"

namespace test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::string passes_of(const Value& array) {
  const char* text = nullptr;
  ok(skr_explain(array, &text));
  return text;
}

Value power(const Value& spectrum) { return apply(SKR_OP_SQUARE, apply(SKR_OP_ABS, spectrum)); }

TEST(FftPasses, ExplainShowsTheFormulasOrWhyTheyWereCut) {
  const Value x = grid({60, 64});
  const std::string fused = passes_of(power(fft(SKR_FFT_REAL_FORWARD, x * 2.0)));
  EXPECT_THAT(fused, StartsWith("1 pass"));
  EXPECT_THAT(fused, HasSubstr("real FFT in f64 of [60, 64] along axes [1]"));
  EXPECT_THAT(fused, HasSubstr("multiply(v0, v1)\n  transform v2\n  cf64 v0 = the transform"));
  EXPECT_THAT(passes_of(fft(SKR_FFT_FORWARD, transpose(x))), HasSubstr("reads across rows"));
  EXPECT_THAT(passes_of(power(slice(fft(SKR_FFT_FORWARD, x), {range(1, 50)}))),
              HasSubstr("it is an FFT"));
}

TEST(FftPasses, AFilterOfRowsInALoopTakesTwoAStep) {
  const Value start = grid({30, 64});
  const Value gains = grid({33}, 2);
  const auto run = [&](const Finish& finish) {
    Value u = start;
    for (int step = 0; step < 10; ++step) {
      const Value spectra = finish(finish(fft(SKR_FFT_REAL_FORWARD, u)) * gains);
      u = finish(u + finish(fft(SKR_FFT_REAL_INVERSE, spectra)) * 0.1);
    }
    return u.eval();
  };
  Value result;
  EXPECT_EQ(passes([&] { result = run([](const Value& each) { return each; }); }), 20);
  EXPECT_EQ(result.doubles(), run([](const Value& each) { return each.eval(); }).doubles());
}

TEST(FftPasses, OneThatTwoResultsReadRunsOnce) {
  const Value spectra = fft(SKR_FFT_REAL_FORWARD, grid({30, 64}));
  const Value sizes = apply(SKR_OP_ABS, spectra);
  const Value angles = apply(SKR_OP_ANGLE, spectra);
  sizes.eval();
  EXPECT_THAT(passes_of(angles), testing::Not(HasSubstr("FFT")));
}

TEST(FftPasses, AWaitOrTheNextFftSendsOneThatNothingReads) {
  const Value x = grid({40, 64});
  const Value first = fft(SKR_FFT_REAL_FORWARD, x);
  EXPECT_THAT(passes_of(first), StartsWith("1 pass"));
  const Value second = fft(SKR_FFT_REAL_FORWARD, x);
  EXPECT_THAT(passes_of(first), StartsWith("0 passes"));
  ok(skr_synchronize());
  EXPECT_THAT(passes_of(second), StartsWith("0 passes"));
}

class GpuFft : public testing::TestWithParam<skr_fft_kind> {
 protected:
  void SetUp() override {
    if (default_device() == SKR_DEVICE_CPU) {
      GTEST_SKIP() << "it is about a GPU's kernels and library";
    }
  }

  static std::vector<uint64_t> bits_of(const Value& array) {
    const Value wide = array.cast(SKR_CF64);
    std::vector<uint64_t> words(static_cast<size_t>(2 * wide.info().count));
    ok(skr_array_download(wide, words.data(), 8 * std::ssize(words)));
    return words;
  }

  /// Along axis 1.
  void expect_sums(const Shape& shape, const Signal& x, const Value& result, skr_dtype real) const {
    const int64_t n = shape[1];
    const bool is_inverse = kind_ == SKR_FFT_INVERSE || kind_ == SKR_FFT_REAL_INVERSE;
    EXPECT_TRUE(
        is_near(result, dft_along(kind_, x, 1, n, is_inverse ? n : 1, n / 20 | 1), real, n));
  }

  const skr_fft_kind kind_ = GetParam();
};

INSTANTIATE_TEST_SUITE_P(Each, GpuFft, testing::ValuesIn(fft_kinds));

TEST_P(GpuFft, HasTheSameBitsBeforeAndAfterItsKernelIsCompiled) {
  const std::vector<Shape> shapes{{300, 2},    {150, 9},     {41, 32},     {9, 210},
                                  {5, 1024},   {3, 945},     {2, 16'384},  {3, 60, 21},
                                  {1, 512, 9}, {2, 6000, 3}, {1, 8192, 2}, {1, 10'000, 2}};
  for (size_t i = 0; i < shapes.size(); ++i) {
    const Shape& shape = shapes[i];
    SCOPED_TRACE(testing::PrintToString(shape));
    const skr_dtype real = i % 3 == 2 ? SKR_F64 : SKR_F32;
    const Signal x = Signal::for_kind(kind_, shape, 1);
    const auto under = [&](const char* tuning) {
      const Setting setting("tuning", tuning);
      return fft(kind_, x.upload(real), {1}, {shape[1]}).eval();
    };
    const Value tuned = under("eager");
    expect_sums(shape, x, tuned, real);
    EXPECT_TRUE(bits_of(under("never")) == bits_of(tuned));
  }
}

TEST_P(GpuFft, HasTheSameBitsWithLongFormulas) {
  const Value x = Signal::for_kind(kind_, {7, 256}, 1).upload(SKR_F32);
  const auto make = [&](const char* tuning, const Finish& finish) {
    const Setting setting("tuning", tuning);
    const Value before = finish(apply(SKR_OP_EXP, x) * apply(SKR_OP_SIN, x));
    return bits_of(apply(SKR_OP_TANH, finish(fft(kind_, before)) * 0.01).eval());
  };
  const auto expected = make("never", [](const Value& each) { return each.eval(); });
  EXPECT_TRUE(make("eager", [](const Value& each) { return each; }) == expected);
  EXPECT_TRUE(make("never", [](const Value& each) { return each; }) == expected);
}

TEST_P(GpuFft, LeavesItsInputAloneWhereverTheLibraryReadsIt) {
  for (const Shape& shape : {Shape{6, 22}, {3, 1009}, {2, 22, 5}, {5, 11, 3}, {1, 40'000}}) {
    SCOPED_TRACE(testing::PrintToString(shape));
    const Signal x = Signal::for_kind(kind_, shape, 1);
    const Value aligned = x.upload(SKR_F32);
    const Value flat = reshape(aligned, {count_of(x.shape)});
    const Value longer = concatenate({slice(flat, {range(0, 1)}), flat}, 0, flat.dtype()).eval();
    const Value shifted = reshape(slice(longer, {range(1, count_of(x.shape))}), x.shape);
    for (const Value& input : {aligned, shifted}) {
      expect_sums(shape, x, fft(kind_, input, {1}, {shape[1]}), SKR_F32);
      EXPECT_EQ(Signal::read(input).values, x.values);
    }
  }
}

TEST_P(GpuFft, KeepsANanInItsOwnRowInTheLibraryToo) {
  for (const int64_t n : {11, 22, 26, 44, 62, 127, 254, 1009, 2018, 4 * 1009, 19'683, 40'000}) {
    Signal x = Signal::for_kind(kind_, {4, n}, 1);
    x.values[1] = x.values.back() = NAN;
    const Value result = fft(kind_, x.upload(SKR_F32), {1}, {n});
    const auto is_nan = [](const auto& z) { return std::isnan(std::norm(z)); };
    EXPECT_TRUE(std::ranges::none_of(Signal::read(slice(result, {range(1, 2)})).values, is_nan))
        << n;
  }
}

TEST_P(GpuFft, ThreadsOnTheirOwnStreamsShareMorePlansThanAreKept) {
  const auto work = [&] {
    Stream().use([&] {
      for (int64_t rows = 1; rows <= 40; ++rows) {
        const Signal x = Signal::for_kind(kind_, {rows, 131}, 1);
        expect_sums({rows, 131}, x, fft(kind_, x.upload(SKR_F64), {1}, {131}), SKR_F64);
      }
    });
  };
  const std::array others{std::async(std::launch::async, work),
                          std::async(std::launch::async, work)};
  work();
}

}  // namespace
}  // namespace test
