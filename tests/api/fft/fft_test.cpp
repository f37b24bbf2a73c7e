#include <gmock/gmock.h>

#include "api/fft/fft_reference.hpp"

namespace test {
namespace {

constexpr std::array<skr_dtype, 2> precisions{SKR_F32, SKR_F64};

/// Transforms an array over `shape`, and compares it with the sums.
void expect_sums(skr_fft_kind kind, const Shape& shape, const Shape& axes) {
  Shape lengths;
  for (const int64_t axis : axes) {
    lengths.push_back(shape[static_cast<size_t>(axis)]);
  }
  const Signal x = Signal::for_kind(kind, shape, static_cast<size_t>(axes.back()));
  const Signal expected = dft(kind, x, axes, lengths);
  for (const skr_dtype real : precisions) {
    EXPECT_TRUE(
        is_near(fft(kind, x.upload(real), axes, lengths), expected, real, count_of(lengths)))
        << "kind " << kind << " in type " << real << " of " << testing::PrintToString(shape)
        << " along " << testing::PrintToString(axes);
  }
}

TEST(Fft, GivesTheTextbookValuesOfFourPoints) {
  using Spectrum = std::vector<std::complex<double>>;
  const Value x = Value::of({1, 2, 3, 4});
  EXPECT_EQ(fft(SKR_FFT_FORWARD, x).read<std::complex<double>>(),
            (Spectrum{10, {-2, 2}, -2, {-2, -2}}));
  EXPECT_EQ(fft(SKR_FFT_INVERSE, x).read<std::complex<double>>(),
            (Spectrum{2.5, {-0.5, -0.5}, -0.5, {-0.5, 0.5}}));
  const Value half = fft(SKR_FFT_REAL_FORWARD, x);
  EXPECT_EQ(half.read<std::complex<double>>(), (Spectrum{10, {-2, 2}, -2}));
  EXPECT_EQ(fft(SKR_FFT_REAL_INVERSE, half).doubles(), x.doubles());
}

class FftKinds : public testing::TestWithParam<skr_fft_kind> {
 protected:
  const skr_fft_kind kind = GetParam();
};

INSTANTIATE_TEST_SUITE_P(Each, FftKinds, testing::ValuesIn(fft_kinds));

TEST_P(FftKinds, MatchTheSumsAtEveryLengthTo512) {
  // A GPU takes milliseconds to plan each, so there the kinds share out the lengths.
  const bool shares = default_device() != SKR_DEVICE_CPU;
  for (int64_t n = 1; n <= 512; ++n) {
    if (!shares || (n + n / 4) % 4 == kind) {
      expect_sums(kind, {n}, {0});
    }
  }
}

TEST_P(FftKinds, MatchSomeOfTheSumsAtLargeLengthsAndAreUndoneInFull) {
  const Shape powers_of_two{1024, 4096, 1 << 16, 1 << 19};
  const Shape smooth{1000, 1125, 30'030, 59'049, 100'000};
  const Shape rough{521, 2 * 1009, 9 * 1009, 127 * 127, 65'537};
  for (const Shape& lengths : {powers_of_two, smooth, rough}) {
    for (const int64_t n : lengths) {
      const Signal x = Signal::for_kind(kind, {n}, 0);
      const bool is_inverse = kind == SKR_FFT_INVERSE || kind == SKR_FFT_REAL_INVERSE;
      const Signal expected = dft_along(kind, x, 0, n, is_inverse ? n : 1, n / 20 | 1);
      Signal kept = x;
      if (kind == SKR_FFT_REAL_INVERSE) {
        kept.values.front().imag(0);
        kept.values.back().imag(n % 2 == 0 ? 0 : kept.values.back().imag());
      }
      for (const skr_dtype real : precisions) {
        const Value y = fft(kind, x.upload(real), {0}, {n});
        EXPECT_TRUE(is_near(y, expected, real, n)) << n;
        EXPECT_TRUE(is_near(fft(kind ^ 1, y, {0}, {n}), kept, real, n)) << n;
      }
    }
  }
}

TEST_P(FftKinds, TakeAnyAxisOfABatch) {
  for (const Shape& shape : {Shape{19, 6, 16}, {70, 3, 2}}) {
    for (const int64_t axis : {0, 1, 2}) {
      expect_sums(kind, shape, {axis});
    }
  }
  expect_sums(kind, {1040, 19}, {0});
  expect_sums(kind, {2, 521, 3}, {1});
}

TEST_P(FftKinds, TakeSeveralAxesInAnyOrder) {
  for (const Shape& axes : {Shape{1, 2}, {0, 2}, {0, 1}, {2, 0}, {0, 1, 2}, {1, 2, 0}}) {
    expect_sums(kind, {5, 12, 18}, axes);
  }
  expect_sums(kind, {3, 1, 4, 2, 5}, {0, 1, 2, 3, 4});
  expect_sums(kind, {520, 6}, {0, 1});
  expect_sums(kind, {6, 520}, {1, 0});
}

TEST_P(FftKinds, CropPadAndScale) {
  const Signal x = Signal::for_kind(kind, {6, 10}, 1);
  const std::vector<std::pair<Shape, Shape>> cases{
      {{1}, {7}}, {{1}, {16}}, {{0}, {1}}, {{0, 1}, {9, 4}}, {{1, 0}, {13, 3}}, {{0, 0}, {8, 5}}};
  for (const auto& [axes, lengths] : cases) {
    for (const skr_fft_norm norm :
         {SKR_FFT_NORM_BACKWARD, SKR_FFT_NORM_ORTHO, SKR_FFT_NORM_FORWARD}) {
      EXPECT_TRUE(is_near(fft(kind, x.upload(SKR_F64), axes, lengths, norm),
                          dft(kind, x, axes, lengths, norm), SKR_F64, count_of(lengths)))
          << testing::PrintToString(lengths) << " under norm " << norm;
    }
  }
}

TEST_P(FftKinds, GiveAViewTheBitsOfItsCopy) {
  const Value x = Signal::for_kind(kind, {40, 1210}, 0).upload(SKR_F32);
  const Value row = slice(x, {at(3)});
  const std::vector<Value> views{slice(x, {range(1, 19), range(3, 600, 2)}),
                                 slice(x, {range(20, 21, -1), range(600, 600, -1)}),
                                 slice(x, {range(0, 9, 2), range(1, 64)}),
                                 transpose(x),
                                 broadcast(row, {11, 1210}),
                                 broadcast(slice(row, {at(0)}), {9, 64}),
                                 windows(row, 64, 5, 0)};
  for (const Value& view : views) {
    const Value copy = view.cast(view.dtype()).eval();
    for (const Shape& axes : {Shape{1}, {0}, {0, 1}}) {
      EXPECT_EQ(Signal::read(fft(kind, view, axes)).values,
                Signal::read(fft(kind, copy, axes)).values)
          << testing::PrintToString(view.shape()) << " along " << testing::PrintToString(axes);
    }
  }
}

TEST_P(FftKinds, KeepANanOrAnInfinityInItsOwnRow) {
  for (const int64_t n : {15, 64, 131, 1200}) {
    Signal x = Signal::for_kind(kind, {11, n}, 1);
    const Signal clean = Signal::read(fft(kind, x.upload(SKR_F32), {1}, {n}));
    x.values[static_cast<size_t>(2 * x.shape[1] + 1)] = NAN;
    x.values[static_cast<size_t>(10 * x.shape[1] + 1)] = INFINITY;
    const Signal dirty = Signal::read(fft(kind, x.upload(SKR_F32), {1}, {n}));
    for (size_t i = 0; i < dirty.values.size(); ++i) {
      const int64_t row = static_cast<int64_t>(i) / dirty.shape[1];
      if (row == 2) {
        ASSERT_TRUE(std::isnan(std::norm(dirty.values[i]))) << n;
      } else if (row != 10) {
        ASSERT_EQ(dirty.values[i], clean.values[i]) << n;
      }
    }
  }
}

TEST_P(FftKinds, OfNoRowsAreEmptyAndOfEmptyRowsAreZerosIfGivenALength) {
  const int64_t outputs = kind == SKR_FFT_REAL_FORWARD ? 5 : 8;
  EXPECT_EQ(fft(kind, Value::full({0, 8}, 1), {1}, {8}).shape(), (Shape{0, outputs}));
  const Signal padded = Signal::read(fft(kind, Value::full({3, 0}, 1), {1}, {8}));
  EXPECT_EQ(padded.shape, (Shape{3, outputs}));
  EXPECT_THAT(padded.values, testing::Each(Exact()));
  EXPECT_TRUE(throws([&] { fft(kind, Value::full({3, 0}, 1)); }, SKR_ERROR_SHAPE, {"[3, 0]"}));
}

TEST(Fft, WorksIntegersInF64AndRealNumbersAsComplexOnes) {
  for (const skr_dtype dtype : {SKR_BOOL, SKR_U8, SKR_I64, SKR_F32}) {
    const Value x = Grid::whole(dtype, {3, 12}, 0, 100).upload();
    const skr_dtype real = dtype == SKR_F32 ? SKR_F32 : SKR_F64;
    for (const skr_fft_kind kind : fft_kinds) {
      EXPECT_TRUE(is_near(fft(kind, x, {1}, {12}), dft(kind, Signal::read(x), {1}, {12}), real, 12))
          << "kind " << kind << " of type " << dtype;
    }
  }
}

TEST(Fft, WithoutOptionsTakesEveryAxisAndWithACountTheLast) {
  const Signal x = Signal::for_kind(SKR_FFT_FORWARD, {2, 3, 4}, 2);
  const auto with = [&](skr_fft_kind kind, const skr_fft_options* options) {
    return Value::made_by(
        [&](skr_array* out) { return skr_fft(kind, x.upload(SKR_F64), options, out); });
  };
  EXPECT_TRUE(is_near(with(SKR_FFT_FORWARD, nullptr), dft(SKR_FFT_FORWARD, x, {0, 1, 2}, {2, 3, 4}),
                      SKR_F64, 24));
  const skr_fft_options two{sizeof two, nullptr, nullptr, 2, SKR_FFT_NORM_BACKWARD};
  EXPECT_TRUE(is_near(with(SKR_FFT_REAL_INVERSE, &two),
                      dft(SKR_FFT_REAL_INVERSE, x, {1, 2}, {3, 6}), SKR_F64, 18));
}

TEST(Fft, NamesWhatIsWrongWithItsArguments) {
  const Value x = Value::full({4, 6}, 1);
  const auto refused = [&](skr_fft_kind kind, const Value& array, const Shape& axes,
                           const Shape& lengths, skr_status status, const std::string& words) {
    return throws([&] { fft(kind, array, axes, lengths); }, status, {words});
  };
  EXPECT_TRUE(refused(SKR_FFT_FORWARD, x, {2}, {}, SKR_ERROR_INDEX, "axis 2"));
  EXPECT_TRUE(refused(SKR_FFT_FORWARD, Value(1), {-1}, {}, SKR_ERROR_INDEX, "axis -1"));
  EXPECT_TRUE(refused(SKR_FFT_INVERSE, x, {0}, {0}, SKR_ERROR_ARGUMENT, "at least 1"));
  EXPECT_TRUE(refused(SKR_FFT_FORWARD, x, {0}, {INT64_MAX}, SKR_ERROR_SHAPE, "too large"));
  EXPECT_TRUE(refused(SKR_FFT_REAL_FORWARD, x.cast(SKR_CF32), {0}, {}, SKR_ERROR_TYPE, "cf32"));
  EXPECT_TRUE(refused(SKR_FFT_REAL_INVERSE, Value::full({1}, 1), {0}, {}, SKR_ERROR_SHAPE, "[1]"));
  EXPECT_TRUE(refused(7, x, {0}, {}, SKR_ERROR_ARGUMENT, "7"));
  EXPECT_TRUE(throws([&] { fft(SKR_FFT_FORWARD, x, {0}, {}, 9); }, SKR_ERROR_ARGUMENT, {"norm"}));
}

TEST(Fft, OnTheCpuHasTheSameBitsWhateverTheThreadsAndTheBatch) {
  const Setting device("device", "cpu");
  for (const Shape& shape : {Shape{1001, 60}, {67, 1200}, {3, 70'001}}) {
    for (const skr_fft_kind kind : fft_kinds) {
      const Value x = Signal::for_kind(kind, shape, 1).upload(SKR_F32);
      const auto bits = [&](const char* threads, const Value& rows) {
        const Setting limit("threads", threads);
        return fft(kind, rows, {-1}, {shape[1]}).cast(SKR_CF32).read<uint64_t>();
      };
      const std::vector<uint64_t> all = bits("1", x);
      EXPECT_EQ(bits("2", x), all);
      const std::vector<uint64_t> last = bits("2", slice(x, {at(-1)}));
      EXPECT_TRUE(std::equal(last.rbegin(), last.rend(), all.rbegin()));
    }
  }
}

TEST(Fft, OnTheCpuGivesAColumnTheBitsOfARow) {
  const Setting device("device", "cpu");
  for (const int64_t n : {96, 1031, 1200, 20'000}) {
    for (const skr_fft_kind kind : fft_kinds) {
      const Value x = Signal::for_kind(kind, {n, 11}, 0).upload(SKR_F64);
      EXPECT_EQ(
          fft(kind, x, {0}, {n}).cast(SKR_CF64).read<std::complex<double>>(),
          transpose(fft(kind, transpose(x), {1}, {n})).cast(SKR_CF64).read<std::complex<double>>())
          << n;
    }
  }
}

TEST(Fft, IgnoresTheImaginaryPartsThatNoRealSignalHas) {
  for (const int64_t n : {15, 16, 1031, 1125, 1200}) {
    Signal x = Signal::for_kind(SKR_FFT_REAL_INVERSE, {n}, 0);
    const Doubles expected = fft(SKR_FFT_REAL_INVERSE, x.upload(SKR_F64), {0}, {n}).doubles();
    x.values.front().imag(1e30);
    x.values.back().imag(n % 2 == 0 ? 1e30 : x.values.back().imag());
    EXPECT_EQ(fft(SKR_FFT_REAL_INVERSE, x.upload(SKR_F64), {0}, {n}).doubles(), expected) << n;
  }
}

TEST(FftFrequencies, RiseFromZeroAndThenFromTheMostNegative) {
  const auto of = [](int64_t n, double spacing, int32_t real, skr_dtype dtype = SKR_F64) {
    return Value::made_by([&](skr_array* out) {
      return skr_fft_frequencies(dtype, n, spacing, real, SKR_DEVICE_DEFAULT, out);
    });
  };
  EXPECT_EQ(of(4, 0.5, 0).doubles(), (Doubles{0, 0.5, -1, -0.5}));
  EXPECT_EQ(of(5, 0.1, 0).doubles(), (Doubles{0, 2, 4, -4, -2}));
  EXPECT_TRUE(holds(of(4, 0.5, 1, SKR_F32), {SKR_F32, {3}, {0, 0.5, 1}}));
  EXPECT_EQ(of(1, 1, 1).doubles(), Doubles{0});
  EXPECT_TRUE(throws([&] { of(0, 1, 0); }, SKR_ERROR_ARGUMENT, {"at least 1"}));
  EXPECT_TRUE(throws([&] { of(4, 0, 0); }, SKR_ERROR_ARGUMENT, {"apart"}));
  EXPECT_TRUE(throws([&] { of(4, 1, 0, SKR_I32); }, SKR_ERROR_TYPE, {"i32"}));
}

TEST(FftShift, PutsFrequencyZeroInTheMiddleAndBack) {
  const auto shifted = [](const Value& x, const Shape& axes, int32_t inverse) {
    return Value::made_by([&](skr_array* out) {
      return skr_fft_shift(x, length(axes), axes.empty() ? nullptr : axes.data(), inverse, out);
    });
  };
  const Value x = Grid::counting({2, 3}).upload();
  EXPECT_EQ(shifted(x, {}, 0).doubles(), (Doubles{5, 3, 4, 2, 0, 1}));
  EXPECT_EQ(shifted(x, {-1}, 1).doubles(), (Doubles{1, 2, 0, 4, 5, 3}));
  EXPECT_EQ(shifted(shifted(x, {}, 0), {}, 1).doubles(), x.doubles());
  EXPECT_TRUE(throws([&] { shifted(x, {2}, 0); }, SKR_ERROR_INDEX, {"axis 2"}));
}

}  // namespace
}  // namespace test
