#include <algorithm>
#include <cmath>

#include "api/pictures/region_reference.hpp"
#include "support/cpp_checks.hpp"

namespace test {
namespace {

Value measured(skr_measure measure, const Value& labels, int64_t count, skr_array values = 0) {
  return Value::made_by(
      [&](skr_array* out) { return skr_measure_labels(measure, labels, count, values, out); });
}

testing::AssertionResult agree(const Value& got, const Doubles& wanted) {
  const Doubles found = got.doubles();
  const auto [mine, theirs] = std::ranges::mismatch(
      found, wanted, [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); });
  return mine == found.end() && theirs == wanted.end()
             ? testing::AssertionSuccess()
             : testing::AssertionFailure() << "they differ at " << mine - found.begin();
}

/// By plain loops. The values are whole numbers, so every sum is exact.
struct Census {
  Census(const Mask& grid, const std::vector<int32_t>& labels, size_t count, const Doubles& values)
      : area(count), sum(count), mean(count), least(count), most(count) {
    const size_t rank = grid.shape.size();
    centroid = weighted = Doubles(count * rank);
    box = Doubles(2 * count * rank);
    for (size_t i = 0; i < labels.size(); ++i) {
      const auto own = static_cast<size_t>(labels[i]) - 1;
      if (own >= count) {
        continue;
      }
      const bool is_first = ++area[own] == 1;
      sum[own] += values[i];
      least[own] = is_first ? values[i] : std::min(least[own], values[i]);
      most[own] = is_first ? values[i] : std::max(most[own], values[i]);
      for (size_t axis = 0; axis < rank; ++axis) {
        const auto at = static_cast<double>(grid.position(i)[3 - rank + axis]);
        centroid[own * rank + axis] += at;
        weighted[own * rank + axis] += at * values[i];
        double& first = box[2 * own * rank + axis];
        double& end = box[(2 * own + 1) * rank + axis];
        first = is_first ? at : std::min(first, at);
        end = std::max(end, at + 1);
      }
    }
    for (size_t i = 0; i < centroid.size(); ++i) {
      mean[i / rank] = sum[i / rank] / area[i / rank];
      centroid[i] /= area[i / rank];
      weighted[i] /= sum[i / rank];
    }
  }

