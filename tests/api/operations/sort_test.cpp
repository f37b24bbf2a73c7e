#include <algorithm>
#include <cmath>

#include "support/array_calls.hpp"

namespace test {
namespace {

Value sorted(const Value& array, int64_t axis) {
  return Value::made_by([&](skr_array* out) { return skr_sort(array, axis, out); });
}

Value sort_indices(const Value& array, int64_t axis) {
  return Value::made_by([&](skr_array* out) { return skr_sort_indices(array, axis, out); });
}

/// Checks both calls against a sort of positions that breaks ties by position.
void expect_sorts(const Value& array, const Grid& grid, int64_t axis) {
  const Grid positions{SKR_I64, grid.shape, grid.values};
  Grid order = map_lines(positions, axis, [](std::span<Number> line) {
    Shape indices = all_axes(line.size());
    std::ranges::sort(indices, [&](int64_t first, int64_t second) {
      const Number a = line[static_cast<size_t>(first)];
      const Number b = line[static_cast<size_t>(second)];
      if (a == b || (std::isnan(a) && std::isnan(b))) {
        return first < second;
      }
      return a < b || std::isnan(b);
    });
    std::ranges::copy(indices, line.begin());
  });
  EXPECT_TRUE(holds(sort_indices(array, axis), order)) << "axis " << axis;

  const int64_t step = count_of({grid.shape.begin() + axis + 1, grid.shape.end()});
  const int64_t length = grid.shape[static_cast<size_t>(axis)];
  order.dtype = grid.dtype;
  int64_t position = 0;
  for (Number& value : order.values) {
    const int64_t moved = static_cast<int64_t>(value) - position / step % length;
    value = grid.values[static_cast<size_t>(position++ + moved * step)];
  }
  EXPECT_TRUE(holds(sorted(array, axis), order)) << "axis " << axis;
}

TEST(Sorting, KeepsTiesAndZerosInOrderAndPutsEveryNanLast) {
  for (const skr_dtype dtype : {SKR_F32, SKR_F64}) {
    const Number nan = not_a_number;
    const Value array = upload(dtype, {9}, {nan, 0.0, 2, -0.0, -nan, infinity, 0.0, -infinity, 2});
    EXPECT_TRUE(holds(sorted(array, -1),
                      {dtype, {9}, {-infinity, 0.0, -0.0, 0.0, 2, 2, infinity, nan, nan}}));
    EXPECT_EQ(numbers_in(sort_indices(array, 0)), (Numbers{7, 1, 3, 6, 2, 8, 5, 0, 4}));
  }
}

TEST(Sorting, KeepsZerosAndEqualKeysInOrderAtEveryLength) {
  const Numbers pattern{0.0, not_a_number, -0.0, 1, -not_a_number, -0.0, -infinity};
  for (const int64_t length : {23, 24, 25, 700, 30'000}) {
    for (const size_t period : {size_t{1}, pattern.size()}) {
      Grid grid{SKR_F32, {3, length}, {}};
      for (size_t i = 0; std::cmp_less(i, 3 * length); ++i) {
        grid.values.push_back(pattern[i % period]);
      }
      expect_sorts(grid.upload(), grid, 1);
    }
  }
}

TEST(Sorting, ReadsViewsAndExpressionsAndLeavesThemAlone) {
  const Grid grid = Grid::whole(SKR_I32, {40, 90}, -9, 9);
  const Value array = grid.upload();
  const Slices part{range(39, 20, -2), range(1, 88)};
  for (const int64_t axis : {0, 1}) {
    expect_sorts(transpose(slice(array, part)), transpose(slice(grid, part), {1, 0}), axis);
    expect_sorts(array + 0.0, grid, axis);
    expect_sorts(array, grid, axis);
    expect_sorts(broadcast(slice(array, {at(0)}), {3, 90}),
                 broadcast(slice(grid, {at(0)}), {3, 90}), axis);
  }
  EXPECT_TRUE(holds(array, grid));
}

TEST(Sorting, NamesABadAxis) {
  EXPECT_TRUE(throws([] { sorted(Value::full({2, 3}, 0), 4); }, SKR_ERROR_INDEX, {"4"}));
  EXPECT_TRUE(throws([] { sort_indices(Value::full({2, 3}, 0), -9); }, SKR_ERROR_INDEX, {"-9"}));
}

class SortingOfType : public testing::TestWithParam<skr_dtype> {};

TEST_P(SortingOfType, IsStableOverTheWholeRange) {
  const Grid grid = Grid::varied(GetParam(), {3, 9001});
  expect_sorts(grid.upload(), grid, 1);
  expect_sorts(grid.upload(), grid, 0);
}

INSTANTIATE_TEST_SUITE_P(EveryType, SortingOfType, testing::ValuesIn(all_dtypes), dtype_test_name);

TEST(Sorting, HandlesEveryLengthAroundAPowerOfTwo) {
  for (int64_t power = 1; power <= 16'384; power *= 2) {
    for (const int64_t length : {power - 1, power, power + 1}) {
      const Grid grid = Grid::varied(SKR_F32, {2, length});
      expect_sorts(grid.upload(), grid, 1);
    }
  }
}

TEST(Sorting, HandlesManyShortRowsOfEachWidth) {
  for (const skr_dtype dtype : {SKR_I16, SKR_F32, SKR_F64}) {
    for (const int64_t length : {2, 4, 7, 8, 13, 17, 40, 100, 531}) {
      const Grid grid = Grid::varied(dtype, {37, length});
      expect_sorts(grid.upload(), grid, 1);
    }
  }
}

TEST(Sorting, TakesKeysThatShareSomeOfTheirBytes) {
  for (const skr_dtype dtype : {SKR_I32, SKR_F32, SKR_U64}) {
    for (const int64_t most : {0, 3, 70'000}) {
      const Grid grid = Grid::whole(dtype, {2, 20'001}, 0, most);
      expect_sorts(grid.upload(), grid, 1);
    }
  }
}

TEST(Sorting, HandlesRowsThatRiseFallOrDifferOnlyInTheirLastBits) {
  constexpr int64_t length = 5003;
  for (const skr_dtype dtype : {SKR_U16, SKR_F32, SKR_I64}) {
    Grid grid = Grid::whole(SKR_I64, {5, length}, 0, 999);
    for (size_t i = 0; i < length; ++i) {
      grid.values[i] = std::floor(i / Number{3});
      grid.values[length + i] = length - i;
      grid.values[2 * length + i] = length - grid.values[i];
      grid.values[3 * length + i] = i + 1 < length ? i : 0;
      grid.values[4 * length + i] += i % 3 * 0x1p62L - 0x1p62L;
    }
    grid = grid.cast(dtype);
    expect_sorts(grid.upload(), grid, 1);
  }
}

TEST(Sorting, HandlesALongRowWhoseKeysAreMostlyClose) {
  Grid grid = Grid::real(SKR_F32, {200'001}, 1, 1.1);
  grid.values[7] = -infinity;
  expect_sorts(grid.upload(), grid, 0);
}

class LargeSorts : public testing::TestWithParam<std::pair<Shape, int64_t>> {};

TEST_P(LargeSorts, AreStable) {
  const auto& [shape, axis] = GetParam();
  const int64_t length = shape[static_cast<size_t>(axis)];
  const Grid grid = Grid::whole(SKR_F64, shape, -length / 4, length / 4);
  expect_sorts(grid.upload(), grid, axis);
}

INSTANTIATE_TEST_SUITE_P(Shapes, LargeSorts,
                         testing::Values(std::pair(Shape{600'001}, 0),
                                         std::pair(Shape{70'001, 5}, 1),
                                         std::pair(Shape{70'001, 3}, 0),
                                         std::pair(Shape{7, 300, 50}, 1)));

}  // namespace
}  // namespace test
