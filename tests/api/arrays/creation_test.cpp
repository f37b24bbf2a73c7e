#include "support/array_calls.hpp"

namespace test {
namespace {

Value linspace(skr_dtype dtype, double first, double last, int64_t count) {
  return Value::made_by([&](skr_array* out) {
    return skr_array_linspace(dtype, first, last, count, SKR_DEVICE_DEFAULT, out);
  });
}

Value eye(skr_dtype dtype, int64_t rows, int64_t columns, int64_t offset) {
  return Value::made_by([&](skr_array* out) {
    return skr_array_eye(dtype, rows, columns, offset, SKR_DEVICE_DEFAULT, out);
  });
}

TEST(Sequences, CountInRowMajorOrderAndWrap) {
  EXPECT_TRUE(holds(sequence(SKR_I32, {2, 3}, 4, -2), {SKR_I32, {2, 3}, {4, 2, 0, -2, -4, -6}}));
  EXPECT_TRUE(holds(sequence(SKR_U8, {1000}), Grid::counting({1000}, SKR_U8)));
  EXPECT_EQ(numbers_in(sequence(SKR_I8, {3}, 100, 20)), (Numbers{100, 120, -116}));
  EXPECT_EQ(numbers_in(sequence(SKR_U64, {3}, UINT64_MAX - 1)),
            (Numbers{UINT64_MAX - 1, UINT64_MAX, 0}));
  EXPECT_TRUE(holds(sequence(SKR_F64, {}, 7), {SKR_F64, {}, {7}}));
  EXPECT_TRUE(holds(sequence(SKR_F64, {3, 0}), {SKR_F64, {3, 0}, {}}));
  EXPECT_TRUE(throws([] { sequence(SKR_F64, {-3}); }, SKR_ERROR_SHAPE, {"-3"}));
}

TEST(Sequences, OfFloatsAreComputedInDoubleFromThePosition) {
  Grid expected = Grid::counting({100'001}, SKR_F32);
  for (Number& value : expected.values) {
    value = static_cast<float>(double{-7.3F} + static_cast<double>(value) * double{0.1F});
  }
  EXPECT_TRUE(holds(sequence(SKR_F32, expected.shape, -7.3F, 0.1F), expected));
}

TEST(Creation, IsLazyAndFusesWithItsReader) {
  Value result;
  EXPECT_EQ(passes([&] {
              result =
                  eye(SKR_F64, 1, 3, 1) * sequence(SKR_I64, {3}, 5) + linspace(SKR_F64, 0, 1, 3);
            }),
            0);
  EXPECT_EQ(passes([&] { result.eval(); }), 1);
  EXPECT_EQ(result.doubles(), (Doubles{0, 6.5, 1}));
}

TEST(Linspace, HitsBothEndsExactly) {
  EXPECT_EQ(linspace(SKR_F64, 1, -1, 5).doubles(), (Doubles{1, 0.5, 0, -0.5, -1}));
  EXPECT_TRUE(holds(linspace(SKR_I32, 0, 10, 5), {SKR_I32, {5}, {0, 2, 5, 7, 10}}));
  EXPECT_EQ(linspace(SKR_F64, 3, 9, 1).doubles(), Doubles{3});
  EXPECT_EQ(linspace(SKR_F64, 3, 9, 0).shape(), Shape{0});
  for (int64_t count = 2; count < 120; ++count) {
    Grid expected = Grid::counting({count}, SKR_F64);
    for (Number& value : expected.values) {
      value = 0.1 + value * (Number{0.9} - 0.1) / static_cast<Number>(count - 1);
    }
    const Value points = linspace(SKR_F64, 0.1, 0.9, count);
    ASSERT_TRUE(holds(points, expected, 2 * epsilon_of(SKR_F64)));
    const Doubles values = points.doubles();
    ASSERT_EQ(std::pair(values.front(), values.back()), std::pair(0.1, 0.9)) << count;
  }
  EXPECT_TRUE(throws([] { linspace(SKR_F64, 0, 1, -4); }, SKR_ERROR_SHAPE, {"-4"}));
}

TEST(Linspace, SpansMoreThanTheLargestDouble) {
  EXPECT_EQ(linspace(SKR_F64, -0x1p1023, 0x1p1023, 5).doubles(),
            (Doubles{-0x1p1023, -0x1p1022, 0, 0x1p1022, 0x1p1023}));
}

TEST(Eye, PutsOnesOnTheDiagonalAtTheOffset) {
  EXPECT_TRUE(holds(eye(SKR_F32, 2, 3, 0), {SKR_F32, {2, 3}, {1, 0, 0, 0, 1, 0}}));
  EXPECT_TRUE(holds(eye(SKR_BOOL, 2, 3, 2), {SKR_BOOL, {2, 3}, {0, 0, 1, 0, 0, 0}}));
  EXPECT_TRUE(holds(eye(SKR_U8, 4, 2, -1), {SKR_U8, {4, 2}, {0, 0, 1, 0, 0, 1, 0, 0}}));
  for (const int64_t offset : {int64_t{3}, int64_t{-2}, INT64_MAX, INT64_MIN}) {
    EXPECT_EQ(numbers_in(eye(SKR_F32, 2, 3, offset)), Numbers(6, 0)) << offset;
  }
  EXPECT_EQ(item(reduce_as(SKR_REDUCE_SUM, SKR_I64, eye(SKR_U8, 600, 600, 0), {0, 1})), 600);
  EXPECT_TRUE(throws([] { eye(SKR_F32, 2, -3, 0); }, SKR_ERROR_SHAPE, {"-3"}));
}

TEST(Creation, GivesArraysThatCanBeWrittenInPart) {
  const Value identity = eye(SKR_F64, 2, 2, 0);
  const Value counted = sequence(SKR_F64, {2, 2});
  const Value before = identity + counted;
  slice(identity, {at(0)}).assign(Value(5));
  slice(counted, {whole_axis, at(0)}).assign(Value(5));
  EXPECT_EQ(identity.doubles(), (Doubles{5, 5, 0, 1}));
  EXPECT_EQ(counted.doubles(), (Doubles{5, 1, 5, 3}));
  EXPECT_EQ(before.doubles(), (Doubles{1, 1, 2, 4}));
}

TEST(Concatenation, JoinsAndCastsAlongAnyAxis) {
  const Value a = upload(SKR_I8, {2, 2}, {1, 2, 3, 4});
  const Value b = transpose(sequence(SKR_F64, {2, 2}, 5.5));
  EXPECT_TRUE(holds(concatenate({a, Value::full({0, 2}, 0), b}, 0, SKR_F32),
                    {SKR_F32, {4, 2}, {1, 2, 3, 4, 5.5, 7.5, 6.5, 8.5}}));
  EXPECT_TRUE(holds(concatenate({a, b, slice(a, {whole_axis, range(1, 1)})}, -1, SKR_I32),
                    {SKR_I32, {2, 5}, {1, 2, 5, 7, 2, 3, 4, 6, 8, 4}}));
}

TEST(Concatenation, TakesManyArraysAndSharesWithNone) {
  std::vector<Value> parts;
  parts.reserve(300);
  for (int i = 0; i < 300; ++i) {
    parts.push_back(Value::of(ramp(7, i * 7)));
  }
  const Value joined = concatenate(parts, 0, SKR_F64);
  const Value alone = concatenate({parts[0]}, 0, SKR_F64);
  parts[0].assign(Value(-1));
  EXPECT_EQ(joined.doubles(), ramp(2100));
  EXPECT_EQ(alone.doubles(), ramp(7));
}

TEST(Concatenation, NamesWhatDoesNotFit) {
  const Value a = Value::full({2, 3}, 0);
  EXPECT_TRUE(throws([&] { concatenate({a, Value::full({2, 4}, 0)}, 0, SKR_F64); }, SKR_ERROR_SHAPE,
                     {"[2, 3]", "[2, 4]"}));
  EXPECT_TRUE(throws([&] { concatenate({a, Value::full({3}, 0)}, 1, SKR_F64); }, SKR_ERROR_SHAPE,
                     {"[2, 3]", "[3]"}));
  EXPECT_TRUE(throws([&] { concatenate({a, a}, -7, SKR_F64); }, SKR_ERROR_INDEX, {"-7"}));
  EXPECT_TRUE(throws([] { concatenate({}, 0, SKR_F64); }, SKR_ERROR_ARGUMENT));
  const Value vast = Value::full({int64_t{1} << 58}, 0, SKR_U8);
  EXPECT_TRUE(throws([&] { concatenate(std::vector(64, vast), 0, SKR_U8); }, SKR_ERROR_SHAPE,
                     {"overflow"}));
}

}  // namespace
}  // namespace test
