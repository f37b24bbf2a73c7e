#include <algorithm>
#include <cmath>

#include "api/pictures/region_reference.hpp"

namespace test {
namespace {

Value labelled(const Value& mask, int connectivity, int64_t* count = nullptr) {
  return Value::made_by([&](skr_array* out) { return skr_label(mask, connectivity, out, count); });
}

Value filled(const Value& mask, int connectivity) {
  return Value::made_by([&](skr_array* out) { return skr_fill_holes(mask, connectivity, out); });
}

std::vector<uint8_t> filled_by_flood(Mask mask, int connectivity) {
  for (uint8_t& cell : mask.cells) {
    cell = cell == 0 ? 1 : 0;
  }
  const std::vector<int32_t> labels = flooded(mask, connectivity);
  std::vector<bool> escapes(labels.size() + 1);
  for (size_t i = 0; i < labels.size(); ++i) {
    const Position at = mask.position(i);
    for (size_t axis = 3 - mask.shape.size(); axis < 3; ++axis) {
      if (labels[i] != 0 && (at[axis] == 0 || at[axis] == mask.extents[axis] - 1)) {
        escapes[static_cast<size_t>(labels[i])] = true;
      }
    }
  }
  std::ranges::transform(labels, mask.cells.begin(),
                         [&](int32_t label) { return !escapes[static_cast<size_t>(label)]; });
  return mask.cells;
}

void expect_as_flooded(const Mask& mask) {
  for (int connectivity = 1; connectivity <= length(mask.shape); ++connectivity) {
    SCOPED_TRACE(testing::PrintToString(std::pair(mask.shape, connectivity)));
    const std::vector<int32_t> wanted = flooded(mask, connectivity);
    int64_t count = -1;
    const Value labels = labelled(mask.value(), connectivity, &count);
    ASSERT_EQ(std::pair(labels.dtype(), labels.shape()), std::pair(skr_dtype{SKR_I32}, mask.shape));
    EXPECT_EQ(count, wanted.empty() ? 0 : std::ranges::max(wanted));
    EXPECT_TRUE(labels.read<int32_t>() == wanted);
    EXPECT_TRUE(filled(mask.value(), connectivity).read<uint8_t>() ==
                filled_by_flood(mask, connectivity));
  }
}

TEST(Labels, RandomMasksAreNumberedAndFilledAsByAFlood) {
  uint64_t seed = 0;
  for (const Shape& shape : std::vector<Shape>{
           {0},       {1},       {300},      {0, 5},     {4, 0},     {1, 1},    {1, 70},
           {70, 1},   {3, 3},    {90, 2},    {9, 31},    {9, 32},    {9, 33},   {7, 64},
           {7, 65},   {20, 128}, {11, 333},  {2, 0, 2},  {5, 1, 40}, {6, 9, 1}, {1, 9, 9},
           {2, 2, 2}, {7, 8, 9}, {30, 4, 3}, {4, 5, 130}}) {
    for (const double chance : {0.0, 0.15, 0.4, 0.6, 0.85, 1.0}) {
      expect_as_flooded(Mask::random(shape, chance, ++seed));
      expect_as_flooded(Mask::random(shape, chance, ++seed, 23));
    }
  }
}

TEST(Labels, RegionsThatCrossThreadsAndBlocksAreWhole) {
  expect_as_flooded(Mask::random({600, 520}, 0.59, 1));
  expect_as_flooded(Mask::random({40, 9000}, 0.6, 2, 150));
  expect_as_flooded(Mask::random({50, 60, 33}, 0.3, 3));
  expect_as_flooded(Mask::random({40, 70, 9}, 0.8, 4));
}

bool is_on_spiral(int64_t y, int64_t x, int64_t side) {
  const int64_t ring = std::min({x, y, side - 1 - x, side - 1 - y});
  return (ring % 2 == 0) != (x == ring && y == ring + 1);
}

TEST(Labels, SpiralsCombsCheckerboardsAndLinesHold) {
  const Shape shape{301, 301};
  const std::vector<bool (*)(int64_t, int64_t, int64_t)> rules{
      [](int64_t, int64_t y, int64_t x) { return is_on_spiral(y, x, 301); },
      [](int64_t, int64_t y, int64_t x) { return x % 2 == 0 || y == 300; },
      [](int64_t, int64_t y, int64_t x) { return x % 2 == 0 || y == (x % 4 == 1 ? 0 : 300); },
      [](int64_t, int64_t y, int64_t) { return y % 2 == 0; },
      [](int64_t, int64_t y, int64_t x) { return (x + y) % 3 == 0; },
      [](int64_t z, int64_t y, int64_t x) { return (x + y + z) % 2 == 0; }};
  for (const auto& rule : rules) {
    expect_as_flooded(Mask::drawn(shape, rule));
  }
  expect_as_flooded(Mask::drawn({20, 21, 66}, rules.back()));
}

TEST(Labels, ASpiralOfMillionsIsOneRegion) {
  constexpr int64_t side = 2301;
  const Mask spiral = Mask::drawn(
      {side, side}, [](int64_t, int64_t y, int64_t x) { return is_on_spiral(y, x, side); });
  int64_t count = 0;
  EXPECT_TRUE(
      std::ranges::equal(labelled(spiral.value(), 1, &count).read<int32_t>(), spiral.cells));
  EXPECT_EQ(count, 1);
}

TEST(Labels, AnyTypeAndViewIsAMask) {
  const Mask mask = Mask::random({13, 70}, 0.5, 5);
  const std::vector<int32_t> wanted = flooded(mask, 2);
  const Value turned = transpose(mask.value()).cast(SKR_U16).eval();
  for (skr_dtype type = 0; type <= SKR_CF64; ++type) {
    EXPECT_EQ(labelled(transpose(turned.cast(type)), 8).read<int32_t>(), wanted) << type;
  }
  Mask inner({12, 70});
  inner.cells.assign(mask.cells.begin() + 70, mask.cells.end());
  EXPECT_EQ(labelled(slice(mask.value(), {range(1, 12)}), 4).read<int32_t>(), flooded(inner, 1));
  EXPECT_EQ(labelled(Value::of({NAN, -0.0, 0.25, 0, 256}), 1).doubles(), (Doubles{1, 0, 2, 0, 3}));
}

TEST(Labels, ANumberOfNeighboursIsAConnectivity) {
  const Mask mask = Mask::random({9, 9, 9}, 0.12, 6);
  for (const auto& [neighbours, axes] : {std::pair(6, 1), {18, 2}, {26, 3}}) {
    EXPECT_EQ(labelled(mask.value(), neighbours).read<int32_t>(), flooded(mask, axes));
  }
}

TEST(Labels, BadCallsAreNamed) {
  const Value square = Value::full({4, 4}, 1);
  for (const int connectivity : {-1, 0, 3, 6}) {
    EXPECT_TRUE(throws([&] { labelled(square, connectivity); }, SKR_ERROR_ARGUMENT,
                       {"connectivity", "not " + std::to_string(connectivity)}));
  }
  EXPECT_TRUE(throws([] { labelled(Value(1), 1); }, SKR_ERROR_SHAPE, {"1 to 3 axes"}));
  EXPECT_TRUE(
      throws([] { filled(Value::full({3, 3, 3, 3}, 1), 1); }, SKR_ERROR_SHAPE, {"[3, 3, 3, 3]"}));
  const Value vast = broadcast(Value(1), {65536, 32768});
  EXPECT_TRUE(throws([&] { labelled(vast, 1); }, SKR_ERROR_SHAPE, {"32 bits"}));
  EXPECT_TRUE(throws([&] { filled(vast, 1); }, SKR_ERROR_SHAPE, {"32 bits"}));
}

}  // namespace
}  // namespace test
