// The linear filters along any axes, and to any type.
#include <algorithm>

#include "api/convolution/correlation_reference.hpp"
#include "support/filters.hpp"

namespace test {
namespace {

enum class Smoothing { Gaussian, Box, Sobel };

struct AxesFilter {
  Smoothing kind;
  Grid image;
  Shape axes;
  Shape sizes;  ///< a box's sides, or a Gaussian's radii, which are two sigmas
  skr_boundary boundary = symmetric;
  double fill = 0;

  Value run(skr_dtype dtype = SKR_FILTERED_TYPE) const {
    const Value pixels = image.upload();
    Doubles sigmas(sizes.size());
    std::ranges::transform(sizes, sigmas.begin(), [](int64_t n) { return 0.5 * double(n); });
    return Value::made_by([&](skr_array* out) {
      switch (kind) {
        case Smoothing::Gaussian:
          return skr_gaussian_filter_axes(pixels, length(axes), axes.data(), sigmas.data(),
                                          sizes.data(), boundary, fill, dtype, out);
        case Smoothing::Box:
          return skr_box_filter_axes(pixels, length(axes), axes.data(), sizes.data(), boundary,
                                     fill, dtype, out);
        default:
          return skr_sobel_filter_axes(pixels, length(axes), axes.data(), axes[0], boundary, fill,
                                       dtype, out);
      }
    });
  }

  Numbers weights(size_t nth) const {
    switch (kind) {
      case Smoothing::Gaussian: return bell(0.5L * sizes[nth], sizes[nth]).values;
      case Smoothing::Box: return Numbers(sizes[nth], 1.0L / sizes[nth]);
      default: return nth == 0 ? Numbers{-1, 0, 1} : Numbers{1, 2, 1};
    }
  }

  /// The same work as one mask, which is the product of the axes' weights.
  Correlating as_one_mask() const {
    Grid mask{SKR_F64, {}, {1}};
    for (size_t nth = 0; nth < axes.size(); ++nth) {
      const Numbers line = weights(nth);
      mask.shape.push_back(std::ssize(line));
      for (const Number before : std::exchange(mask.values, {})) {
        for (const Number weight : line) {
          mask.values.push_back(before * weight);
        }
      }
    }
    return {image, mask, axes, SKR_MODE_SAME, boundary, fill};
  }

