#include <cmath>

#include "support/array_calls.hpp"

namespace test {
namespace {

Value matmul(const Value& left, const Value& right, skr_dtype dtype) {
  return Value::made_by([&](skr_array* out) { return skr_matmul(left, right, dtype, out); });
}

/// Of whole numbers, exactly. Both operands are broadcast to `batch`.
Grid product(const Grid& left, const Grid& right, const Shape& batch = {}) {
  const auto stacked = [&](int64_t rows, int64_t columns) {
    Shape shape = batch;
    shape.insert(shape.end(), {rows, columns});
    return shape;
  };
  const int64_t rows = left.shape.end()[-2];
  const int64_t depth = left.shape.back();
  const int64_t columns = right.shape.back();
  const auto words = [](const Grid& grid) {
    std::vector<uint64_t> bits;
    bits.reserve(grid.values.size());
    for (const Number value : grid.values) {
      bits.push_back(static_cast<uint64_t>(static_cast<__int128_t>(value)));
    }
    return bits;
  };
  const std::vector<uint64_t> a = words(broadcast(left, stacked(rows, depth)));
  const std::vector<uint64_t> b = words(broadcast(right, stacked(depth, columns)));
  Grid result{SKR_I64, stacked(rows, columns), {}};
  for (int64_t row = 0; row < count_of(batch) * rows; ++row) {
    for (int64_t column = 0; column < columns; ++column) {
      uint64_t total = 0;
      for (int64_t k = 0; k < depth; ++k) {
        total += a[static_cast<size_t>(row * depth + k)] *
                 b[static_cast<size_t>((row / rows * depth + k) * columns + column)];
      }
      result.values.push_back(static_cast<int64_t>(total));
    }
  }
  return result.cast(left.dtype);
}

/// Floats hold these and their sums of products exactly, and integers overflow.
Grid factor(skr_dtype dtype, const Shape& shape) {
  const int64_t most = is_float(dtype) ? 50 : int64_t{1} << 40;
  return Grid::whole(dtype, shape, -most, most);
}

/// BLAS may give either zero.
constexpr Number exactly = 1e-30;

TEST(Matmul, TakesVectorsAsRowsOnTheLeftAndColumnsOnTheRight) {
  const Value matrix = upload(SKR_I8, {2, 3}, {1, 2, 3, 4, 5, 6});
  const Value three = Value::of({1, 10, 100});
  EXPECT_TRUE(
      holds(matmul(matrix, transpose(matrix), SKR_F32), {SKR_F32, {2, 2}, {14, 32, 32, 77}}));
  EXPECT_TRUE(holds(matmul(matrix, three, SKR_F64), {SKR_F64, {2}, {321, 654}}));
  EXPECT_TRUE(holds(matmul(Value::of({1, 10}), matrix, SKR_I32), {SKR_I32, {3}, {41, 52, 63}}));
  EXPECT_TRUE(holds(matmul(three, three, SKR_F64), {SKR_F64, {}, {10'101}}));
  EXPECT_TRUE(
      holds(matmul(reshape(matrix, {2, 1, 3}), three, SKR_F64), {SKR_F64, {2, 1}, {321, 654}}));
}

TEST(Matmul, TakesEveryRankButTheHighest) {
  Shape shape(SKR_MAX_RANK - 3, 1);
  shape.insert(shape.end(), {2, 2});
  const Value matrix = upload(SKR_I32, shape, {1, 2, 3, 4});
  EXPECT_TRUE(holds(matmul(matrix, matrix, SKR_I32), {SKR_I32, shape, {7, 10, 15, 22}}));
  const Value deepest = upload(SKR_I32, Shape(SKR_MAX_RANK, 1), {1});
  EXPECT_TRUE(throws([&] { matmul(deepest, deepest, SKR_I32); }, SKR_ERROR_SHAPE, {"rank"}));
}

TEST(Matmul, KeepsEveryBitOfAnF32) {
  Grid identity{SKR_F32, {256, 256}, Numbers(256 * 256, 0)};
  for (size_t i = 0; i < 256; ++i) {
    identity.values[i * 257] = 1;
  }
  const Grid grid = Grid::real(SKR_F32, {256, 256}, 1, 2);
  EXPECT_TRUE(holds(matmul(grid.upload(), identity.upload(), SKR_F32), grid));
}

TEST(Matmul, IgnoresWhatTheResultsMemoryHeldBefore) {
  const Value ones = Value::full({64, 64}, 1).eval();
  (ones * std::nan("")).eval();
  EXPECT_EQ(matmul(ones, ones, SKR_F64).doubles(), Doubles(64 * 64, 64));
}

TEST(Matmul, NamesWhatDoesNotFit) {
  const Value a = Value::full({2, 3}, 1);
  EXPECT_TRUE(throws([&] { matmul(a, Value::full({4, 5}, 1), SKR_F64); }, SKR_ERROR_SHAPE,
                     {"[2, 3]", "[4, 5]"}));
  EXPECT_TRUE(throws([&] { matmul(a, Value::full({1, 5}, 1), SKR_F64); }, SKR_ERROR_SHAPE,
                     {"[2, 3]", "[1, 5]"}));
  EXPECT_TRUE(throws([&] { matmul(broadcast(a, {6, 2, 3}), Value::full({7, 3, 2}, 1), SKR_F64); },
                     SKR_ERROR_SHAPE, {"6", "7"}));
  EXPECT_TRUE(throws([&] { matmul(a, Value(2), SKR_F64); }, SKR_ERROR_SHAPE, {"[]"}));
  EXPECT_TRUE(throws([&] { matmul(a, transpose(a), SKR_BOOL); }, SKR_ERROR_TYPE, {"bool"}));
}

class MatmulOfType : public testing::TestWithParam<skr_dtype> {
 protected:
  static testing::AssertionResult multiplies(const Shape& left, const Shape& right,
                                             const Shape& batch = {}) {
    const Grid a = factor(GetParam(), left);
    const Grid b = factor(GetParam(), right);
    return holds(matmul(a.upload(), b.upload(), GetParam()), product(a, b, batch), exactly);
  }
};

TEST_P(MatmulOfType, MatchesAPlainLoopAtEveryProportion) {
  EXPECT_TRUE(multiplies({131, 67}, {67, 259}));
  EXPECT_TRUE(multiplies({1, 1}, {1, 1}));
  EXPECT_TRUE(multiplies({1, 5000}, {5000, 2}));
  EXPECT_TRUE(multiplies({70, 1}, {1, 33}));
  EXPECT_TRUE(multiplies({300, 40}, {40, 1}));
  EXPECT_TRUE(multiplies({2, 9001, 5}, {5, 3}, {2}));
}

TEST_P(MatmulOfType, MatchesAPlainLoopWhereAGpuHasAKernelForTheShape) {
  if (default_device() == SKR_DEVICE_CPU) {
    GTEST_SKIP() << "the CPU treats these as any others";
  }
  EXPECT_TRUE(multiplies({2, 131, 35}, {35, 259}, {2}));
  EXPECT_TRUE(multiplies({350'001, 2}, {2, 3}));
  EXPECT_TRUE(multiplies({2, 70'001}, {70'001, 3}));
  const Grid grid = factor(GetParam(), {17, 270});
  const Grid turned = transpose(grid, {1, 0});
  EXPECT_TRUE(holds(matmul(transpose(grid.upload()), transpose(turned.upload()), GetParam()),
                    product(turned, grid), exactly));
}

TEST_P(MatmulOfType, BroadcastsBatches) {
  EXPECT_TRUE(multiplies({5, 7, 9}, {5, 9, 3}, {5}));
  EXPECT_TRUE(multiplies({5, 7, 9}, {9, 3}, {5}));
  EXPECT_TRUE(multiplies({7, 9}, {5, 9, 3}, {5}));
  EXPECT_TRUE(multiplies({4, 1, 7, 9}, {5, 9, 3}, {4, 5}));
  EXPECT_TRUE(multiplies({66'000, 1, 2}, {66'000, 2, 2}, {66'000}));
}

TEST_P(MatmulOfType, MultipliesBatchesOfTinyMatricesOfEveryWidth) {
  for (int64_t columns = 1; columns <= 8; ++columns) {
    EXPECT_TRUE(multiplies({301, 3, 9 - columns}, {301, 9 - columns, columns}, {301}));
  }
  EXPECT_TRUE(multiplies({4, 1, 8, 8}, {5, 8, 8}, {4, 5}));
  const Grid grid = factor(GetParam(), {50, 4, 4});
  const Value turned = transpose(grid.upload(), {0, 2, 1});
  const Grid expected = transpose(grid, {0, 2, 1});
  EXPECT_TRUE(
      holds(matmul(turned, turned, GetParam()), product(expected, expected, {50}), exactly));
}

TEST_P(MatmulOfType, OfEmptyOperandsIsEmptyOrZero) {
  EXPECT_TRUE(multiplies({3, 0}, {0, 4}));
  EXPECT_TRUE(multiplies({0, 3}, {3, 4}));
  EXPECT_TRUE(multiplies({2, 3}, {3, 0}));
  EXPECT_TRUE(multiplies({0, 2, 3}, {3, 4}, {0}));
}

TEST_P(MatmulOfType, ReadsOperandsInAnyLayout) {
  constexpr int64_t side = 19;
  const Grid grid = factor(GetParam(), {60, 60});
  const Value array = grid.upload();
  std::vector<std::pair<Value, Grid>> views;
  for (const Slices& part :
       {Slices{range(1, side), range(3, side)}, Slices{range(0, side, 2), range(1, side, 3)},
        Slices{range(59, side, -1), range(0, side)}, Slices{range(7, 1), range(5, side)}}) {
    views.emplace_back(broadcast(slice(array, part), {side, side}),
                       broadcast(slice(grid, part), {side, side}));
    views.emplace_back(transpose(views.back().first), transpose(views.back().second, {1, 0}));
  }
  for (size_t i = 0; i < views.size(); ++i) {
    for (const size_t j : {size_t{0}, size_t{1}, i}) {
      EXPECT_TRUE(holds(matmul(views[i].first, views[j].first, GetParam()),
                        product(views[i].second, views[j].second), exactly))
          << "views " << i << " and " << j;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Numbers, MatmulOfType,
                         testing::Values(SKR_F32, SKR_F64, SKR_I8, SKR_U16, SKR_I32, SKR_U64),
                         dtype_test_name);

}  // namespace
}  // namespace test
