#include "skerry/morphology.h"

#include <algorithm>
#include <cmath>

#include "support/sliding.hpp"

namespace test {
namespace {

enum class Pick { Percentile, Minimum, Maximum, Dilation };

bool sorts_before(Number a, Number b) {
  if (std::isnan(a) || std::isnan(b)) {
    return !std::isnan(a);
  }
  return a < b || (a == b && std::signbit(a) && !std::signbit(b));
}

struct Picking {
  Grid image;
  Shape axes;
  Shape sides;
  Pick pick = Pick::Percentile;
  double percent = 50;
  skr_boundary boundary = SKR_BOUNDARY_SYMMETRIC;
  double fill = 0;
  Numbers mask{};  ///< empty for a box

  skr_footprint footprint(skr_array marks = 0) const {
    return {sizeof(skr_footprint),
            length(axes),
            0,
            axes.data(),
            marks == 0 ? sides.data() : nullptr,
            marks};
  }

  Value run(const Value& pixels, skr_dtype type) const {
    const Value marks = mask.empty() ? Value() : upload(SKR_I8, sides, mask);
    const skr_footprint window = footprint(mask.empty() ? 0 : skr_array{marks});
    return Value::made_by([&](skr_array* out) {
      switch (pick) {
        case Pick::Minimum: return skr_minimum_filter(pixels, &window, boundary, fill, type, out);
        case Pick::Maximum: return skr_maximum_filter(pixels, &window, boundary, fill, type, out);
        case Pick::Dilation:
          return skr_morph(SKR_MORPHOLOGY_DILATE, pixels, &window, 1, boundary, fill, type, out);
        default: return skr_percentile_filter(pixels, percent, &window, boundary, fill, type, out);
      }
    });
  }

  /// The element that is `number`th in the window of the output at `place`.
  Number neighbour(int64_t place, int64_t number) const {
    int64_t found = place;
    for (size_t i = axes.size(); i-- > 0; number /= sides[i]) {
      const int64_t stride = count_of({image.shape.begin() + axes[i] + 1, image.shape.end()});
      const int64_t extent = image.shape[static_cast<size_t>(axes[i])];
      const int64_t at = place / stride % extent;
      const int64_t step = number % sides[i] - sides[i] / 2;
      const int64_t index =
          source_of(pick == Pick::Dilation ? at - step : at + step, extent, boundary);
      if (index < 0) {
        return fill;
      }
      found += (index - at) * stride;
    }
    return image.values[static_cast<size_t>(found)];
  }

  Number expected_at(int64_t place) const {
    Numbers window;
    for (int64_t number = 0; number < count_of(sides); ++number) {
      if (mask.empty() || mask[static_cast<size_t>(number)] != 0) {
        window.push_back(neighbour(place, number));
      }
    }
    std::ranges::sort(window, sorts_before);
    if (pick != Pick::Percentile) {
      return pick == Pick::Minimum && !std::isnan(window.back()) ? window.front() : window.back();
    }
    const auto rank = static_cast<size_t>(static_cast<double>(window.size()) * percent / 100);
    return window[std::min(rank, window.size() - 1)];
  }

  /// Where every output would take long, it checks the first, the last and scattered ones.
  testing::AssertionResult is_right(const Value& pixels) const {
    const Grid result = Grid::read(run(pixels, image.dtype));
    if (result.shape != image.shape || result.dtype != image.dtype) {
      return testing::AssertionFailure() << "the result has the wrong shape or type";
    }
    const int64_t count = count_of(image.shape);
    const int64_t checks = std::min(count, 24 + 16000 / count_of(sides));
    Random random(1);
    for (int64_t i = 0; i < checks; ++i) {
      const int64_t place = checks == count || i < 4 ? i
                            : i < 8                  ? count + 3 - i
                                                     : between(0, count - 1, random);
      const Number found = result.values[static_cast<size_t>(place)];
      if (const Number wanted = expected_at(place); !identical(found, wanted)) {
        return testing::AssertionFailure()
               << name_of(image.dtype) << testing::PrintToString(image.shape) << ", sides "
               << testing::PrintToString(sides) << " on axes " << testing::PrintToString(axes)
               << (mask.empty() ? "" : ", masked") << ", pick " << static_cast<int>(pick) << " at "
               << percent << "%, boundary " << boundary << ": element " << place << " is "
               << to_text(found) << ", not " << to_text(wanted);
      }
    }
    return testing::AssertionSuccess();
  }
  testing::AssertionResult is_right() const { return is_right(image.upload()); }