  testing::AssertionResult is_right(skr_dtype dtype = SKR_FILTERED_TYPE) const {
    const Grid found = Grid::read(run(dtype));
    const Correlating reference = as_one_mask();
    const bool is_narrow = image.dtype == SKR_F32 || bytes_of(image.dtype) <= 2;
    const skr_dtype usual = is_narrow ? SKR_F32 : SKR_F64;
    if (found.shape != image.shape || found.dtype != (dtype == SKR_FILTERED_TYPE ? usual : dtype)) {
      return reference.failure() << "the result has the wrong shape or type";
    }
    Number largest = std::abs(fill);
    for (const Number value : image.values) {
      largest = std::max(largest, std::abs(value));
    }
    const Number bound = 64 * largest * epsilon_of(found.dtype == SKR_F32 ? SKR_F32 : usual) +
                         (is_float(found.dtype) ? 0 : 0.5);
    const int64_t count = count_of(image.shape);
    const int64_t step = 1 + count * (count_of(reference.mask.shape) + 16) / 40'000;
    for (int64_t place = count - 1; place >= 0; place -= step) {
      const Number expected =
          std::clamp(reference.sums_at(place).first, least_of(found.dtype), most_of(found.dtype));
      if (!(std::abs(found.values[place] - expected) <= bound)) {
        return reference.failure()
               << "filter " << static_cast<int>(kind) << " gives " << to_text(found.values[place])
               << " at " << place << ", not " << to_text(expected);
      }
    }
    return testing::AssertionSuccess();
  }
};

constexpr std::array all_smoothings{Smoothing::Gaussian, Smoothing::Box, Smoothing::Sobel};

TEST(FilterAxes, AgreeWithLoopsOverAnyAxesOfAnyType) {
  Random random(18);
  for (int trial = 0; trial < 90; ++trial) {
    Shape shape(between(1, 4, random));
    std::ranges::generate(shape, [&] { return between(1, shape.size() > 2 ? 6 : 30, random); });
    const Shape axes = any_axes(shape.size(), random);
    Shape sizes(axes.size());
    std::ranges::generate(sizes, [&] { return std::array{1, 4, 7}.at(between(0, 2, random)); });
    const AxesFilter filter{all_smoothings.at(trial % 3),
                            any_image(all_dtypes.at(between(0, 10, random)), shape),
                            axes,
                            sizes,
                            all_boundaries.at(between(0, 4, random)),
                            5};
    EXPECT_TRUE(filter.is_right(trial % 2 == 0 ? skr_dtype{SKR_FILTERED_TYPE}
                                               : all_dtypes.at(between(1, 10, random))));
  }
}

TEST(FilterAxes, TakeLargePicturesWithChannelsAndVolumes) {
  int turn = 0;
  for (const Smoothing kind : all_smoothings) {
    for (const int64_t channels : {2, 3, 4, 9}) {
      const skr_dtype dtype = std::array{SKR_U8, SKR_U16, SKR_F32}.at(turn % 3);
      const Grid picture = any_image(dtype, {131, 257, channels});
      const skr_boundary boundary = all_boundaries.at(turn++ % 5);
      EXPECT_TRUE((AxesFilter{kind, picture, {0, 1}, {4, 7}, boundary, 9}.is_right(dtype)));
    }
    EXPECT_TRUE(
        (AxesFilter{kind, any_image(SKR_F32, {40, 50, 70}), {0, 1, 2}, {4, 4, 4}}.is_right()));
    EXPECT_TRUE((AxesFilter{kind, any_image(SKR_I16, {90, 80, 3}), {0, 1}, {70, 40}}.is_right()));
    EXPECT_TRUE((AxesFilter{kind, any_image(SKR_F64, {30'000}), {0}, {500}}.is_right()));
  }
}

TEST(FilterAxes, TakeVeryLongWindows) {
  int turn = 0;
  for (const Smoothing kind : {Smoothing::Gaussian, Smoothing::Box}) {
    for (const int64_t size : {257, 1024, 2999}) {
      for (const auto& [shape, axis] : {std::pair(Shape{5000}, 0), {{900, 17}, 0}, {{2, 900}, 1}}) {
        const Grid image = any_image(turn % 2 == 0 ? SKR_I16 : SKR_F64, shape);
        const skr_boundary boundary = all_boundaries.at(turn++ % 5);
        EXPECT_TRUE((AxesFilter{kind, image, {axis}, {size}, boundary, 7}.is_right()));
      }
    }
    const Grid picture = any_image(SKR_F32, {200, 150});
    EXPECT_TRUE((AxesFilter{kind, picture, {0, 1}, {300, 4}, SKR_BOUNDARY_FILL, 1}.is_right()));
    const Grid flat{SKR_I16, {9000}, Numbers(9000, 32767)};
    EXPECT_TRUE(holds(AxesFilter{kind, flat, {0}, {2999}}.run(), flat.cast(SKR_F32)));
  }
}

TEST(FilterAxes, ReadAColourPictureInOnePass) {
  const Value picture = any_image(SKR_U8, {300, 400, 3}).upload().eval();
  const Shape axes{0, 1};
  const Doubles sigmas{2, 2};
  const auto blur = [&](skr_array* out) {
    return skr_gaussian_filter_axes(picture, 2, axes.data(), sigmas.data(), nullptr, symmetric, 0,
                                    SKR_U8, out);
  };
  EXPECT_EQ(passes([&] { Value::made_by(blur).eval(); }), 1);
}

TEST(FilterAxes, KeepAFlatVolumeOfIntegersExactly) {
  const Grid flat{SKR_U8, {9, 20, 21}, Numbers(9 * 20 * 21, 255)};
  for (const Smoothing kind : {Smoothing::Gaussian, Smoothing::Box}) {
    EXPECT_TRUE(holds(AxesFilter{kind, flat, {0, 1, 2}, {7, 4, 7}}.run(), flat.cast(SKR_F32)));
  }
}

TEST(FilterAxes, RoundHalvesToEvenAndSaturate) {
  const AxesFilter mean{Smoothing::Box, {SKR_I16, {6}, {0, 1, 2, 3, 900, -2000}}, {0}, {2}};
  EXPECT_EQ(mean.run(SKR_U8).doubles(), (Doubles{0, 0, 2, 2, 255, 0}));
}

TEST(FilterAxes, KeepAnEmptyShapeAndNameABadAxis) {
  for (const Smoothing kind : all_smoothings) {
    AxesFilter filter{kind, {SKR_U8, {3, 0, 2}, {}}, {0, 1}, {1, 4}};
    EXPECT_TRUE(filter.is_right(SKR_I16));
    filter.axes = {0, 3};
    EXPECT_TRUE(throws([&] { filter.run(); }, SKR_ERROR_INDEX, {"axis 3"}));
    filter.axes = {0, -3};
    EXPECT_TRUE(throws([&] { filter.run(); }, SKR_ERROR_ARGUMENT, {"twice"}));
  }
}

}  // namespace
}  // namespace test
