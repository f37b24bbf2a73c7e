#include <gmock/gmock.h>

#include <numeric>

#include "api/pictures/resample_reference.hpp"
#include "support/cpp_checks.hpp"

namespace test::resampling {
namespace {

using skerry::Interpolation;
using skerry::ResampleOptions;

constexpr std::array interpolations{Interpolation::cubic, Interpolation::linear,
                                    Interpolation::nearest};

skerry::Array array_from(const Grid& grid) {
  skr_array handle = 0;
  ok(skr_array_share(grid.upload(), &handle));
  return skerry::Array::adopt(handle);
}

Grid grid_from(const skerry::Array& array) {
  return Grid::read(
      Value::made_by([&](skr_array* out) { return skr_array_share(array.handle(), out); }));
}

Doubles doubles_in(const skerry::Array& array) {
  const Numbers values = grid_from(array).values;
  return {values.begin(), values.end()};
}

/// A seeded image with some options for it.
struct Trial {
  /// With `is_wide` the image is two axes of several tiles, and up to five channels.
  Trial(uint64_t seed, bool is_wide) : random(seed) {
    const std::array types{SKR_F32, SKR_F64, SKR_U8, SKR_F32, SKR_I16, SKR_U16, SKR_I32, SKR_I8};
    Shape shape{between(70, 150, random), between(70, 150, random), between(1, 5, random)};
    options.axes = {0, 1};
    if (!is_wide) {
      shape.resize(between(1, 4, random));
      std::ranges::generate(shape, [&] { return between(1, 6, random); });
      shape[random() % shape.size()] = between(1, 40, random);
      options.axes = all_axes(shape.size());
      std::ranges::shuffle(options.axes, random);
      options.axes.resize(between(1, std::min<int64_t>(std::ssize(shape), 3), random));
    }
    image = Grid::real(SKR_F64, shape, 0, 127).cast(types[random() % types.size()]);
    rule = {static_cast<skr_interpolation>(seed % 3), static_cast<skr_boundary>(seed / 3 % 5), 50};
    options.interpolation = static_cast<Interpolation>(rule.interpolation);
    options.boundary = static_cast<skerry::Boundary>(rule.boundary);
    options.fill = rule.fill;
    if (random() % 4 == 0) {
      options.type = static_cast<skerry::DType>(types[random() % 3]);
    }
  }

  double uniform(double least, double most) {
    return std::uniform_real_distribution(least, most)(random);
  }

  /// An integer may be either neighbour of a value that is within rounding error of a half.
  testing::AssertionResult agrees(const skerry::Array& result, const Grid& exact) const {
    const Grid found = grid_from(result);
    const skr_dtype type = options.type ? static_cast<skr_dtype>(*options.type) : image.dtype;
    if (found.dtype != type || found.shape != exact.shape) {
      return testing::AssertionFailure()
             << name_of(found.dtype) << " of shape " << testing::PrintToString(found.shape);
    }
    const bool is_double = type == SKR_F64 || type == SKR_I32;
    const bool has_margins =
        rule.interpolation == SKR_INTERPOLATION_CUBIC && rule.boundary == SKR_BOUNDARY_NEAREST;
    const Number bound = (is_float(type) ? 0 : 0.5L) + (!is_double    ? 3e-4L
                                                        : has_margins ? 1e-9L
                                                                      : 1e-10L);
    for (size_t i = 0; i < exact.values.size(); ++i) {
      const Number wanted = std::clamp(exact.values[i], least_of(type), most_of(type));
      if (!(std::abs(found.values[i] - wanted) <= bound)) {
        return testing::AssertionFailure()
               << "element " << i << " is " << found.values[i] << ", not " << wanted << ", from "
               << name_of(image.dtype) << testing::PrintToString(image.shape) << " along "
               << testing::PrintToString(options.axes);
      }
    }
    return testing::AssertionSuccess();
  }

  Random random;
  Grid image;
  Rule rule;
  ResampleOptions options;
};

/// A GPU compiles a kernel for nearly every trial.
class Resampling : public testing::TestWithParam<int> {
 protected:
  static std::vector<uint64_t> seeds(int count) {
    std::vector<uint64_t> all(default_device() == SKR_DEVICE_CPU ? count : std::min(count, 5));
    std::iota(all.begin(), all.end(), GetParam() * all.size());
    return all;
  }

