// Bincounts, histograms and scatter-adds.
#include <algorithm>
#include <cmath>
#include <optional>

#include "support/array_calls.hpp"

namespace test {
namespace {

Value bincount(const Value& array, skr_array weights = 0, int64_t least_bins = 0,
               skr_dtype dtype = SKR_I64) {
  return Value::made_by(
      [&](skr_array* out) { return skr_bincount(array, weights, least_bins, dtype, out); });
}

Value histogram_by_edges(const Value& array, const Value& edges, skr_array weights = 0,
                         skr_dtype dtype = SKR_I64) {
  return Value::made_by(
      [&](skr_array* out) { return skr_histogram_by_edges(array, weights, edges, dtype, out); });
}

/// The totals and the edges.
std::pair<Value, Value> histogram(const Value& array, int64_t bins, const Doubles& ends = {},
                                  skr_array weights = 0, skr_dtype dtype = SKR_I64) {
  skr_array edges = 0;
  const Value totals = Value::made_by([&](skr_array* out) {
    return skr_histogram(array, weights, bins, ends.empty() ? nullptr : ends.data(), dtype, out,
                         &edges);
  });
  return {totals, Value::adopt(edges)};
}

void scatter_add(const Value& target, const Value& indices, int64_t axis, const Value& values) {
  ok(skr_scatter_add(target, indices, axis, values));
}

Grid counts_between(const Numbers& edges, const Numbers& values) {
  Grid counts{SKR_I64, {std::ssize(edges) - 1}, Numbers(edges.size() - 1)};
  for (const Number value : values) {
    if (value >= edges.front() && value <= edges.back()) {
      const Number* next = std::upper_bound(edges.data(), &edges.back(), value);
      ++counts.values[static_cast<size_t>(next - edges.data() - 1)];
    }
  }
  return counts;
}

/// `target` is [outer, bins, inner], and `values` [outer, indices, inner].
Grid with_added(Grid target, const Numbers& indices, const Grid& values) {
  const auto bins = static_cast<size_t>(target.shape[1]);
  const auto inner = static_cast<size_t>(target.shape[2]);
  for (size_t i = 0; i < values.values.size(); ++i) {
    const auto bin = static_cast<size_t>(indices[i / inner % indices.size()]);
    Number& total = target.values[(i / inner / indices.size() * bins + bin) * inner + i % inner];
    total =
        is_float(target.dtype)
            ? total + values.values[i]
            : wrapped(static_cast<__int128_t>(total) + static_cast<__int128_t>(values.values[i]),
                      target.dtype);
  }
  return target.cast(target.dtype);
}

TEST(Bincount, CountsOrWeighsEachRow) {
  const Value rows = upload(SKR_I16, {2, 3}, {1, 2, 2, 0, 0, 1});
  EXPECT_TRUE(holds(bincount(rows, 0, 4), {SKR_I64, {2, 4}, {0, 1, 2, 0, 2, 1, 0, 0}}));
  EXPECT_TRUE(holds(bincount(transpose(rows), 0, 0, SKR_U32),
                    {SKR_U32, {3, 3}, {1, 1, 0, 1, 0, 1, 0, 1, 1}}));
  EXPECT_TRUE(holds(bincount(rows, Value::of({0.5, 2, 4}), 0, SKR_F32),
                    {SKR_F32, {2, 3}, {0, 0.5, 6, 2.5, 4, 0}}));
  EXPECT_EQ(numbers_in(bincount(upload(SKR_BOOL, {3}, {1, 0, 1}))), (Numbers{1, 2}));
  EXPECT_EQ(numbers_in(bincount(upload(SKR_U8, {}, {2}))), (Numbers{0, 0, 1}));
  EXPECT_EQ(numbers_in(bincount(Value::full({0}, 0, SKR_I32), 0, 2)), (Numbers{0, 0}));
  EXPECT_EQ(bincount(Value::full({2, 0}, 0, SKR_I32)).shape(), (Shape{2, 0}));
}

TEST(Bincount, NamesWhatIsWrong) {
  const Value row = upload(SKR_I8, {3}, {1, -7, -2});
  EXPECT_TRUE(throws([&] { bincount(row); }, SKR_ERROR_ARGUMENT, {"-7"}));
  EXPECT_TRUE(throws([&] { bincount(row, 0, -3); }, SKR_ERROR_ARGUMENT, {"-3"}));
  EXPECT_TRUE(throws([&] { bincount(row, Value::of({1, 2})); }, SKR_ERROR_SHAPE, {"[2]", "[3]"}));
  EXPECT_TRUE(throws([&] { bincount(row, 0, 0, SKR_BOOL); }, SKR_ERROR_TYPE, {"bool"}));
  EXPECT_TRUE(throws([] { bincount(Value::of({1})); }, SKR_ERROR_TYPE, {"f64"}));
  EXPECT_TRUE(throws([] { bincount(upload(SKR_U64, {1}, {UINT64_MAX})); }, SKR_ERROR_SHAPE,
                     {"18446744073709551615"}));
}

struct Counting {
  skr_dtype dtype;
  int64_t rows;
  int64_t count;
  int64_t bins;
};

TEST(Bincount, MatchesAPlainLoopForFewAndManyBinsAndRuns) {
  const std::vector<Counting> cases{{SKR_U8, 1, 150'001, 256},    {SKR_I8, 1, 777, 128},
                                    {SKR_I32, 1, 150'001, 1},     {SKR_U16, 1, 150'001, 5000},
                                    {SKR_I64, 1, 99'999, 70'000}, {SKR_U32, 1, 900, 70'000},
                                    {SKR_I16, 300, 50, 256},      {SKR_U64, 3, 30'001, 85}};
  for (const auto& [dtype, rows, count, bins] : cases) {
    Grid numbers = Grid::whole(dtype, {rows, count}, 0, bins - 1);
    std::fill_n(numbers.values.begin() + count / 3, count / 3, bins - 1);
    const Grid weights = Grid::whole(SKR_F64, {rows, count}, -99, 99);
    Grid counts{SKR_I64, {rows, bins}, Numbers(static_cast<size_t>(rows * bins))};
    Grid sums{SKR_F64, counts.shape, counts.values};
    for (size_t i = 0; i < numbers.values.size(); ++i) {
      const size_t bin = i / count * bins + static_cast<size_t>(numbers.values[i]);
      ++counts.values[bin];
      sums.values[bin] += weights.values[i];
    }
    const Value array = numbers.upload();
    EXPECT_TRUE(holds(bincount(array), counts)) << bins << " bins";
    EXPECT_TRUE(holds(bincount(array, weights.upload(), 0, SKR_F64), sums)) << bins << " bins";
  }
}

TEST(Histogram, HasHalfOpenBinsExceptTheLast) {
  const Value array = upload(SKR_F64, {2, 4}, {0, 1, 2, 4, -0.0, 3.5, 1.5, 4});
  const auto [totals, edges] = histogram(array, 4);
  EXPECT_TRUE(holds(totals, {SKR_I64, {4}, {2, 2, 1, 3}}));
  EXPECT_EQ(edges.doubles(), ramp(5));
  EXPECT_EQ(histogram(array, 2, {1, 2}, array, SKR_F32).first.doubles(), (Doubles{1, 3.5}));
  EXPECT_EQ(histogram_by_edges(array, upload(SKR_U8, {4}, {1, 2, 2, 4})).doubles(),
            (Doubles{2, 0, 4}));
  EXPECT_EQ(histogram_by_edges(array, Value::of({0, 1, 4}), Value(0.5), SKR_F64).doubles(),
            (Doubles{1, 3}));
}

TEST(Histogram, WidensAnEmptyRange) {
  const auto [totals, edges] = histogram(Value::full({3}, 7, SKR_I32), 2);
  EXPECT_EQ(totals.doubles(), (Doubles{0, 3}));
  EXPECT_TRUE(holds(edges, {SKR_F64, {3}, {6.5, 7, 7.5}}));
  const auto [none, unit] = histogram(Value::full({0}, 0, SKR_F32), 2);
  EXPECT_EQ(none.doubles(), (Doubles{0, 0}));
  EXPECT_TRUE(holds(unit, {SKR_F32, {3}, {0, 0.5, 1}}));
}

/// Each edge and the floats on either side, among numbers that aren't in any bin.
Grid around_edges(const Numbers& edges, skr_dtype dtype) {
  Numbers values{not_a_number, infinity, -infinity, most_of(dtype), least_of(dtype)};
  for (const Number edge : edges) {
    for (const Number towards : {-infinity, edge, infinity}) {
      values.push_back(dtype == SKR_F32
                           ? Number{std::nexttoward(static_cast<float>(edge), towards)}
                           : Number{std::nexttoward(static_cast<double>(edge), towards)});
    }
  }
  return {dtype, {std::ssize(values)}, values};
}

TEST(Histogram, IsExactAtItsEdges) {
  const std::vector<Doubles> ranges{{0, 1},           {-0.7, 3.3},        {1e6, 1e6 + 3},
                                    {1, 1 + 0x1p-45}, {-3e38, 3e38},      {0, 1e-41},
                                    {0, 1e-320},      {-1.7e308, 1.7e308}};
  for (const skr_dtype dtype : {SKR_F32, SKR_F64}) {
    for (const Doubles& ends : ranges) {
      for (const int64_t bins : {1, 7, 255, 256, 1000}) {
        if (ends[1] <= most_of(dtype)) {
          const Value edges = histogram(Value::full({0}, 0, dtype), bins, ends).second;
          const Grid values = around_edges(numbers_in(edges), dtype);
          const Grid counts = counts_between(numbers_in(edges), values.values);
          EXPECT_TRUE(holds(histogram(values.upload(), bins, ends).first, counts))
              << name_of(dtype) << " in " << bins << " bins up to " << ends[1];
          EXPECT_TRUE(holds(histogram_by_edges(values.upload(), edges), counts));
        }
      }
    }
  }
}

TEST(Histogram, CountsManyElementsIntoFewOrManyBins) {
  for (const skr_dtype dtype : {SKR_I16, SKR_F32}) {
    const Grid grid = Grid::real(SKR_F64, {150'001}, -3000, 9000).cast(dtype);
    for (const int64_t bins : {10, 70'000}) {
      const auto [totals, edges] = histogram(grid.upload(), bins);
      EXPECT_TRUE(holds(totals, counts_between(numbers_in(edges), grid.values)));
      EXPECT_EQ(item(reduce(SKR_REDUCE_SUM, totals)), 150'001);
    }
  }
}

TEST(Histogram, NamesWhatIsWrong) {
  const Value row = upload(SKR_F32, {3}, {1, not_a_number, 2});
  EXPECT_TRUE(throws([&] { histogram(row, 3); }, SKR_ERROR_ARGUMENT, {"finite", "nan"}));
  EXPECT_TRUE(throws([&] { histogram(row, 3, {2, 1}); }, SKR_ERROR_ARGUMENT, {"2 to 1"}));
  EXPECT_TRUE(throws([&] { histogram(row, 3, {0, 1e39}); }, SKR_ERROR_ARGUMENT, {"f32"}));
  EXPECT_TRUE(throws([&] { histogram(row, 0, {0, 1}); }, SKR_ERROR_ARGUMENT, {"0 bins"}));
  EXPECT_TRUE(throws([&] { histogram_by_edges(row, Value::of({1})); }, SKR_ERROR_SHAPE, {"[1]"}));
  EXPECT_TRUE(throws([&] { histogram_by_edges(row, Value::of({1, 3, 2})); }, SKR_ERROR_ARGUMENT,
                     {"1 and 2"}));
  EXPECT_TRUE(throws([&] { histogram_by_edges(row, row); }, SKR_ERROR_ARGUMENT, {"0 and 1"}));
}

class ScatterAddOfType : public testing::TestWithParam<skr_dtype> {};

TEST_P(ScatterAddOfType, MatchesAPlainLoop) {
  const skr_dtype dtype = GetParam();
  // The outer extent, the bins, the inner extent and the indices.
  const std::vector<Shape> cases{{1, 7, 1, 70'001}, {1, 3000, 1, 2500}, {1, 60'000, 1, 300},
                                 {1, 9, 300, 40},   {50, 11, 1, 33},    {3, 500, 3, 20},
                                 {2, 4, 5, 3000}};
  for (const Shape& extents : cases) {
    const Grid start = Grid::whole(dtype, {extents[0], extents[1], extents[2]}, 0, 1 << 30);
    const Grid values = Grid::whole(dtype, {extents[0], extents[3], extents[2]}, -999, 999);
    Grid indices = Grid::whole(SKR_I32, {extents[3]}, 0, extents[1] - 1);
    std::fill_n(indices.values.begin() + 5, extents[3] / 3, 2);
    const Value target = start.upload();
    scatter_add(target, indices.upload(), 1, values.upload());
    EXPECT_TRUE(holds(target, with_added(start, indices.values, values))) << extents[1] << " bins";
  }
}

INSTANTIATE_TEST_SUITE_P(EveryWidth, ScatterAddOfType,
                         testing::Values(SKR_I8, SKR_U16, SKR_I32, SKR_U64, SKR_F32, SKR_F64),
                         dtype_test_name);

TEST(ScatterAdd, WritesThroughAnyViewAndBroadcastsItsValues) {
  const Value matrix = Value::of({3, 4}, ramp(12));
  scatter_add(transpose(matrix), upload(SKR_I8, {3}, {-1, 1, -1}), 0, Value::of({100, 200, 300}));
  EXPECT_EQ(matrix.doubles(), (Doubles{0, 101, 2, 203, 4, 205, 6, 407, 8, 309, 10, 611}));
  const Value corners = slice(matrix, {range(2, 2, -2), range(0, 2, 2)});
  scatter_add(corners, upload(SKR_U8, {2, 2}, {0, 3, 3, 3}), SKR_AXIS_FLAT, Value(0.5));
  scatter_add(slice(matrix, {at(1)}), upload(SKR_I64, {}, {2}), 0, Value(-6));
  scatter_add(matrix, Value::full({0}, 0, SKR_I32), 1, Value(1));
  EXPECT_EQ(matrix.doubles(), (Doubles{0, 101, 3.5, 203, 4, 205, 0, 407, 8.5, 309, 10, 611}));
}

TEST(ScatterAdd, LeavesTheBitsOfOtherElementsAndKeepsNanToItsBin) {
  for (const skr_dtype dtype : {SKR_F32, SKR_F64}) {
    for (const int64_t count : {6, 60'000}) {
      const Value target = upload(dtype, {5}, {-0.0, 1, -0.0, 1, 1});
      const Value indices = reshape(
          broadcast(upload(SKR_I32, {3}, {1, 3, 4}), {count / 3, 3}).cast(SKR_I32), {count});
      Numbers values(static_cast<size_t>(count), 1);
      values[0] = not_a_number;
      values[4] = -infinity;
      scatter_add(target, indices, 0, upload(dtype, {count}, values));
      const Number sum = 1 + count / Number{3};
      EXPECT_TRUE(holds(target, {dtype, {5}, {-0.0, not_a_number, -0.0, -infinity, sum}}));
    }
  }
}

TEST(ScatterAdd, ReadsItsIndicesAndValuesFirstAndSparesPendingReaders) {
  const Value row = upload(SKR_I64, {4}, {1, 2, 1, 0});
  const Value earlier = row + 10.0;
  scatter_add(row, row, 0, row);
  EXPECT_EQ(numbers_in(row), (Numbers{1, 4, 3, 0}));
  EXPECT_EQ(numbers_in(earlier), (Numbers{11, 12, 11, 10}));
}

TEST(ScatterAdd, NamesMisuseAndWritesNothing) {
  const Value row = Value::of(ramp(5));
  const Value two = upload(SKR_I32, {2}, {0, 1});
  const auto adding = [](const Value& target, const Value& indices, const Value& values) {
    return skr_scatter_add(target, indices, -1, values);
  };
  EXPECT_TRUE(failed(adding(row, upload(SKR_I32, {2}, {0, 5}), 1), SKR_ERROR_INDEX, {"5"}));
  EXPECT_TRUE(failed(adding(row, Value::of({1}), 1), SKR_ERROR_TYPE, {"f64"}));
  EXPECT_TRUE(failed(adding(row, two, Value::of({7, 8, 9})), SKR_ERROR_SHAPE, {"[3]", "[2]"}));
  EXPECT_TRUE(failed(adding(broadcast(row, {2, 5}), two, 1), SKR_ERROR_ARGUMENT, {"broadcast"}));
  EXPECT_TRUE(failed(adding(row.cast(SKR_BOOL), two, 1), SKR_ERROR_TYPE, {"bool"}));
  EXPECT_EQ(row.doubles(), ramp(5));
}

TEST(FloatTallies, AreAccurateAndHaveTheSameBitsOnEveryRun) {
  constexpr int64_t count = 200'003;
  for (const auto& [dtype, bins] : {std::pair(SKR_F32, 3), std::pair(SKR_F64, 300),
                                    std::pair(SKR_F64, 60'000), std::pair(SKR_F32, 60'000)}) {
    const Grid indices = Grid::whole(SKR_I32, {count}, 0, bins - 1);
    const Grid weights = Grid::real(dtype, {count}, 0.1, 1);
    Grid expected = with_added({dtype, {1, bins, 1}, Numbers(bins)}, indices.values, weights);
    expected.shape = {bins};
    const Value numbers = indices.upload();
    const Value terms = weights.upload();
    const Value first = bincount(numbers, terms, bins, dtype);
    EXPECT_TRUE(holds(first, expected, dtype == SKR_F32 ? epsilon_of(dtype) : 1e-13));
    std::optional<Doubles> added;
    for (const char* threads : {"1", "2", "7"}) {
      const Setting setting("threads", threads);
      EXPECT_TRUE(bincount(numbers, terms, bins, dtype).doubles() == first.doubles());
      const Value target = Value::full({bins}, 0.3, dtype);
      scatter_add(target, numbers, 0, terms);
      EXPECT_TRUE(target.doubles() == added.value_or(target.doubles()));
      added = target.doubles();
    }
  }
}

}  // namespace
}  // namespace test
