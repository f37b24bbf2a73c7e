#include <cmath>
#include <limits>

#include "support/value.hpp"

namespace test {
namespace {

TEST(Arrays, RoundTripAtEverySizeOfTransfer) {
  for (const int64_t count : {0, 1, 1000, 8193, 262'145, 3'000'001}) {
    const Doubles values = noise(count, 1);
    EXPECT_EQ(Value::of(values).eval().doubles(), values) << count;
  }
}

TEST(Arrays, BadShapesAreNamed) {
  const int64_t huge = int64_t{1} << 40;
  EXPECT_TRUE(throws([] { Value::full({3, -1}, 0); }, SKR_ERROR_SHAPE, {"[3, -1]", "negative"}));
  EXPECT_TRUE(throws([&] { Value::full({huge, huge}, 0); }, SKR_ERROR_SHAPE, {"overflows"}));
  EXPECT_TRUE(throws([&] { Value::full({huge, 0, huge}, 0); }, SKR_ERROR_SHAPE, {"overflows"}));
  EXPECT_TRUE(throws([&] { Value::full({huge, 1}, 0) + Value::full({huge}, 0); }, SKR_ERROR_SHAPE,
                     {"overflows"}));
  EXPECT_TRUE(throws([] { Value::full(Shape(33, 1), 0); }, SKR_ERROR_SHAPE, {"33"}));
  EXPECT_TRUE(throws([] { Value::full({2, 3}, 0) + Value::full({4}, 0); }, SKR_ERROR_SHAPE,
                     {"[2, 3]", "[4]"}));
}

TEST(Arrays, OneTooLargeForMemoryFailsAndTheNextWorks) {
  const Value vast = Value::full({int64_t{1} << 50}, 1);
  EXPECT_TRUE(failed(skr_eval(vast), SKR_ERROR_OUT_OF_MEMORY, {"9007199254740992 bytes"}));
  EXPECT_EQ(Value::full({3}, 1).doubles(), (Doubles{1, 1, 1}));
}

TEST(Arrays, ADownloadNeedsABufferOfTheRightSize) {
  double one = 5;
  EXPECT_TRUE(
      failed(skr_array_download(Value::of({1, 2}), &one, 8), SKR_ERROR_ARGUMENT, {"16", "8"}));
  EXPECT_EQ(one, 5);
}

TEST(Arrays, UploadedBoolsAreNormalised) {
  const std::vector<uint8_t> bytes{0, 1, 2, 255};
  EXPECT_EQ(Value::of_bytes(SKR_BOOL, {4}, bytes.data()).doubles(), (Doubles{0, 1, 1, 1}));
}

TEST(Arrays, BroadcastingAlignsTheLastAxes) {
  const Value sum = Value::of({2, 1}, Doubles{10, 20}) + Value::of({1, 2, 3});
  EXPECT_EQ(sum.shape(), (Shape{2, 3}));
  EXPECT_EQ(sum.doubles(), (Doubles{11, 12, 13, 21, 22, 23}));
  EXPECT_EQ((Value::of({1}) + Value::of(Doubles{})).eval().shape(), Shape{0});
}

TEST(Arrays, TheHighestRankWorks) {
  Shape odd(SKR_MAX_RANK, 1);
  Shape even(SKR_MAX_RANK, 1);
  for (size_t axis = 0; axis < 12; ++axis) {
    (axis % 2 == 0 ? even : odd)[axis * 2] = 2;
  }
  const Doubles sums = (Value::of(odd, ramp(64)) + Value::of(even, ramp(64, 0, 100))).doubles();
  for (unsigned i = 0; i < 4096; ++i) {
    unsigned halves[2] = {0, 0};
    for (unsigned bit = 0; bit < 12; ++bit) {
      halves[bit % 2] |= (i >> bit & 1) << (bit / 2);
    }
    ASSERT_EQ(sums[i], halves[0] + 100 * halves[1]);
  }
}

TEST(Power, FollowsTheCLibraryAtTheEdges) {
  const double inf = std::numeric_limits<double>::infinity();
  for (const skr_dtype dtype : {SKR_F32, SKR_F64}) {
    const Doubles powers =
        apply_as(SKR_OP_POW, dtype, {Value::of({-1, -8, -0.0, -inf}), Value::of({2, 3, 0.5, 0.5})})
            .doubles();
    EXPECT_EQ(powers, (Doubles{1, -512, 0, inf}));
    EXPECT_FALSE(std::signbit(powers[2]));
    EXPECT_EQ(apply_as(SKR_OP_POW, dtype, {Value::of({-0.0, -inf}), Value(0.5)}).doubles(),
              (Doubles{0, inf}));
    EXPECT_EQ(apply_as(SKR_OP_POW, dtype, {Value::of({-1, 3}), Value(2)}).doubles(),
              (Doubles{1, 9}));
  }
}

TEST(Power, IsExactWhereTheResultIsASmallInteger) {
  const Doubles powers =
      apply(SKR_OP_POW, Value::of({61, 1}, ramp(61, -30)), Value::of(ramp(10))).doubles();
  for (size_t i = 0; i < powers.size(); ++i) {
    const size_t row = i / 10;
    double exact = 1;
    for (size_t times = 0; times < i % 10; ++times) {
      exact *= static_cast<double>(row) - 30;
    }
    ASSERT_EQ(powers[i], exact) << i;
  }
}

class Wrapped : public testing::Test {
 protected:
  void SetUp() override { ok(skr_memory_copy(memory_, ramp(8).data(), 64, 0)); }
  void TearDown() override { ok(skr_memory_free(memory_)); }

  Value over(int64_t first, int64_t count, int64_t step = 1) {
    return Value::wrap(SKR_F64, {count}, {step}, memory_ + first);
  }

  double* memory_ = static_cast<double*>(allocate(64));
};

TEST_F(Wrapped, ReadsAreNotDeferred) {
  const Value doubled = over(0, 8) * 2.0;
  ok(skr_memory_copy(memory_, ramp(8, 100).data(), 64, 0));
  EXPECT_EQ(doubled.doubles(), ramp(8, 0, 2));
}

TEST_F(Wrapped, AnOpInPlaceIsOnePass) {
  const Value all = over(0, 8);
  const Value ten(10);
  const std::vector<skr_array> operands{all, ten};
  EXPECT_EQ(passes([&] { ok(skr_apply_into(SKR_OP_ADD, 2, operands.data(), SKR_F64, all)); }), 1);
  EXPECT_EQ(all.doubles(), ramp(8, 10));
}

TEST_F(Wrapped, OverlapIsSeenAcrossSeparateWrappers) {
  over(1, 7).assign(over(0, 7));
  EXPECT_EQ(over(0, 8).doubles(), (Doubles{0, 0, 1, 2, 3, 4, 5, 6}));
  over(0, 8).assign(over(7, 8, -1));
  EXPECT_EQ(over(0, 8).doubles(), (Doubles{6, 5, 4, 3, 2, 1, 0, 0}));
}

TEST_F(Wrapped, MisuseIsRefused) {
  EXPECT_TRUE(throws([&] { over(1, 8); }, SKR_ERROR_ARGUMENT, {"64", "56"}));
  EXPECT_TRUE(throws([&] { Value::wrap(SKR_F64, {1}, {}, reinterpret_cast<char*>(memory_) + 4); },
                     SKR_ERROR_ARGUMENT, {"aligned"}));
  EXPECT_TRUE(throws([&] { over(0, 4, int64_t{1} << 62); }, SKR_ERROR_SHAPE, {"overflows"}));
  EXPECT_TRUE(throws([&] { over(0, 4, 0).assign(Value(1)); }, SKR_ERROR_ARGUMENT, {"broadcast"}));
}

TEST(Borrowing, PendingReadersRunFirstAndLaterOnesAtOnce) {
  const Value array = Value::of({1, 2});
  const Value earlier = array + 10.0;
  void* data = nullptr;
  skr_borrow borrow = 0;
  ok(skr_array_borrow(array, 1, &data, &borrow));
  ok(skr_memory_copy(data, Doubles{3, 4}.data(), 16, 0));
  const Value during = array + 10.0;
  array.assign(Value(5));
  Doubles seen(2);
  ok(skr_memory_copy(seen.data(), data, 16, 0));
  EXPECT_TRUE(failed(skr_memory_free(data), SKR_ERROR_ARGUMENT, {"belongs to an array"}));
  ok(skr_borrow_release(borrow));
  EXPECT_EQ(earlier.doubles(), (Doubles{11, 12}));
  EXPECT_EQ(during.doubles(), (Doubles{13, 14}));
  EXPECT_EQ(seen, (Doubles{5, 5}));
}

}  // namespace
}  // namespace test
