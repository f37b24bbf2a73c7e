#include <algorithm>
#include <cmath>

#include "api/pictures/region_reference.hpp"

namespace test {
namespace {

Value distances(const Value& mask, const Doubles& sampling = {}, skr_dtype type = SKR_F64) {
  return Value::made_by([&](skr_array* out) {
    return skr_distance_transform(mask, length(sampling), sampling.data(), type, out);
  });
}

/// Tries every background element.
Doubles nearest_of_all(const Mask& mask, const Doubles& sampling) {
  std::array<double, 3> spacings{1, 1, 1};
  std::copy(sampling.begin(), sampling.end(), spacings.end() - sampling.size());
  std::vector<Position> background;
  for (size_t i = 0; i < mask.cells.size(); ++i) {
    if (mask.cells[i] == 0) {
      background.push_back(mask.position(i));
    }
  }
  Doubles found(mask.cells.size());
  for (size_t i = 0; i < found.size(); ++i) {
    const Position at = mask.position(i);
    double least = INFINITY;
    for (const Position& other : background) {
      const double z = static_cast<double>(at[0] - other[0]) * spacings[0];
      const double y = static_cast<double>(at[1] - other[1]) * spacings[1];
      const double x = static_cast<double>(at[2] - other[2]) * spacings[2];
      least = std::min(least, z * z + y * y + x * x);
    }
    found[i] = std::sqrt(least);
  }
  return found;
}

void expect_exact(const Mask& mask, uint64_t seed) {
  SCOPED_TRACE(testing::PrintToString(std::pair(mask.shape, seed)));
  const Doubles wanted = nearest_of_all(mask, {});
  EXPECT_TRUE(distances(mask.value()).read<double>() == wanted);
  EXPECT_TRUE(distances(mask.value(), {}, SKR_F32).read<float>() ==
              std::vector<float>(wanted.begin(), wanted.end()));

  const Doubles sampling = noise(length(mask.shape), seed, 0.05, 4);
  const bool is_single = seed % 2 == 0;
  const double tolerance = is_single ? 6e-8 : 1e-15;
  EXPECT_TRUE(
      std::ranges::equal(distances(mask.value(), sampling, is_single ? SKR_F32 : SKR_F64).doubles(),
                         nearest_of_all(mask, sampling), [&](double got, double best) {
                           return got == best || std::abs(got / best - 1) <= tolerance;
                         }));
}

TEST(Distances, SmallMasksOfAnyDensityAreExact) {
  uint64_t seed = 0;
  for (const Shape& shape : std::vector<Shape>{{0},
                                               {1},
                                               {100},
                                               {0, 3},
                                               {1, 1},
                                               {1, 40},
                                               {40, 1},
                                               {2, 2},
                                               {32, 7},
                                               {33, 16},
                                               {70, 5},
                                               {5, 97},
                                               {2, 0, 2},
                                               {1, 6, 7},
                                               {6, 1, 7},
                                               {6, 7, 1},
                                               {5, 6, 7},
                                               {35, 3, 4},
                                               {2, 9, 19}}) {
    for (const double chance : {0.0, 0.5, 0.9, 0.99, 1.0}) {
      ++seed;
      expect_exact(Mask::random(shape, chance, seed), seed);
    }
  }
}

TEST(Distances, FarBackgroundIsFoundAlongLinesOfAnyLength) {
  uint64_t seed = 0;
  for (const Shape& shape : std::vector<Shape>{{230, 310},
                                               {70'000},
                                               {3, 8192},
                                               {2, 9000},
                                               {2, 70'000},
                                               {40'000, 2},
                                               {2, 34'000, 2},
                                               {20, 150, 21},
                                               {9, 10, 300}}) {
    for (const double points : {2, 25}) {
      ++seed;
      expect_exact(Mask::random(shape, 1 - points / static_cast<double>(count_of(shape)), seed),
                   seed);
    }
  }
}

TEST(Distances, NearAndFarStretchesMeetInOneRow) {
  expect_exact(Mask::drawn({3, 2500},
                           [](int64_t, int64_t y, int64_t x) {
                             return x / 250 % 2 == 1 || x % 11 != 0 || y != x / 500 % 3;
                           }),
               1);
  expect_exact(Mask::drawn({170, 190}, [](int64_t, int64_t y, int64_t x) { return x != y; }), 3);
}

TEST(Distances, OneSpacingScalesEveryAxis) {
  const Value mask = transpose(Value::of({3, 2}, Doubles{0, NAN, 0.5, 1, -1, 1}));
  EXPECT_EQ(distances(mask, {3}).doubles(),
            (Doubles{0, 3, 6, 3, 3 * std::sqrt(2), 3 * std::sqrt(5)}));
  EXPECT_DOUBLE_EQ(distances(mask, {3e-200, 2e-200}).doubles().back(), 5e-200);
}

TEST(Distances, BadCallsAreNamed) {
  const Value mask = Value::full({4, 4}, 1);
  EXPECT_TRUE(throws([&] { distances(mask, {1, 1, 1}); }, SKR_ERROR_ARGUMENT, {"3 spacings"}));
  for (const double spacing : Doubles{0, -1, NAN, INFINITY, 1e200}) {
    EXPECT_TRUE(throws([&] { distances(mask, {1, spacing}); }, SKR_ERROR_ARGUMENT, {"sampling"}));
  }
  EXPECT_TRUE(throws([&] { distances(mask, {}, SKR_I32); }, SKR_ERROR_TYPE, {"i32"}));
  EXPECT_TRUE(throws([] { distances(Value(1)); }, SKR_ERROR_SHAPE, {"1 to 3 axes"}));
  EXPECT_TRUE(throws([] { distances(broadcast(Value(1), {int64_t{1} << 31})); }, SKR_ERROR_SHAPE,
                     {"extents"}));
}

}  // namespace
}  // namespace test