  testing::AssertionResult is_right_at_every_boundary() {
    const Value pixels = image.upload();
    for (const skr_boundary each : all_boundaries) {
      boundary = each;
      fill = 1;
      if (auto result = is_right(pixels); !result) {
        return result;
      }
    }
    return testing::AssertionSuccess();
  }
};

Numbers any_mask(const Shape& sides, Random& random) {
  Numbers mask(static_cast<size_t>(count_of(sides)));
  std::ranges::generate(mask, [&] { return between(-1, 1, random); });
  mask[static_cast<size_t>(between(0, count_of(sides) - 1, random))] = 1;
  return mask;
}

/// With NaN so rare that most windows have none.
Grid any_picture(skr_dtype dtype, const Shape& shape) {
  Grid image = Grid::varied(dtype, shape);
  size_t seen = 0;
  std::ranges::replace_if(
      image.values, [&](Number x) { return std::isnan(x) && ++seen % 64 != 1; }, 2);
  return image;
}

class RankFiltersOfEachType : public testing::TestWithParam<skr_dtype> {};

TEST_P(RankFiltersOfEachType, AgreeWithSortingEachWindow) {
  const Grid image = any_picture(GetParam(), {41, 140});
  for (const Shape& sides : {Shape{3, 3}, {11, 10}, {6, 70}}) {
    EXPECT_TRUE((Picking{image, {0, 1}, sides}.is_right_at_every_boundary()));
  }
  for (const Pick pick : {Pick::Minimum, Pick::Maximum}) {
    EXPECT_TRUE((Picking{image, {0, 1}, {3, 4}, pick}.is_right_at_every_boundary()));
  }
}

INSTANTIATE_TEST_SUITE_P(, RankFiltersOfEachType, testing::ValuesIn(all_dtypes), dtype_test_name);

TEST(RankFilters, MediansOfPicturesAreRightAcrossTiles) {
  for (const skr_dtype dtype : {SKR_U8, SKR_F32}) {
    const Grid image = any_picture(dtype, {70, dtype == SKR_U8 ? 2300 : 601});
    for (const int64_t side : {3, 5, 7, 15, 40}) {
      EXPECT_TRUE((Picking{image, {0, 1}, {side, side}}.is_right()));
    }
  }
}

TEST(RankFilters, ExtremesAreRightForBoxesOfAnySize) {
  const Grid image = Grid::real(SKR_F32, {150, 1100}, -1, 1);
  for (const Shape& sides :
       {Shape{15, 15}, {63, 63}, {5, 17}, {1, 200}, {1, 400}, {2, 900}, {140, 2}}) {
    EXPECT_TRUE((Picking{image, {0, 1}, sides, Pick::Minimum, 0, SKR_BOUNDARY_WRAP}.is_right()));
    EXPECT_TRUE((Picking{image, {0, 1}, sides, Pick::Dilation, 0, SKR_BOUNDARY_FILL}.is_right()));
  }
}

TEST(RankFilters, LongSignalsAreFiltered) {
  const Grid signal = Grid::real(SKR_F32, {9001}, -1, 1);
  for (const int64_t side : {4, 31, 301}) {
    EXPECT_TRUE((Picking{signal, {0}, {side}}.is_right_at_every_boundary()));
    EXPECT_TRUE((Picking{signal, {0}, {side}, Pick::Maximum}.is_right_at_every_boundary()));
  }
}

TEST(RankFilters, VolumesAreFilteredAlongAllThreeAxes) {
  const Grid volumes = Grid::real(SKR_F32, {2, 9, 20, 36}, -1, 1);
  for (const Shape& sides : {Shape{3, 3, 3}, {5, 4, 5}, {9, 8, 3}}) {
    EXPECT_TRUE((Picking{volumes, {1, 2, 3}, sides}.is_right_at_every_boundary()));
    EXPECT_TRUE((Picking{volumes, {3, 0, 1}, sides, Pick::Minimum}.is_right()));
  }
}

TEST(RankFilters, ChannelsAndViewsAreReadAsTheyAre) {
  const Grid whole = any_picture(SKR_U8, {40, 150, 4});
  const Value pixels = whole.upload().eval();
  for (const Slices& slices : {Slices{whole_axis, whole_axis, whole_axis},
                               {whole_axis, whole_axis, range(2, 3, -1)},
                               {range(39, 20, -2), range(1, 70, 2), range(0, 2)}}) {
    for (const Pick pick : {Pick::Percentile, Pick::Minimum}) {
      const Picking picking{slice(whole, slices), {0, 1}, {3, 3}, pick};
      EXPECT_TRUE(picking.is_right(slice(pixels, slices)));
      EXPECT_EQ(passes([&] { picking.run(slice(pixels, slices), SKR_U8); }), 1);
    }
  }
  const Grid deep = any_picture(SKR_U8, {2, 3, 2, 5, 3, 2});
  const Shape reversed{5, 4, 3, 2, 1, 0};
  EXPECT_TRUE((Picking{transpose(deep, reversed), {2}, {3}}.is_right(transpose(deep.upload()))));
}

TEST(RankFilters, ALargeFootprintMayHaveAnyShape) {
  Random random(5);
  const Grid image = any_picture(SKR_I16, {90, 130});
  for (const Shape& sides : {Shape{14, 13}, {21, 32}, {36, 37}}) {
    const Numbers mask = any_mask(sides, random);
    EXPECT_TRUE((Picking{image, {0, 1}, sides, Pick::Percentile, 80, SKR_BOUNDARY_MIRROR, 0, mask}
                     .is_right()));
    EXPECT_TRUE(
        (Picking{image, {1, 0}, sides, Pick::Dilation, 0, SKR_BOUNDARY_FILL, -5, mask}.is_right()));
  }
}

class RandomRankFilters : public testing::TestWithParam<int> {};

TEST_P(RandomRankFilters, AgreeWithSortingEachWindow) {
  const char* seed = std::getenv("SKERRY_TEST_SEED");
  Random random(static_cast<uint64_t>(GetParam() + (seed == nullptr ? 0 : 4 * std::stoll(seed))));
  const auto any = [&](const auto& list) {
    return list[static_cast<size_t>(between(0, std::ssize(list) - 1, random))];
  };
  // Nearly every case needs a kernel of its own.
  for (int round = 0; round < (default_device() == SKR_DEVICE_CPU ? 100 : 6); ++round) {
    Shape shape(static_cast<size_t>(between(1, 4, random)));
    for (int64_t& extent : shape) {
      extent = between(0, 40, random) == 0 ? 0 : between(1, any(Shape{3, 6, 21}), random);
    }
    Picking picking{any_picture(any(all_dtypes), shape), all_axes(shape.size()), {}};
    std::ranges::shuffle(picking.axes, random);
    picking.axes.resize(static_cast<size_t>(between(1, std::min(length(shape), 3), random)));
    for (size_t i = 0; i < picking.axes.size(); ++i) {
      picking.sides.push_back(between(1, any(Shape{3, 5, 12}), random));
    }
    picking.pick = any(std::array{Pick::Percentile, Pick::Percentile, Pick::Minimum, Pick::Maximum,
                                  Pick::Dilation});
    picking.percent = any(Doubles{0, 10, 50, 50, 75.5, 100});
    picking.boundary = any(all_boundaries);
    picking.fill = any(Doubles{0, 1});
    picking.mask = between(0, 1, random) == 0 ? Numbers() : any_mask(picking.sides, random);
    ASSERT_TRUE(picking.is_right());
  }
}

INSTANTIATE_TEST_SUITE_P(, RandomRankFilters, testing::Range(0, 4));

TEST(RankFilters, AnExtremeMayReachAnyDistance) {
  const Grid image{SKR_I32, {2, 3}, {4, -2, 7, 1, 9, 3}};
  const Picking picking{image, {0, 1}, {INT64_MAX, int64_t{1} << 40}, Pick::Minimum};
  EXPECT_TRUE(holds(picking.run(image.upload(), SKR_I32), {SKR_I32, {2, 3}, Numbers(6, -2)}));
}

TEST(RankFilters, TheResultAndTheFillAreRoundedAndSaturated) {
  const Grid floats{SKR_F32, {4}, {-3, 1.5, 2.5, 300}};
  EXPECT_TRUE(
      holds(Picking{floats, {0}, {1}}.run(floats.upload(), SKR_U8), {SKR_U8, {4}, {0, 2, 2, 255}}));
  const Grid bytes{SKR_U8, {3}, {5, 6, 7}};
  const Picking picking{bytes, {0}, {3}, Pick::Maximum, 0, SKR_BOUNDARY_FILL, 300.5};
  EXPECT_TRUE(holds(picking.run(bytes.upload(), SKR_U8), {SKR_U8, {3}, {255, 7, 255}}));
  EXPECT_TRUE(holds(picking.run(bytes.upload(), SKR_F32), {SKR_F32, {3}, {300.5, 7, 300.5}}));
}

TEST(Morphology, TheUsualFootprintIsACross) {
  Grid dot{SKR_BOOL, {5, 5}, Numbers(25, 0)};
  dot.values[12] = 1;
  Grid diamond = dot;
  for (int i = 0; i < 25; ++i) {
    diamond.values[static_cast<size_t>(i)] = std::abs(i / 5 - 2) + std::abs(i % 5 - 2) <= 2;
  }
  const auto morph = [](skr_morphology operation, const Grid& grid) {
    const skr_footprint cross{sizeof cross, 2, 0, nullptr, nullptr, 0};
    return Value::made_by([&](skr_array* out) {
      return skr_morph(operation, grid.upload(), &cross, 2, SKR_BOUNDARY_FILL, 0, SKR_BOOL, out);
    });
  };
  EXPECT_TRUE(holds(morph(SKR_MORPHOLOGY_DILATE, dot), diamond));
  EXPECT_TRUE(holds(morph(SKR_MORPHOLOGY_ERODE, diamond), dot));
  EXPECT_TRUE(holds(morph(SKR_MORPHOLOGY_OPENING, diamond), diamond));
  EXPECT_TRUE(holds(morph(SKR_MORPHOLOGY_OPENING, dot), {SKR_BOOL, {5, 5}, Numbers(25, 0)}));
  EXPECT_TRUE(holds(morph(SKR_MORPHOLOGY_CLOSING, dot), dot));
}

TEST(RankFilters, BadArgumentsAreNamed) {
  const Grid image = Grid::counting({4, 5});
  const auto running = [&](const Picking& picking, skr_dtype type = SKR_I64) {
    return [=] { picking.run(image.upload().cast(type), type); };
  };
  EXPECT_TRUE(throws(running({image, {2}, {3}}), SKR_ERROR_INDEX, {"axis 2"}));
  EXPECT_TRUE(throws(running({image, {1, -1}, {3, 3}}), SKR_ERROR_ARGUMENT, {"twice"}));
  EXPECT_TRUE(throws(running({image, {}, {}}), SKR_ERROR_ARGUMENT, {"1 to 3 axes"}));
  EXPECT_TRUE(throws(running({image, {0}, {0}}), SKR_ERROR_ARGUMENT, {"size", "[0]"}));
  EXPECT_TRUE(throws(running({image, {0, 1}, {5000, 5000}}), SKR_ERROR_ARGUMENT, {"5000"}));
  EXPECT_TRUE(throws(running({image, {0}, {3}}, SKR_CF32), SKR_ERROR_TYPE, {"cf32"}));
  Picking picking{image, {0}, {2}, Pick::Percentile, 101};
  EXPECT_TRUE(throws(running(picking), SKR_ERROR_ARGUMENT, {"percentile", "101"}));
  picking = {image, {0}, {2}, Pick::Minimum, 0, SKR_BOUNDARY_FILL, std::nan("")};
  EXPECT_TRUE(throws(running(picking), SKR_ERROR_ARGUMENT, {"fill", "NaN"}));
  picking.mask = {0, 0};
  EXPECT_TRUE(throws(running(picking), SKR_ERROR_ARGUMENT, {"footprint", "no element"}));
  picking.axes = {0, 1};
  EXPECT_TRUE(throws(running(picking), SKR_ERROR_SHAPE, {"footprint", "rank 2"}));
}

}  // namespace
}  // namespace test
