#include "api/fft/fft_reference.hpp"
#include "support/cpp_checks.hpp"

namespace test {
namespace {

namespace fourier = skerry::fft;
using fourier::Norm;

Value shared(const skerry::Array& array) {
  return Value::made_by([&](skr_array* out) { return skr_array_share(array.handle(), out); });
}

class CppFft : public testing::Test {
 protected:
  testing::AssertionResult is(const skerry::Array& result, skr_fft_kind kind, const Shape& axes,
                              const Shape& lengths, skr_fft_norm norm = SKR_FFT_NORM_BACKWARD) {
    return is_near(shared(result), dft(kind, Signal::read(shared(x)), axes, lengths, norm), SKR_F64,
                   count_of(lengths));
  }

  const skerry::Array x = skerry::upload(noise(90, 1)).reshape({3, 5, 6});
};

TEST_F(CppFft, TransformsTheLastAxisOrAnother) {
  EXPECT_TRUE(is(fourier::fft(x), SKR_FFT_FORWARD, {2}, {6}));
  EXPECT_TRUE(is(fourier::ifft(x, {}, 0), SKR_FFT_INVERSE, {0}, {3}));
  EXPECT_TRUE(
      is(fourier::rfft(x, 7, 1, Norm::ortho), SKR_FFT_REAL_FORWARD, {1}, {7}, SKR_FFT_NORM_ORTHO));
  EXPECT_TRUE(is(fourier::irfft(x), SKR_FFT_REAL_INVERSE, {2}, {10}));
  EXPECT_TRUE(raises([&] { fourier::fft(x, 0); }, SKR_ERROR_ARGUMENT, "at least 1"));
}

TEST_F(CppFft, TransformsSeveralAxesWithNumPysDefaults) {
  EXPECT_TRUE(is(fourier::fft2(x), SKR_FFT_FORWARD, {1, 2}, {5, 6}));
  EXPECT_TRUE(is(fourier::ifft2(x, {2, 7}), SKR_FFT_INVERSE, {1, 2}, {2, 7}));
  EXPECT_TRUE(is(fourier::rfft2(x, {}, {2, 0}), SKR_FFT_REAL_FORWARD, {2, 0}, {6, 3}));
  EXPECT_TRUE(is(fourier::irfft2(x), SKR_FFT_REAL_INVERSE, {1, 2}, {5, 10}));
  EXPECT_TRUE(is(fourier::fftn(x), SKR_FFT_FORWARD, {0, 1, 2}, {3, 5, 6}));
  EXPECT_TRUE(is(fourier::ifftn(x, {2, 7}), SKR_FFT_INVERSE, {1, 2}, {2, 7}));
  EXPECT_TRUE(is(fourier::rfftn(x, {}, {0}, Norm::forward), SKR_FFT_REAL_FORWARD, {0}, {3},
                 SKR_FFT_NORM_FORWARD));
  EXPECT_TRUE(is(fourier::irfftn(x), SKR_FFT_REAL_INVERSE, {0, 1, 2}, {3, 5, 10}));
  EXPECT_TRUE(raises([&] { fourier::fft2(x, {4}); }, SKR_ERROR_ARGUMENT, "1 lengths for 2 axes"));
}

TEST_F(CppFft, GivesFrequenciesShiftsAndWindows) {
  const skerry::Array frequencies = fourier::fftfreq(5, 0.1);
  EXPECT_EQ(fourier::fftshift(frequencies).to_vector<double>(), (Doubles{-4, -2, 0, 2, 4}));
  EXPECT_EQ(fourier::ifftshift(frequencies, {0}).to_vector<double>(), (Doubles{4, -4, -2, 0, 2}));
  EXPECT_EQ(fourier::rfftfreq(4).to_vector<double>(), (Doubles{0, 0.25, 0.5}));
  EXPECT_EQ(frequencies.windows(3, 2).to_vector<double>(), (Doubles{0, 2, 4, 4, -4, -2}));
}

}  // namespace
}  // namespace test
