// A transform of rows shares its pass with the formulas around it, and that never changes a bit.
#include "api/fft/fft_reference.hpp"
#include "support/one_pass.hpp"

namespace test {
namespace {

Value power_of(const Value& spectrum, const Finish& finish) {
  const Value magnitude = finish(apply(SKR_OP_ABS, spectrum));
  return magnitude * magnitude;
}

/// Frames of `length` samples that overlap by three quarters, from each of two channels.
void expect_spectrogram_in_one_pass(int64_t length, int64_t frames, skr_dtype dtype) {
  const int64_t hop = (length + 3) / 4;
  const Value sound = grid({2, length + (frames - 1) * hop}).cast(dtype).eval();
  const Value taper = grid({length}, 2).cast(dtype).eval();
  expect_one_pass([&](const Finish& finish) {
    const Value tapered = finish(windows(sound, length, hop, 1) * taper);
    return power_of(finish(fft(SKR_FFT_REAL_FORWARD, tapered)), finish);
  });
}

TEST(FftFusion, MakesASpectrogramOnePass) {
  expect_spectrogram_in_one_pass(1024, 37, SKR_F32);
  expect_spectrogram_in_one_pass(64, 301, SKR_F64);
}

TEST(FftFusion, TakesRowsOfAnyLengthOnTheCpu) {
  const Setting device("device", "cpu");
  for (const int64_t length : {1, 3, 131, 1000, 1031, 5000}) {
    expect_spectrogram_in_one_pass(length, 11, SKR_F32);
  }
  expect_spectrogram_in_one_pass(150'000, 1, SKR_F64);
}

TEST(FftFusion, PadsAndCastsTheInputOnTheWay) {
  const Value samples = Grid::whole(SKR_I16, {21, 200}, -999, 999).upload();
  expect_one_pass([&](const Finish& finish) {
    const Value floats = finish(samples.cast(SKR_F32));
    return apply(SKR_OP_IMAG, finish(fft(SKR_FFT_FORWARD, floats, {1}, {256})));
  });
}

TEST(FftFusion, TakesAFormulaOnEitherSideAlone) {
  const Value spectra = Signal::for_kind(SKR_FFT_REAL_INVERSE, {3, 9, 256}, 2).upload(SKR_F64);
  const Value turned = transpose(spectra, {1, 0, 2});
  const Value gains = grid({9, 1, 1});
  expect_one_pass(
      [&](const Finish& finish) { return fft(SKR_FFT_REAL_INVERSE, finish(turned * gains)); });
  expect_one_pass(
      [&](const Finish& finish) { return finish(fft(SKR_FFT_REAL_INVERSE, turned)) * gains; });
}

TEST(FftFusion, LeavesAPendingResultItsOldInput) {
  const Value x = Value::of({1, 2, 3, 4});
  const Value spectrum = apply(SKR_OP_REAL, fft(SKR_FFT_REAL_FORWARD, x));
  slice(x, {at(0)}).assign(Value(100));
  EXPECT_EQ(spectrum.doubles(), (Doubles{10, -2, -2}));
}

TEST(FftFusion, MayWriteAResultOverItsOwnInput) {
  const Value x = grid({40, 64});
  const auto smoothed = [&] {
    return fft(SKR_FFT_REAL_INVERSE, fft(SKR_FFT_REAL_FORWARD, x) * 0.5);
  };
  const Doubles expected = smoothed().doubles();
  const Value reversed = slice(x, {range(39, 40, -1)});
  reversed.assign(smoothed());
  EXPECT_EQ(reversed.doubles(), expected);
}

}  // namespace
}  // namespace test
