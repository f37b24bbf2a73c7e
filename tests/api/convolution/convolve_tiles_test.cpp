// Images of many tiles, and images too large for 32-bit offsets or for one axis of a GPU's grid.
#include <algorithm>

#include "support/sliding.hpp"

namespace test {
namespace {

/// Keeps the corners and a few other weights, so that every output can be checked.
Grid thinned(Grid mask) {
  const int64_t count = std::ssize(mask.values);
  const int64_t columns = mask.shape.back();
  const Shape kept{0, count - 1, count / 2, columns - 1, count - columns, count / 3};
  for (int64_t i = 0; i < count; ++i) {
    mask.values[i] = std::ranges::count(kept, i) > 0 ? mask.values[i] : 0;
  }
  return mask;
}

class TiledConvolutions : public testing::TestWithParam<MaskCase> {
 protected:
  /// Several tiles each way, whose size follows the mask's. The CPU's images are smaller, for time.
  static Shape image_shape() {
    const MaskCase& mask = GetParam();
    const int64_t on_cpu = mask.way == Way::Fft ? 3 : 1;
    const int64_t times = default_device() == SKR_DEVICE_CPU ? on_cpu : 8;
    const auto extent = [&](size_t axis, int64_t least) {
      return (least + std::min<int64_t>(mask.shape[axis] * times, 4000)) / 4 * 4;
    };
    return {extent(0, 150), extent(1, 270)};
  }

  /// Varies with the case, so that the list as a whole has every boundary.
  static skr_boundary boundary() {
    return all_boundaries.at((GetParam().shape[0] / 2 + GetParam().dtype) % all_boundaries.size());
  }
};

TEST_P(TiledConvolutions, AreRightAtEdgesAndSeams) {
  const MaskCase& mask = GetParam();
  Sliding sliding{any_image(mask.dtype, image_shape()), mask.masks(), mask.method()};
  EXPECT_TRUE(sliding.is_right());

  Shape odd = image_shape();
  ++odd[1];
  sliding.image = any_image(mask.dtype, odd);
  sliding.mode = SKR_MODE_SAME;
  sliding.boundary = boundary();
  sliding.fill = 2;
  std::ranges::transform(sliding.masks, sliding.masks.begin(), thinned);
  EXPECT_TRUE(sliding.is_right());
}

auto cases(const std::vector<Shape>& shapes, Way way) {
  return testing::ValuesIn(mask_cases({SKR_F32, SKR_F64}, shapes, {way}));
}

INSTANTIATE_TEST_SUITE_P(Direct, TiledConvolutions,
                         cases({{3, 3},
                                {5, 5},
                                {7, 7},
                                {9, 9},
                                {11, 11},
                                {15, 15},
                                {21, 21},
                                {31, 31},
                                {63, 63},
                                {300, 5},
                                {1, 127}},
                               Way::Direct),
                         named);
INSTANTIATE_TEST_SUITE_P(
    Fft, TiledConvolutions,
    cases({{9, 9}, {15, 15}, {21, 21}, {31, 31}, {63, 63}, {127, 127}, {300, 5}, {2, 1100}},
          Way::Fft),
    named);
INSTANTIATE_TEST_SUITE_P(Separable, TiledConvolutions, cases({{31, 31}, {67, 66}}, Way::Separable),
                         named);

class DeviceMasks : public testing::TestWithParam<MaskCase> {};

TEST_P(DeviceMasks, AreReadWhereTheyWereComputed) {
  const MaskCase& mask = GetParam();
  Sliding sliding{any_image(mask.dtype, {100, 200}), mask.masks(), mask.method(), SKR_MODE_SAME};
  std::vector<Value> masks;
  for (Grid& weights : sliding.masks) {
    masks.push_back(weights.upload() * 2.0);
    std::ranges::for_each(weights.values, [](Number& weight) { weight *= 2; });
  }
  for (const bool flip : {false, true}) {
    sliding.flip = flip;
    EXPECT_TRUE(sliding.gives(sliding.run(sliding.image.upload(), masks)));
  }
}

INSTANTIATE_TEST_SUITE_P(Floats, DeviceMasks,
                         testing::ValuesIn(mask_cases({SKR_F32, SKR_F64}, {{7, 7}, {15, 15}},
                                                      {Way::Direct, Way::Fft, Way::Separable})),
                         named);
INSTANTIATE_TEST_SUITE_P(Integers, DeviceMasks, testing::Values(MaskCase{SKR_I64, {3, 3}}), named);

class HugeImages : public testing::Test {
 protected:
  void SetUp() override {
    if (default_device() == SKR_DEVICE_CPU) {
      GTEST_SKIP() << "needs a GPU, for speed and for arrays of up to 8 GiB";
    }
  }