  Doubles area, sum, mean, least, most, centroid, weighted, box;
};

void expect_census(const Mask& grid, const std::vector<int32_t>& numbers, int64_t count,
                   skr_dtype type) {
  SCOPED_TRACE(testing::PrintToString(std::tuple(grid.shape, count, type)));
  Doubles draws = noise(std::ssize(numbers), 7, -100, 100);
  std::ranges::transform(draws, draws.begin(), [](double x) { return std::floor(x); });
  const Value signed_values = Value::of(grid.shape, draws);
  const bool has_sign = type != SKR_BOOL && (type < SKR_U8 || type > SKR_U64);
  const Value values = (has_sign ? signed_values : signed_values + 100.0).cast(type);
  const Census wanted(grid, numbers, static_cast<size_t>(count), values.doubles());
  const Value labels = Value::of(grid.shape, numbers);
  const int64_t rank = length(grid.shape);
  EXPECT_TRUE(agree(measured(SKR_MEASURE_AREA, labels, count), wanted.area));
  EXPECT_TRUE(agree(measured(SKR_MEASURE_SUM, labels, count, values), wanted.sum));
  EXPECT_TRUE(agree(measured(SKR_MEASURE_MEAN, labels, count, values), wanted.mean));
  EXPECT_TRUE(agree(measured(SKR_MEASURE_MIN, labels, count, values), wanted.least));
  EXPECT_TRUE(agree(measured(SKR_MEASURE_MAX, labels, count, values), wanted.most));
  EXPECT_TRUE(agree(measured(SKR_MEASURE_CENTROID, labels, count), wanted.centroid));
  EXPECT_TRUE(agree(measured(SKR_MEASURE_CENTROID, labels, count, values), wanted.weighted));
  EXPECT_TRUE(agree(measured(SKR_MEASURE_BOX, labels, count), wanted.box));
  EXPECT_EQ(measured(SKR_MEASURE_BOX, labels, count).shape(), (Shape{count, 2, rank}));
  EXPECT_EQ(measured(SKR_MEASURE_MAX, labels, count, values).dtype(), type);
}

/// From -2 up to `most`, in stretches.
std::vector<int32_t> scattered(const Shape& shape, double most, size_t grain) {
  const Doubles draws = noise(count_of(shape), 3, -3, most);
  std::vector<int32_t> labels(draws.size());
  for (size_t i = 0; i < labels.size(); ++i) {
    labels[i] = static_cast<int32_t>(draws[i / grain]);
  }
  return labels;
}

TEST(Measures, EveryTypeAgreesWithPlainLoops) {
  const Shape shape{23, 45};
  for (skr_dtype type = SKR_BOOL; type <= SKR_F64; ++type) {
    expect_census(Mask(shape), scattered(shape, 70, 11), 60, type);
  }
}

TEST(Measures, EveryRankAndEmptyArraysAgreeWithPlainLoops) {
  for (const Shape& shape : std::vector<Shape>{{0}, {50}, {0, 4}, {9, 1}, {3, 0, 2}, {5, 6, 7}}) {
    for (const int64_t count : {0, 1, 12}) {
      expect_census(Mask(shape), scattered(shape, 9, 3), count, SKR_I16);
    }
  }
}

TEST(Measures, OneLabelOrVeryManyShareThreadsAndBlocks) {
  const Mask mask = Mask::random({410, 400}, 0.6, 1);
  const std::vector<int32_t> labels = flooded(mask, 1);
  expect_census(mask, labels, std::ranges::max(labels), SKR_F32);
  expect_census(mask, std::vector<int32_t>(labels.size(), 1), 1, SKR_I16);
  expect_census(Mask({41, 40, 100}), scattered(mask.shape, 1e5, 1), 100'000, SKR_I16);
}

TEST(Measures, NanSpreadsAndInfinitiesAreNumbers) {
  const Value labels = Value::of({6}, std::vector<uint8_t>{1, 1, 2, 2, 0, 3});
  const Value values = Value::of({1, NAN, -HUGE_VAL, 4, NAN, HUGE_VAL});
  const auto of = [&](skr_measure measure) {
    return measured(measure, labels, SKR_ALL_LABELS, values);
  };
  EXPECT_TRUE(agree(of(SKR_MEASURE_MIN), {NAN, -INFINITY, INFINITY}));
  EXPECT_TRUE(agree(of(SKR_MEASURE_MAX), {NAN, 4, INFINITY}));
  EXPECT_TRUE(agree(of(SKR_MEASURE_SUM), {NAN, -INFINITY, INFINITY}));
}

TEST(Measures, WideIntegersLoseNothing) {
  constexpr int64_t big = INT64_MAX - 1;
  const Value labels = Value::of({4}, std::vector<int64_t>{1, 1, (int64_t{1} << 32) + 1, 2});
  const Value values = Value::of({4}, std::vector<int64_t>{big, big - 1, 5, INT64_MIN});
  EXPECT_EQ(measured(SKR_MEASURE_MIN, labels, 2, values).read<int64_t>(),
            (Shape{big - 1, INT64_MIN}));
  EXPECT_EQ(measured(SKR_MEASURE_MAX, labels, 2, values).read<int64_t>(), (Shape{big, INT64_MIN}));
  EXPECT_TRUE(agree(measured(SKR_MEASURE_MEAN, labels, 2, values), {0x1p63, -0x1p63}));
  EXPECT_TRUE(throws([&] { measured(SKR_MEASURE_AREA, labels, SKR_ALL_LABELS); },
                     SKR_ERROR_ARGUMENT, {"4294967297"}));
}

TEST(Measures, ComplexValuesHaveSumsAndMeans) {
  const Value labels = Value::of({3}, std::vector<int8_t>{2, 1, 2});
  const Value values = Value::of_bytes(SKR_CF32, {3}, std::vector<float>{1, 2, 3, 4, 5, 8}.data());
  using Pairs = std::vector<std::array<double, 2>>;
  EXPECT_EQ(measured(SKR_MEASURE_MEAN, labels, 2, values).read<Pairs::value_type>(),
            (Pairs{{3, 4}, {3, 5}}));
  EXPECT_TRUE(throws([&] { measured(SKR_MEASURE_MAX, labels, 2, values); }, SKR_ERROR_TYPE,
                     {"maximum", "cf32"}));
}

TEST(Measures, BadCallsAreNamed) {
  const Value labels = Value::full({2, 3}, 1, SKR_I32);
  const Value values = Value::full({3, 2}, 1);
  const auto refused = [](skr_measure measure, const Value& given, int64_t count, skr_array other,
                          skr_status status, const std::string& words) {
    EXPECT_TRUE(throws([&] { measured(measure, given, count, other); }, status, {words}));
  };
  refused(SKR_MEASURE_SUM, labels, 1, values, SKR_ERROR_SHAPE, "[3, 2]");
  refused(SKR_MEASURE_SUM, labels, 1, 0, SKR_ERROR_ARGUMENT, "needs values");
  refused(SKR_MEASURE_AREA, labels, 1, labels, SKR_ERROR_ARGUMENT, "takes no values");
  refused(SKR_MEASURE_AREA, values, 1, 0, SKR_ERROR_TYPE, "f64");
  refused(SKR_MEASURE_AREA, labels, -2, 0, SKR_ERROR_ARGUMENT, "-2");
  refused(SKR_MEASURE_BOX + 1, labels, 1, 0, SKR_ERROR_ARGUMENT, "measure");
}

TEST(CppRegions, LabelsComeWithTheirMeasures) {
  const skerry::Array image =
      skerry::upload(std::vector<uint8_t>{0, 2, 0, 4, 0, 6, 0, 8, 0}).reshape({3, 3});
  EXPECT_EQ(skerry::label(image).count, 4);
  const skerry::Regions ring = skerry::label(image, 8);
  EXPECT_EQ(ring.area().item<int64_t>(), 4);
  EXPECT_EQ(ring.sum(image).item<uint64_t>(), 20U);
  EXPECT_EQ(ring.mean(image).item<double>(), 5);
  EXPECT_EQ(ring.min(image).item<uint8_t>(), 2);
  EXPECT_EQ(ring.max(image).item<uint8_t>(), 8);
  EXPECT_EQ(ring.centroid().to_vector<double>(), (Doubles{1, 1}));
  EXPECT_EQ(ring.centroid(image).to_vector<double>(), (Doubles{1.3, 1.1}));
  EXPECT_EQ(ring.bounding_box().to_vector<int64_t>(), (Shape{0, 0, 3, 3}));
  const skerry::Array cross = skerry::fill_holes(image);
  EXPECT_EQ(skerry::Regions{cross}.area().item<int64_t>(), 5);
  EXPECT_EQ(skerry::distance_transform(cross, {4, 3}).to_vector<double>(),
            (Doubles{0, 3, 0, 4, 5, 4, 0, 3, 0}));
}

}  // namespace
}  // namespace test
