#include <algorithm>
#include <cmath>

#include "support/array_calls.hpp"

namespace test {
namespace {

constexpr std::array reduction_names{"sum",     "product", "mean", "variance", "stddev", "min",
                                     "max",     "fmin",    "fmax", "argmin",   "argmax", "argfmin",
                                     "argfmax", "any",     "all",  "count"};

bool is_statistic(skr_reduction reduction) {
  return reduction >= SKR_REDUCE_MEAN && reduction <= SKR_REDUCE_STDDEV;
}

bool accepts(skr_reduction reduction, skr_dtype dtype) {
  return is_statistic(reduction) ? is_float(dtype)
                                 : dtype != SKR_BOOL || reduction > SKR_REDUCE_PRODUCT;
}

/// For terms of one sign. A sum's doesn't grow with their number, as a running total's error would.
Number tolerance_of(skr_reduction reduction, skr_dtype dtype) {
  switch (reduction) {
    case SKR_REDUCE_SUM:
    case SKR_REDUCE_MEAN: return 2 * epsilon_of(dtype);
    case SKR_REDUCE_PRODUCT:
    case SKR_REDUCE_VARIANCE:
    case SKR_REDUCE_STDDEV: return (dtype == SKR_F32 ? 2 : 128) * epsilon_of(dtype);
    default: return 0;
  }
}

/// Operands for which each line's result depends on few of its elements, or on all, as suits.
Grid operand_for(skr_reduction reduction, skr_dtype dtype, const Shape& shape) {
  if (reduction >= SKR_REDUCE_ANY) {
    Grid grid = Grid::whole(SKR_I64, shape, 0, 19);
    for (Number& value : grid.values) {
      value = (value == 0) == (reduction == SKR_REDUCE_ALL) ? 0 : -64;
    }
    return grid.cast(dtype);
  }
  if (!is_float(dtype)) {
    Grid grid = Grid::varied(dtype, shape);
    for (Number& value : grid.values) {  // a few even factors would make every product 0
      value += reduction == SKR_REDUCE_PRODUCT && std::fmod(value, 2) == 0 ? 1 : 0;
    }
    return grid;
  }
  if (reduction <= SKR_REDUCE_STDDEV) {
    return Grid::real(dtype, shape, 0.5, 1.5);
  }
  Grid grid = Grid::whole(dtype, shape, -20, 20);
  std::ranges::replace(grid.values, 0, not_a_number);
  std::ranges::replace(grid.values, 1, infinity);
  std::ranges::replace(grid.values, -1, -infinity);
  return grid;
}

using Kind = std::pair<skr_reduction, skr_dtype>;

std::vector<Kind> every_kind() {
  std::vector<Kind> kinds;
  for (skr_reduction reduction = 0; reduction < std::ssize(reduction_names); ++reduction) {
    for (const skr_dtype dtype : all_dtypes) {
      if (accepts(reduction, dtype)) {
        kinds.emplace_back(reduction, dtype);
      }
    }
  }
  return kinds;
}

class Reduction : public testing::TestWithParam<Kind> {};

TEST_P(Reduction, MatchesAPlainLoopOverAnySetOfAxes) {
  const auto [reduction, dtype] = GetParam();
  const Grid grid = operand_for(reduction, dtype, {5, 6, 7});
  const Value array = grid.upload();
  const std::vector<Shape> sets{{0}, {1}, {2}, {0, 1}, {2, 0}, {1, 2}, {0, 1, 2}, {}};
  for (size_t set = 0; set < sets.size(); ++set) {
    // On a GPU each set may be another compile, so the kinds take turns.
    if (default_device() == SKR_DEVICE_CPU || (set + reduction + dtype) % 4 == 0) {
      EXPECT_TRUE(holds(reduce(reduction, array, sets[set]), reduce(reduction, grid, sets[set]),
                        tolerance_of(reduction, dtype)))
          << "over " << testing::PrintToString(sets[set]);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(EveryKind, Reduction, testing::ValuesIn(every_kind()),
                         [](const testing::TestParamInfo<Kind>& kind) {
                           return reduction_names.at(static_cast<size_t>(kind.param.first)) +
                                  ("_" + name_of(kind.param.second));
                         });

enum class Seen { Plainly, Transposed, Strided, Broadcast };

struct Geometry {
  const char* name;
  Shape shape;
  Shape axes;
  Seen seen = Seen::Plainly;
};

const std::vector<Geometry> geometries{
    {"line", {2'100'001}, {0}},
    {"tall_columns", {200'001, 3}, {0}},
    {"tall_rows", {100'001, 4}, {1}},
    {"short_columns", {20'001, 17}, {0}},
    {"short_rows", {10'001, 32}, {1}},
    {"wide_columns", {3, 100'003}, {0}},
    {"wide_rows", {3, 200'001}, {1}},
    {"square_columns", {768, 772}, {0}},
    {"square_rows", {701, 703}, {1}},
    {"middle", {7, 9001, 6}, {1}},
    {"outer_and_inner", {301, 5, 299}, {0, 2}},
    {"alternate", {11, 13, 41, 37}, {1, 3}},
    {"transposed_columns", {601, 503}, {0}, Seen::Transposed},
    {"transposed_rows", {601, 503}, {1}, Seen::Transposed},
    {"transposed_whole", {601, 503}, {0, 1}, Seen::Transposed},
    {"strided_rows", {5, 60'001}, {1}, Seen::Strided},
    {"strided_whole", {601, 303}, {0, 1}, Seen::Strided},
    {"broadcast_columns", {40'001, 9}, {0}, Seen::Broadcast},
    {"broadcast_rows", {9, 40'001}, {1}, Seen::Broadcast},
};

class LargeReduction : public testing::TestWithParam<Geometry> {
 protected:
  /// Replaces `grid` with what the returned view of it shows.
  static Value view_of(Grid& grid) {
    const Shape shape = grid.shape;
    switch (GetParam().seen) {
      case Seen::Transposed: return transpose(transpose(grid, {1, 0}).upload());
      case Seen::Strided: {
        const Slices every_other{range(shape[0] - 1, shape[0], -1), range(1, shape[1] / 2, 2)};
        const Value base = grid.upload();
        grid = slice(grid, every_other);
        return slice(base, every_other);
      }
      case Seen::Broadcast: {
        const Grid row = slice(grid, {at(0)});
        grid = broadcast(row, shape);
        return broadcast(row.upload(), shape);
      }
      default: return grid.upload();
    }
  }
};

TEST_P(LargeReduction, SumsAreAccurate) {
  const Shape& axes = GetParam().axes;
  for (const skr_dtype dtype : {SKR_F32, SKR_F64}) {
    // Terms this alike all round the same way, which is the worst case for a running total.
    Grid grid =
        Grid::real(dtype, GetParam().shape, 0.1, 0.1 + 20 * static_cast<double>(epsilon_of(dtype)));
    const Value array = view_of(grid);
    const Value sums = reduce(SKR_REDUCE_SUM, array, axes);
    EXPECT_TRUE(
        holds(sums, reduce(SKR_REDUCE_SUM, grid, axes), tolerance_of(SKR_REDUCE_SUM, dtype)));
  }
}

TEST_P(LargeReduction, GivesTheSameBitsFusedOrNotAndAtAnyThreadCount) {
  const Shape& axes = GetParam().axes;
  Grid grid = Grid::real(SKR_F32, GetParam().shape, -1, 1);
  const Value array = view_of(grid);
  // A variance's last bits show a change in the order of its terms more readily than a sum's.
  for (const skr_reduction reduction : {SKR_REDUCE_SUM, SKR_REDUCE_VARIANCE}) {
    const Value thirds = array.cast(SKR_F64) / 3.0;
    const Doubles fused = reduce(reduction, thirds, axes).doubles();
    thirds.eval();
    for (const char* count : {"1", "2", "7"}) {
      const Setting threads("threads", count);
      EXPECT_TRUE(reduce(reduction, thirds, axes).doubles() == fused)
          << "reduction " << reduction << ", " << count << " threads";
    }
  }
}

TEST_P(LargeReduction, VariancesSurviveALargeMean) {
  Grid grid = Grid::real(SKR_F64, GetParam().shape, 1e6, 1e6 + 1);
  const Value array = view_of(grid);
  // Subtracting the square of the mean from the mean square would be out by about 1e-3.
  EXPECT_TRUE(holds(reduce(SKR_REDUCE_VARIANCE, array, GetParam().axes, 1),
                    reduce(SKR_REDUCE_VARIANCE, grid, GetParam().axes, 1), 1e-7));
}

TEST_P(LargeReduction, CountsEachElementOnceAndFindsTheFirstOfTies) {
  const Shape& axes = GetParam().axes;
  int64_t length = 1;
  for (const int64_t axis : axes) {
    length *= GetParam().shape[static_cast<size_t>(axis)];
  }
  Grid grid = Grid::whole(SKR_I32, GetParam().shape, 0, length / 8 + 1);
  const Value array = view_of(grid);
  for (const skr_reduction reduction : {SKR_REDUCE_SUM, SKR_REDUCE_ARGMAX}) {
    EXPECT_TRUE(holds(reduce(reduction, array, axes), reduce(reduction, grid, axes))) << reduction;
  }
}

INSTANTIATE_TEST_SUITE_P(Shapes, LargeReduction, testing::ValuesIn(geometries),
                         [](const testing::TestParamInfo<Geometry>& geometry) {
                           return geometry.param.name;
                         });

TEST(Reductions, KeepDimsCountAxesFromTheEndAndCastFirst) {
  const Value array = upload(SKR_U8, {2, 1, 2}, {200, 100, 3, 4});
  EXPECT_TRUE(holds(reduce(SKR_REDUCE_SUM, array), {SKR_U8, {}, {51}}));
  EXPECT_TRUE(
      holds(reduce_as(SKR_REDUCE_SUM, SKR_I64, array, {-1}, true), {SKR_I64, {2, 1, 1}, {300, 7}}));
  EXPECT_TRUE(holds(reduce_as(SKR_REDUCE_MIN, SKR_I8, array, {-3, 1}, true),
                    {SKR_I8, {1, 1, 2}, {-56, 4}}));
  EXPECT_TRUE(holds(reduce_as(SKR_REDUCE_MEAN, SKR_F64, array, {0, 1, 2}), {SKR_F64, {}, {76.75}}));
  EXPECT_EQ(item(reduce(SKR_REDUCE_MAX, Value(3))), 3);
}

TEST(Reductions, AVarianceDividesByTheCountLessTheCorrection) {
  const Value array = Value::of({1, 2, 3, 6});
  EXPECT_EQ(item(reduce(SKR_REDUCE_VARIANCE, array)), 3.5);
  EXPECT_EQ(item(reduce(SKR_REDUCE_VARIANCE, array, {0}, 2)), 7);
  EXPECT_EQ(item(reduce(SKR_REDUCE_STDDEV, array, {0}, 0.5)), 2);
  EXPECT_TRUE(std::isnan(item(reduce(SKR_REDUCE_VARIANCE, Value::of({5}), {0}, 1))));
}

TEST(Reductions, AVarianceSurvivesAnOutlierInFirstPlace) {
  Grid grid = Grid::real(SKR_F64, {500'000}, 0, 1);
  grid.values[0] = 1e6;
  EXPECT_TRUE(holds(reduce(SKR_REDUCE_VARIANCE, grid.upload()),
                    reduce(SKR_REDUCE_VARIANCE, grid, {0}), 1e-12));
}

TEST(Reductions, NanWinsWhereverItIsUnlessItIsSkipped) {
  const double nan = std::nan("");
  for (const skr_dtype dtype : {SKR_F32, SKR_F64}) {
    const Value rows = upload(dtype, {3, 4}, {3, 1, 7, nan, nan, 3, 1, 7, nan, nan, nan, nan});
    EXPECT_TRUE(holds(reduce(SKR_REDUCE_MAX, rows, {1}), {dtype, {3}, {nan, nan, nan}}));
    EXPECT_TRUE(holds(reduce(SKR_REDUCE_MIN, rows, {1}), {dtype, {3}, {nan, nan, nan}}));
    EXPECT_TRUE(holds(reduce(SKR_REDUCE_FMAX, rows, {1}), {dtype, {3}, {7, 7, nan}}));
    EXPECT_EQ(numbers_in(reduce(SKR_REDUCE_ARGMAX, rows, {1})), (Numbers{3, 0, 0}));
    EXPECT_EQ(numbers_in(reduce(SKR_REDUCE_ARGFMIN, rows, {1})), (Numbers{1, 2, 0}));
    EXPECT_EQ(item(reduce(SKR_REDUCE_COUNT, rows)), 12);
    EXPECT_TRUE(std::isnan(item(reduce(SKR_REDUCE_MIN, upload(dtype, {2}, {nan, nan})))));
  }
}

TEST(Reductions, AnExtremeIsFoundWhenItIsTheTypesOwnLimit) {
  const Value low = upload(SKR_F64, {3}, {not_a_number, -infinity, -infinity});
  EXPECT_EQ(item(reduce(SKR_REDUCE_ARGFMAX, low)), 1);
  EXPECT_EQ(item(reduce(SKR_REDUCE_FMAX, low)), -infinity);
  EXPECT_EQ(item(reduce(SKR_REDUCE_ARGMIN, Value::full({100'000}, 255, SKR_U8).eval())), 0);
}

TEST(Reductions, SumsKeepInfinities) {
  Grid grid = Grid::real(SKR_F64, {3, 5000}, 0, 1);
  grid.values[17] = grid.values[5017] = grid.values[10'000] = infinity;
  grid.values[9999] = -infinity;
  for (const skr_reduction reduction : {SKR_REDUCE_SUM, SKR_REDUCE_MEAN}) {
    EXPECT_TRUE(holds(reduce(reduction, grid.upload(), {1}),
                      {SKR_F64, {3}, {infinity, not_a_number, infinity}}));
  }
}

TEST(Reductions, AFloatSumOfMoreOnesThanItHasBitsForIsExact) {
  constexpr int64_t count = (1 << 24) + (1 << 20) + 2;
  const Value ones = Value::full({count, 2}, 1, SKR_F32).eval();
  EXPECT_EQ(item(reduce(SKR_REDUCE_SUM, ones)), 2 * count);
  EXPECT_EQ(numbers_in(reduce(SKR_REDUCE_SUM, ones, {0})), Numbers(2, count));
  EXPECT_EQ(numbers_in(reduce(SKR_REDUCE_SUM, reshape(ones, {2, count}), {1})), Numbers(2, count));
}

TEST(Reductions, OverNoElementsGiveTheIdentityOrAnError) {
  const Value empty = Value::full({2, 0}, 0);
  const std::vector<std::pair<skr_reduction, Number>> identities{
      {SKR_REDUCE_SUM, 0},
      {SKR_REDUCE_PRODUCT, 1},
      {SKR_REDUCE_MEAN, not_a_number},
      {SKR_REDUCE_VARIANCE, not_a_number},
      {SKR_REDUCE_STDDEV, not_a_number},
      {SKR_REDUCE_ANY, 0},
      {SKR_REDUCE_ALL, 1},
      {SKR_REDUCE_COUNT, 0}};
  for (const auto& [reduction, identity] : identities) {
    const Value result = reduce(reduction, empty, {1}, 1);
    EXPECT_TRUE(holds(result, {result.dtype(), {2}, {identity, identity}})) << reduction;
  }
  for (skr_reduction reduction = SKR_REDUCE_MIN; reduction <= SKR_REDUCE_ARGFMAX; ++reduction) {
    EXPECT_TRUE(throws([&] { reduce(reduction, empty, {1}); }, SKR_ERROR_SHAPE, {"[2, 0]"}));
    EXPECT_EQ(reduce(reduction, empty, {0}).shape(), Shape{0});
  }
}

TEST(Reductions, TakeOnePassWithTheExpressionThatFeedsThem) {
  constexpr int64_t side = 1000;
  const Value a = Value::full({side, side}, 5).eval();
  const Value b = Value::full({side}, 2).eval();
  for (const Shape& axes : {Shape{0}, Shape{1}, Shape{0, 1}}) {
    ok(skr_stats_reset_peak());
    const int64_t before = stats().live_bytes;
    Value mean;
    EXPECT_EQ(passes([&] { mean = reduce(SKR_REDUCE_MEAN, (a - b) * (a - b), axes).eval(); }), 1);
    EXPECT_LT(stats().peak_bytes - before, side * side * 8 / 4);
    EXPECT_EQ(mean.doubles(), Doubles(axes.size() == 1 ? side : 1, 9));
  }
}

TEST(Reductions, NameABadAxisKindOrType) {
  const Value array = Value::full({2, 3}, 1, SKR_I32);
  EXPECT_TRUE(throws([&] { reduce(SKR_REDUCE_SUM, array, {7}); }, SKR_ERROR_INDEX, {"7", "2"}));
  EXPECT_TRUE(throws([&] { reduce(SKR_REDUCE_SUM, array, {-3}); }, SKR_ERROR_INDEX, {"-3"}));
  EXPECT_TRUE(throws([&] { reduce(SKR_REDUCE_SUM, array, {1, -1}); }, SKR_ERROR_ARGUMENT, {"1"}));
  EXPECT_TRUE(throws([&] { reduce(16, array); }, SKR_ERROR_ARGUMENT, {"16"}));
  for (skr_reduction reduction = 0; reduction < std::ssize(reduction_names); ++reduction) {
    for (const skr_dtype dtype : all_dtypes) {
      if (!accepts(reduction, dtype)) {
        EXPECT_TRUE(throws([&] { reduce_as(reduction, dtype, array, {0}); }, SKR_ERROR_TYPE,
                           {reduction_names.at(static_cast<size_t>(reduction)), name_of(dtype)}));
      }
    }
  }
}

}  // namespace
}  // namespace test
