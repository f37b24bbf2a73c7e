// Reading and writing single elements.
#include "support/array_calls.hpp"

namespace test {
namespace {

double get(const Value& array, int64_t position) {
  double value = 0;
  ok(skr_array_get_element(array, position, &value, sizeof value));
  return value;
}

void set(const Value& array, int64_t position, double value) {
  ok(skr_array_set_element(array, position, &value, sizeof value));
}

TEST(Elements, PositionsAreRowMajorInTheView) {
  const Value a = Value::of({3, 4}, ramp(12));
  const Value part = slice(a, {range(1, 2), range(1, 3)});
  EXPECT_EQ(get(part, 4), 10);
  set(part, 2, -1);
  EXPECT_EQ(a.doubles(), (Doubles{0, 1, 2, 3, 4, 5, 6, -1, 8, 9, 10, 11}));
}

TEST(Elements, AWriteLeavesEarlierResultsAsTheyWere) {
  for (const Value& a : {Value::full({3}, 1), Value::of({1, 1, 1}), Value::of({0, 0, 0}) + 1.0}) {
    const Value doubled = a * 2.0;
    set(a, 1, 5);
    EXPECT_EQ(get(a, 1), 5);
    EXPECT_EQ(doubled.doubles(), (Doubles{2, 2, 2}));
    set(a, 0, 4);
    EXPECT_EQ((a * 2.0).doubles(), (Doubles{8, 10, 2}));
  }
}

TEST(Elements, AnyNonZeroByteIsStoredAsTrue) {
  const Value truths = Value::full({2}, 0, SKR_BOOL).eval();
  const uint8_t byte = 7;
  ok(skr_array_set_element(truths, 1, &byte, 1));
  EXPECT_EQ(truths.read<uint8_t>(), (std::vector<uint8_t>{0, 1}));
}

TEST(Elements, BadArgumentsAreRefusedAndChangeNothing) {
  const Value a = Value::of({1, 2});
  const Shape shape{2, 2};
  const Value repeated = Value::made_by(
      [&](skr_array* view) { return skr_array_broadcast(a, 2, shape.data(), view); });
  double value = 9;
  EXPECT_TRUE(failed(skr_array_get_element(a, 2, &value, 8), SKR_ERROR_INDEX, {"position 2"}));
  EXPECT_TRUE(failed(skr_array_set_element(a, -1, &value, 8), SKR_ERROR_INDEX, {"position -1"}));
  EXPECT_TRUE(failed(skr_array_set_element(a, 0, &value, 4), SKR_ERROR_ARGUMENT, {"8 bytes"}));
  EXPECT_TRUE(failed(skr_array_get_element(a, 0, nullptr, 8), SKR_ERROR_NULL_POINTER, {"value"}));
  EXPECT_TRUE(
      failed(skr_array_set_element(repeated, 0, &value, 8), SKR_ERROR_ARGUMENT, {"broadcast"}));
  EXPECT_EQ(a.doubles(), (Doubles{1, 2}));
}

TEST(Elements, ALoopOverALargeArrayUnderAutoTakesFewPasses) {
  const Setting automatic("device", "auto");
  constexpr int64_t count = 1 << 18;
  const Value a = Value::of(ramp(count)) + 1.0;
  EXPECT_EQ(a.info().device != SKR_DEVICE_CPU, has_gpu());
  Doubles expected = ramp(count, 1);
  EXPECT_LE(passes([&] {
              for (size_t i = 1; i < 5000; ++i) {
                const auto at = static_cast<int64_t>(i);
                set(a, at, get(a, at - 1) + 2);
                expected[i] = expected[i - 1] + 2;
              }
            }),
            48);
  EXPECT_EQ((a + 0.0).doubles(), expected);
}

}  // namespace
}  // namespace test