  // Other processes may be waiting for the memory.
  void TearDown() override { ok(skr_memory_trim()); }

  /// Slides a mask by each way over a batch whose element i is i modulo 251, wrapping at the edges.
  static void expect_right(skr_dtype dtype, const Shape& shape) {
    const Value image =
        apply(SKR_OP_REMAINDER, sequence(SKR_I64, shape), Value(251)).cast(dtype).eval();
    for (const MaskCase& mask :
         {MaskCase{dtype, {3, 3}}, MaskCase{dtype, {15, 15}}, MaskCase{dtype, {21, 21}, Way::Fft},
          MaskCase{dtype, {31, 31}, Way::Separable}}) {
      const Sliding whole{{}, mask.masks(), mask.method(), SKR_MODE_SAME, SKR_BOUNDARY_WRAP};
      std::vector<Value> masks(whole.masks.size());
      std::ranges::transform(whole.masks, masks.begin(), &Grid::upload);
      const Value result = whole.run(image, masks);
      const int64_t last = count_of(shape) - 1;
      for (const int64_t index :
           {int64_t{0}, last / 2, (int64_t{1} << 31) / bytes_of(dtype), int64_t{1} << 31, last}) {
        EXPECT_TRUE(is_right_near(result, mask, std::min(index, last))) << "near element " << index;
      }
    }
  }

 private:
  static testing::AssertionResult is_right_near(const Value& result, const MaskCase& mask,
                                                int64_t index) {
    const Shape shape = result.shape();
    const int64_t item = index / (shape[1] * shape[2]);
    const auto around = [](int64_t middle, int64_t extent) {
      const int64_t count = std::min<int64_t>(extent, 100);
      return range(std::clamp(middle - count / 2, int64_t{0}, extent - count), count);
    };
    const skr_slice rows = around(index / shape[2] % shape[1], shape[1]);
    const skr_slice columns = around(index % shape[2], shape[2]);
    const int64_t reach = mask.shape[0] / 2;
    const auto wrap = [](int64_t i, int64_t extent) { return (i % extent + extent) % extent; };
    Grid window{mask.dtype, {rows.count + 2 * reach, columns.count + 2 * reach}, {}};
    for (int64_t i = 0; i < count_of(window.shape); ++i) {
      const int64_t y = wrap(rows.start - reach + i / window.shape[1], shape[1]);
      const int64_t x = wrap(columns.start - reach + i % window.shape[1], shape[2]);
      window.values.push_back(((item * shape[1] + y) * shape[2] + x) % 251);
    }
    Sliding part{window, mask.masks(), mask.method()};
    return part.gives(slice(result, {at(item), rows, columns}));
  }
};

TEST_F(HugeImages, OfOverTwoToThe31Bytes) { expect_right(SKR_F64, {1, 16'400, 16'400}); }

TEST_F(HugeImages, OfOverTwoToThe31Elements) {
  expect_right(SKR_F32, {1, 46'400, 46'400});
  expect_right(SKR_F32, {33'640, 200, 320});
}

TEST_F(HugeImages, OfOver65535TilesOrItemsAlongOneAxis) {
  expect_right(SKR_F32, {70'000, 5, 8});
  expect_right(SKR_F32, {1, 17'000'000, 4});
  expect_right(SKR_F32, {1, 2, 34'000'000});
}

}  // namespace
}  // namespace test
