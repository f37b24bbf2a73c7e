// Distinct values, and searches of a sorted row.
#include <algorithm>
#include <cmath>
#include <map>

#include "support/array_calls.hpp"

namespace test {
namespace {

struct NanLast {
  bool operator()(Number a, Number b) const { return a < b || (std::isnan(b) && !std::isnan(a)); }
};

void expect_unique(const Value& array, const Grid& grid) {
  std::map<Number, Shape, NanLast> positions;
  for (size_t i = 0; i < grid.values.size(); ++i) {
    positions[grid.values[i]].push_back(static_cast<int64_t>(i));
  }
  const Shape row{std::ssize(positions)};
  Grid values{grid.dtype, row, {}};
  std::array extras{Grid{SKR_I64, row, {}}, Grid{SKR_I64, grid.shape, grid.values},
                    Grid{SKR_I64, row, {}}};
  for (const auto& [value, places] : positions) {
    for (const int64_t place : places) {
      extras[1].values[static_cast<size_t>(place)] = values.values.size();
    }
    values.values.push_back(value);
    extras[0].values.push_back(places.size());
    extras[2].values.push_back(places[0]);
  }
  for (const unsigned wanted : {0, 1, 2, 4, 7}) {
    std::array<skr_array, 3> handles{};
    const auto output = [&](size_t i) { return (wanted >> i & 1) != 0 ? &handles[i] : nullptr; };
    const Value found = Value::made_by(
        [&](skr_array* out) { return skr_unique(array, out, output(0), output(1), output(2)); });
    EXPECT_TRUE(holds(found, values)) << "with extras " << wanted;
    for (size_t i = 0; i < extras.size(); ++i) {
      if (output(i) != nullptr) {
        EXPECT_TRUE(holds(Value::adopt(handles[i]), extras[i]))
            << "extra " << i << " of " << wanted;
      }
    }
  }
}

Value search(const Value& sorted, const Value& values, skr_side side = SKR_SIDE_LEFT) {
  return Value::made_by(
      [&](skr_array* out) { return skr_search_sorted(sorted, values, side, out); });
}

void expect_searches(Grid row, const Grid& values) {
  std::ranges::sort(row.values, NanLast());
  const Number* first = row.values.data();
  const Number* end = first + row.values.size();
  for (const skr_side side : {SKR_SIDE_LEFT, SKR_SIDE_RIGHT}) {
    Grid places{SKR_I64, values.shape, {}};
    for (const Number value : values.values) {
      const auto [left, right] = std::equal_range(first, end, value, NanLast());
      places.values.push_back((side == SKR_SIDE_LEFT ? left : right) - first);
    }
    EXPECT_TRUE(holds(search(row.upload(), values.upload(), side), places))
        << "side " << side << " in " << row.values.size() << " of " << name_of(row.dtype);
  }
}

class OrderOfType : public testing::TestWithParam<skr_dtype> {};

TEST_P(OrderOfType, UniqueMatchesAMap) {
  const Grid grid = Grid::varied(GetParam(), {7, 701});
  expect_unique(grid.upload(), grid);
}

TEST_P(OrderOfType, SearchesMatchTheStandardLibrary) {
  for (const int64_t count : {0, 1, 2, 33, 3000}) {
    expect_searches(Grid::varied(GetParam(), {count}), Grid::varied(GetParam(), {3, 167}, 1));
  }
}

INSTANTIATE_TEST_SUITE_P(EveryType, OrderOfType, testing::ValuesIn(all_dtypes), dtype_test_name);

TEST(Unique, MergesNansAndKeepsTheFirstZero) {
  const Grid grid{SKR_F32, {7}, {not_a_number, -0.0, 2, 0.0, -not_a_number, -infinity, 2}};
  expect_unique(grid.upload(), grid);
}

TEST(Unique, TakesViewsLongRowsOneElementAndNone) {
  const Grid grid = Grid::whole(SKR_I32, {300, 401}, -900, 900);
  expect_unique(transpose(grid.upload()), transpose(grid, {1, 0}));
  expect_unique(Value::full({5000}, 3), {SKR_F64, {5000}, Numbers(5000, 3)});
  expect_unique(Value(3), {SKR_F64, {}, {3}});
  expect_unique(Value::full({2, 0}, 3), {SKR_F64, {2, 0}, {}});
  EXPECT_TRUE(failed(skr_unique(Value(3), nullptr, nullptr, nullptr, nullptr),
                     SKR_ERROR_NULL_POINTER, {"values"}));
}

TEST(Searches, CompareInATypeThatHoldsBoth) {
  const std::vector<std::pair<skr_dtype, skr_dtype>> pairs{
      {SKR_U8, SKR_I8},   {SKR_I8, SKR_I64},  {SKR_U32, SKR_I32}, {SKR_I32, SKR_F32},
      {SKR_F32, SKR_F64}, {SKR_F32, SKR_I16}, {SKR_U64, SKR_U8},  {SKR_BOOL, SKR_I8}};
  for (const auto& [row, values] : pairs) {
    expect_searches(Grid::varied(row, {200}), Grid::varied(values, {200}, 1));
  }
}

TEST(Searches, TakeLongRowsViewsAndScalars) {
  expect_searches(Grid::whole(SKR_F32, {120'001}, 0, 50'000),
                  Grid::whole(SKR_F32, {70'003}, -9, 50'009));
  const Value rising = slice(Value::of(ramp(10, 9, -1)), {range(9, 5, -2)});
  EXPECT_TRUE(holds(search(rising, Value(4), SKR_SIDE_RIGHT), {SKR_I64, {}, {3}}));
  EXPECT_EQ(numbers_in(search(rising, transpose(Value::of({2, 2}, ramp(4, 0, 3))))),
            (Numbers{0, 3, 2, 5}));
  EXPECT_EQ(search(rising, Value::full({0, 2}, 1)).shape(), (Shape{0, 2}));
  EXPECT_TRUE(throws([&] { search(Value::full({2, 2}, 1), rising); }, SKR_ERROR_SHAPE, {"[2, 2]"}));
  EXPECT_TRUE(throws([&] { search(rising, rising, 2); }, SKR_ERROR_ARGUMENT, {"2", "side"}));
}

}  // namespace
}  // namespace test