  static void check_warp(Trial& trial, const Doubles& matrix, const Doubles& offset,
                         const Shape& extents) {
    const Shape& axes = trial.options.axes;
    Shape shape = trial.image.shape;
    for (size_t i = 0; i < axes.size(); ++i) {
      shape[axes[i]] = extents[i];
    }
    const Surface surface(trial.image, axes, trial.rule);
    const Grid exact = tabulated(shape, [&](const Point& index) {
      Point point = index;
      for (size_t i = 0; i < axes.size(); ++i) {
        point[axes[i]] = offset[i];
        for (size_t k = 0; k < axes.size(); ++k) {
          point[axes[i]] += matrix[i * axes.size() + k] * index[axes[k]];
        }
      }
      return surface.at(point);
    });
    EXPECT_TRUE(trial.agrees(
        skerry::affine_transform(array_from(trial.image), matrix, offset, extents, trial.options),
        exact));
  }
};

INSTANTIATE_TEST_SUITE_P(Seeded, Resampling, testing::Range(0, 3));

TEST_P(Resampling, ResizesAsPlainLoopsDo) {
  for (const uint64_t seed : seeds(50)) {
    SCOPED_TRACE(seed);
    Trial trial(seed, false);
    const bool antialias = trial.random() % 3 > 0;
    Shape extents;
    Grid exact = trial.image;
    for (const int64_t axis : trial.options.axes) {
      extents.push_back(between(1, 2 * exact.shape[axis] + 1, trial.random));
      exact = along(exact, axis, [&](const Numbers& line) {
        return resized(line, extents.back(), trial.rule, antialias);
      });
    }
    EXPECT_TRUE(trial.agrees(
        skerry::resize(array_from(trial.image), extents, trial.options, antialias), exact));
  }
}

TEST_P(Resampling, WarpsAnyAxesAsPlainLoopsDo) {
  for (const uint64_t seed : seeds(30)) {
    SCOPED_TRACE(seed);
    Trial trial(seed, false);
    const auto rank = std::ssize(trial.options.axes);
    Shape extents(rank);
    std::ranges::generate(extents, [&] { return between(1, 7, trial.random); });
    check_warp(trial, noise(rank * rank, seed, -0.7, 1), noise(rank, seed + 1, -3, 3), extents);
  }
}

TEST_P(Resampling, WarpsImagesOfSeveralTiles) {
  for (const uint64_t seed : seeds(5)) {
    SCOPED_TRACE(seed);
    Trial trial(seed, true);
    const double angle = trial.uniform(0, 7);
    const double scale = seed % 4 == 0 ? trial.uniform(1, 6) : trial.uniform(0.3, 1.2);
    const double c = scale * std::cos(angle);
    const double s = scale * std::sin(angle);
    const Shape extents = seed % 2 == 0 ? Shape{131, 37} : Shape{35, 141};
    const double y = static_cast<double>(extents[0]) / 2;
    const double x = static_cast<double>(extents[1]) / 2;
    check_warp(trial, {c, s, -s, c}, {50 - c * y - s * x, 50 + s * y - c * x}, extents);
  }
}

TEST_P(Resampling, SamplesPointsAsPlainLoopsDo) {
  for (const uint64_t seed : seeds(30)) {
    SCOPED_TRACE(seed);
    Trial trial(seed + 7, false);
    const Shape& axes = trial.options.axes;
    const int64_t count = between(1, 30, trial.random);
    const Grid points = Grid::real(seed % 2 == 0 ? SKR_F32 : SKR_F64, {std::ssize(axes), count},
                                   seed % 4 < 2 ? -1 : -30, seed % 4 < 2 ? 4 : 50);
    const int64_t first = std::ranges::min(axes);
    Shape shape = trial.image.shape;
    for (const int64_t axis : axes) {
      shape[axis] = axis == first ? count : 1;
    }
    const Surface surface(trial.image, axes, trial.rule);
    Grid exact = tabulated(shape, [&](const Point& index) {
      Point point = index;
      for (size_t i = 0; i < axes.size(); ++i) {
        point[axes[i]] = points.values[i * count + static_cast<size_t>(index[first])];
      }
      return surface.at(point);
    });
    for (int64_t axis = std::ssize(shape) - 1; axis > first; --axis) {
      if (std::ranges::count(axes, axis) > 0) {
        exact.shape.erase(exact.shape.begin() + axis);
      }
    }
    EXPECT_TRUE(trial.agrees(
        skerry::map_coordinates(array_from(trial.image), array_from(points), trial.options),
        exact));
  }
}

TEST(Resample, RotatesByRightAnglesExactlyAndAnticlockwise) {
  const skerry::Array image = array_from(Grid::counting({2, 3}, SKR_U8));
  for (const Interpolation interpolation : interpolations) {
    const ResampleOptions options{interpolation};
    EXPECT_EQ(doubles_in(skerry::rotate(image, 90, options)), (Doubles{2, 5, 1, 4, 0, 3}));
    EXPECT_EQ(doubles_in(skerry::rotate(image, -540, options)), (Doubles{5, 4, 3, 2, 1, 0}));
    EXPECT_EQ(doubles_in(skerry::rotate(image, 270, options)), (Doubles{3, 0, 4, 1, 5, 2}));
  }
  const skerry::Array wide = array_from(Grid::counting({40, 60}, SKR_U8));
  EXPECT_EQ(grid_from(skerry::rotate(wide, 30)).shape, (Shape{65, 72}));
  EXPECT_EQ(grid_from(skerry::rotate(wide, 30, {}, false)).shape, (Shape{40, 60}));
}

TEST(Resample, TheNearestElementKeepsEveryBit) {
  for (const skr_dtype type : {SKR_BOOL, SKR_I8, SKR_I16, SKR_U32, SKR_I64}) {
    const Grid image = Grid::varied(type, {37, 41});
    const ResampleOptions options{.interpolation = Interpolation::nearest, .fill = -2.5};
    const skerry::Array turned = skerry::rotate(array_from(image), 180, options);
    EXPECT_THAT(grid_from(turned).values,
                testing::ElementsAreArray(image.values.rbegin(), image.values.rend()));
    const skerry::Array doubled = skerry::resize(array_from(image), {74, 82}, options);
    EXPECT_EQ(grid_from(skerry::resize(doubled, {37, 41}, options)).values, image.values);
    EXPECT_EQ(grid_from(skerry::rotate(turned, 45, options)).values[0],
              std::max<Number>(-3, least_of(type)));
  }
}

TEST(Resample, RoundsHalvesAwayFromZeroAndSaturates) {
  const Doubles values{-300, -2.5, -0.5, 0.49999999999999994, 2.5, 1e30, std::nan("")};
  const auto as = [&](skerry::DType type) {
    return doubles_in(skerry::resize(skerry::upload(values), {7}, {.type = type}));
  };
  EXPECT_EQ(as(skerry::DType::i8), (Doubles{-128, -3, -1, 0, 3, 127, 0}));
  EXPECT_EQ(as(skerry::DType::u64), (Doubles{0, 0, 0, 0, 3, 0x1p64, 0}));
}

TEST(Resample, ShrinkingRemovesStripesThatItCannotShow) {
  const Grid stripes = tabulated({6, 3000}, [](const Point& index) {
                         return std::fmod(index[1], 2) * 200;
                       }).cast(SKR_U8);
  for (const Interpolation interpolation : {Interpolation::cubic, Interpolation::linear}) {
    for (const int64_t extent : {590, 7}) {
      const ResampleOptions options{.interpolation = interpolation,
                                    .boundary = skerry::Boundary::wrap};
      EXPECT_THAT(doubles_in(skerry::resize(array_from(stripes), {4, extent}, options)),
                  testing::Each(testing::DoubleNear(100, 4)));
    }
  }
}

TEST(Resample, WildCoordinatesGiveTheFillOrAnElement) {
  const skerry::Array line = skerry::upload(Doubles{10, 20, 30, 40});
  const Doubles wild{std::nan(""), HUGE_VAL, -HUGE_VAL, 0x1p1023, -0x1p63, 0x1p52 + 1};
  const std::array<Doubles, 5> expected{{{7, 7, 7, 7, 7, 7},
                                         {7, 7, 7, 10, 10, 20},
                                         {7, 7, 7, 10, 10, 20},
                                         {7, 40, 10, 40, 10, 40},
                                         {7, 7, 7, 30, 30, 20}}};
  const skerry::Array square = array_from(Grid::whole(SKR_F64, {50, 50}, 7, 7));
  for (const Interpolation interpolation : interpolations) {
    for (int boundary = 0; boundary < 5; ++boundary) {
      const ResampleOptions options{interpolation, {}, static_cast<skerry::Boundary>(boundary), 7};
      EXPECT_THAT(
          doubles_in(skerry::map_coordinates(line, skerry::upload(wild).reshape({1, 6}), options)),
          testing::Pointwise(testing::DoubleNear(1e-9), expected[boundary]));
      for (const double huge : {1e308, -3e18, 5e9}) {
        EXPECT_THAT(doubles_in(skerry::affine_transform(square, {huge, -huge, 1, huge}, {3, huge},
                                                        {}, options)),
                    testing::Each(testing::DoubleNear(7, 1e-9)));
      }
    }
  }
}

TEST(Resample, ReadsViewsAndGivesEmptyResults) {
  const Grid image = Grid::real(SKR_F32, {9, 14}, 0, 1);
  const skerry::Array view = array_from(image).transpose();
  const skerry::Array copy = array_from(transpose(image, {1, 0}));
  EXPECT_EQ(doubles_in(skerry::rotate(view, 20)), doubles_in(skerry::rotate(copy, 20)));
  EXPECT_EQ(doubles_in(skerry::resize(view, {5, 20})), doubles_in(skerry::resize(copy, {5, 20})));
  EXPECT_EQ(grid_from(skerry::resize(view, {0, 3})).shape, (Shape{0, 3}));
  EXPECT_EQ(grid_from(skerry::rotate(array_from({SKR_U8, {0, 2, 3}, {}}), 90)).shape,
            (Shape{0, 3, 2}));
  EXPECT_EQ(grid_from(skerry::map_coordinates(view, array_from({SKR_F64, {2, 0}, {}}))).shape,
            Shape{0});
}

TEST(Resample, NamesWhatIsWrong) {
  const skerry::Array image = array_from(Grid::counting({4, 5}, SKR_F32));
  const skerry::Array empty = array_from({SKR_U8, {0, 3}, {}});
  const auto along_axes = [&](const Shape& axes) { skerry::rotate(image, 5, {.axes = axes}); };
  EXPECT_TRUE(raises([&] { along_axes({0, 2}); }, SKR_ERROR_INDEX, "axis 2"));
  EXPECT_TRUE(raises([&] { along_axes({1, -1}); }, SKR_ERROR_ARGUMENT, "axis 1 twice"));
  EXPECT_TRUE(raises([&] { along_axes({1}); }, SKR_ERROR_ARGUMENT, "as many in `axes`"));
  EXPECT_TRUE(raises([&] { skerry::rotate(image, HUGE_VAL); }, SKR_ERROR_ARGUMENT, "angle"));
  EXPECT_TRUE(raises([&] { skerry::resize(image, {2, 2, 2}); }, SKR_ERROR_SHAPE, "too few axes"));
  EXPECT_TRUE(raises([&] { skerry::resize(image, {}); }, SKR_ERROR_ARGUMENT, "not 0"));
  EXPECT_TRUE(raises([&] { skerry::resize(image, {3, -2}); }, SKR_ERROR_SHAPE, "-2"));
  EXPECT_TRUE(raises([&] { skerry::resize(empty, {2, 2}); }, SKR_ERROR_SHAPE, "empty image"));
  EXPECT_TRUE(
      raises([&] { skerry::affine_transform(image, {1, 0, 0}); }, SKR_ERROR_SHAPE, "not 3"));
  EXPECT_TRUE(raises([&] { skerry::affine_transform(image, {std::nan("")}); }, SKR_ERROR_ARGUMENT,
                     "matrix must be finite"));
  EXPECT_TRUE(raises([&] { skerry::map_coordinates(image, image); }, SKR_ERROR_SHAPE, "[4, 5]"));
}

}  // namespace
}  // namespace test::resampling
