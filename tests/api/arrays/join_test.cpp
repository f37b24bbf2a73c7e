#include "support/joins.hpp"
#include "support/sliding.hpp"

namespace test {
namespace {

/// For each position along an axis of a result, the one that it reads, or -1 for the fill.
using Origins = std::vector<int64_t>;

Grid pick(const Grid& grid, size_t axis, const Origins& origins, Number fill = 0) {
  Grid result{grid.dtype, grid.shape, {}};
  result.shape[axis] = std::ssize(origins);
  const auto split = grid.shape.begin() + static_cast<int64_t>(axis);
  const int64_t outer = count_of(Shape(grid.shape.begin(), split));
  const int64_t inner = count_of(Shape(split + 1, grid.shape.end()));
  for (int64_t block = 0; block < outer; ++block) {
    for (const int64_t origin : origins) {
      for (int64_t i = 0; i < inner; ++i) {
        const auto position = static_cast<size_t>((block * *split + origin) * inner + i);
        result.values.push_back(origin < 0 ? fill : grid.values[position]);
      }
    }
  }
  return result;
}

Grid rolled(const Grid& grid, int64_t shift, size_t axis) {
  const int64_t extent = grid.shape[axis];
  Origins origins(static_cast<size_t>(extent));
  for (int64_t from = 0; from < extent; ++from) {
    const __int128_t to = (__int128_t{from} + shift) % extent;
    origins[static_cast<size_t>(to < 0 ? to + extent : to)] = from;
  }
  return pick(grid, axis, origins);
}

/// Folds a position back over one end at a time, until it is inside.
int64_t origin_of(int64_t position, int64_t extent, skr_boundary boundary) {
  const int64_t last = extent - 1;
  while (position < 0 || position > last) {
    const bool low = position < 0;
    switch (boundary) {
      case SKR_BOUNDARY_FILL: return -1;
      case SKR_BOUNDARY_WRAP: position += low ? extent : -extent; break;
      case SKR_BOUNDARY_SYMMETRIC: position = (low ? -1 : last + extent) - position; break;
      case SKR_BOUNDARY_NEAREST: return low ? 0 : last;
      default: position = last == 0 ? 0 : (low ? 0 : 2 * last) - position;
    }
  }
  return position;
}

Grid padded(Grid grid, const Shape& before, const Shape& after, skr_boundary boundary,
            Number fill = 0) {
  for (size_t axis = 0; axis < before.size(); ++axis) {
    Origins origins;
    for (int64_t i = -before[axis]; i < grid.shape[axis] + after[axis]; ++i) {
      origins.push_back(origin_of(i, grid.shape[axis], boundary));
    }
    grid = pick(grid, axis, origins, fill);
  }
  return grid;
}

/// Reversed with gaps, transposed, broadcast, and not yet computed.
std::vector<std::pair<Value, Grid>> awkward_matrices() {
  const Grid grid = Grid::counting({5, 8});
  const Value array = grid.upload();
  const Slices gaps{range(4, 3, -2), range(1, 3, 3)};
  return {{slice(array, gaps), slice(grid, gaps)},
          {transpose(array), transpose(grid, {1, 0})},
          {broadcast(slice(array, {at(2)}), {3, 8}), broadcast(slice(grid, {at(2)}), {3, 8})},
          {sequence(SKR_I64, {5, 8}), grid}};
}

TEST(Roll, MovesElementsTowardsTheEnd) {
  const Value row = Value::of({1, 2, 3, 4, 5});
  EXPECT_EQ(roll(row, 2, 0).doubles(), (Doubles{4, 5, 1, 2, 3}));
  EXPECT_EQ(roll(row, -1, -1).doubles(), (Doubles{2, 3, 4, 5, 1}));
}

TEST(Roll, TakesAnyShiftAlongAnyAxis) {
  const Shape shifts{0, 1, -1, 3, -4, 7, -30, INT64_MAX, INT64_MIN, INT64_MIN + 1};
  for (const Shape& shape : {Shape{7}, {1}, {0}, {3, 1, 5}, {4, 0}, {70, 301}}) {
    const Grid grid = Grid::counting(shape);
    const Value array = grid.upload();
    for (const int64_t axis : all_axes(shape.size())) {
      for (const int64_t shift : shifts) {
        EXPECT_TRUE(holds(roll(array, shift, shift < 0 ? axis - std::ssize(shape) : axis),
                          rolled(grid, shift, static_cast<size_t>(axis))))
            << testing::PrintToString(shape) << " by " << shift << " along " << axis;
      }
    }
  }
}

TEST(Roll, NamesWhatIsWrong) {
  const Value array = Value::full({2, 3}, 0);
  EXPECT_TRUE(throws([&] { roll(array, 1, 2); }, SKR_ERROR_INDEX, {"axis 2", "[2, 3]"}));
  EXPECT_TRUE(throws([&] { roll(array, 1, -3); }, SKR_ERROR_INDEX, {"axis -3"}));
  EXPECT_TRUE(throws([&] { roll(array, 1, INT64_MIN); }, SKR_ERROR_INDEX, {"axis"}));
  EXPECT_TRUE(throws([] { roll(Value(1), 0, 0); }, SKR_ERROR_INDEX, {"axis 0"}));
  skr_array result = 0;
  EXPECT_TRUE(failed(skr_roll(0, 1, 0, &result), SKR_ERROR_HANDLE, {"array"}));
  EXPECT_TRUE(failed(skr_roll(array, 1, 0, nullptr), SKR_ERROR_NULL_POINTER));
  EXPECT_EQ(result, 0);
}

TEST(Pad, FollowsThePicturesOfTheBoundaries) {
  const auto around = [](skr_boundary boundary) {
    return pad(Value::of({1, 2, 3, 4}), {2}, {2}, boundary, Value(9)).doubles();
  };
  EXPECT_EQ(around(SKR_BOUNDARY_FILL), (Doubles{9, 9, 1, 2, 3, 4, 9, 9}));
  EXPECT_EQ(around(SKR_BOUNDARY_WRAP), (Doubles{3, 4, 1, 2, 3, 4, 1, 2}));
  EXPECT_EQ(around(SKR_BOUNDARY_SYMMETRIC), (Doubles{2, 1, 1, 2, 3, 4, 4, 3}));
  EXPECT_EQ(around(SKR_BOUNDARY_NEAREST), (Doubles{1, 1, 1, 2, 3, 4, 4, 4}));
  EXPECT_EQ(around(SKR_BOUNDARY_MIRROR), (Doubles{3, 2, 1, 2, 3, 4, 3, 2}));
}

void expect_each_boundary(const Value& array, const Grid& grid, const Shape& before,
                          const Shape& after) {
  for (const skr_boundary boundary : all_boundaries) {
    EXPECT_TRUE(holds(pad(array, before, after, boundary, upload(grid.dtype, {}, {1})),
                      padded(grid, before, after, boundary, 1)))
        << testing::PrintToString(std::tuple(grid.shape, before, after)) << ", boundary "
        << boundary;
  }
}

TEST(Pad, MayBeWiderThanTheArray) {
  for (const int64_t extent : {1, 2, 3, 5}) {
    const Grid grid = Grid::whole(SKR_I64, {extent}, 2, 1'000'000);
    for (const int64_t width : Shape{0, 1, extent - 1, extent, extent + 1, 2 * extent, 23}) {
      expect_each_boundary(grid.upload(), grid, {width}, {1});
      expect_each_boundary(grid.upload(), grid, {0}, {width});
    }
  }
}

TEST(Pad, ExtendsSeveralAxesWithTheirCorners) {
  const Grid box = Grid::counting({2, 1, 4});
  expect_each_boundary(box.upload(), box, {1, 2, 0}, {5, 1, 9});
  expect_each_boundary(box.upload(), box, {0, 0, 0}, {0, 0, 0});
  const Grid image = Grid::counting({130, 257});
  expect_each_boundary(image.upload(), image, {1, 3}, {2, 1});
  const Grid scalar{SKR_I64, {}, {6}};
  expect_each_boundary(scalar.upload(), scalar, {}, {});
}

TEST(Pad, ExtendsAnEmptyAxisOnlyWithAFill) {
  const Grid empty = Grid::counting({0, 3});
  expect_each_boundary(empty.upload(), empty, {0, 4}, {0, 1});
  EXPECT_TRUE(holds(pad(empty.upload(), {1, 0}, {1, 1}, SKR_BOUNDARY_FILL, Value(7)),
                    {SKR_I64, {2, 4}, Numbers(8, 7)}));
  for (const skr_boundary boundary : std::span(all_boundaries).subspan(1)) {
    EXPECT_TRUE(throws([&] { pad(empty.upload(), {0, 0}, {1, 0}, boundary); }, SKR_ERROR_SHAPE,
                       {"axis 0", "empty"}));
  }
}

TEST(Pad, CastsOneElementAsTheFillAndDefaultsToZero) {
  const Value array = upload(SKR_I8, {1}, {5});
  const auto filled = [&](skr_array fill) { return pad(array, {1}, {0}, SKR_BOUNDARY_FILL, fill); };
  EXPECT_TRUE(holds(filled(0), {SKR_I8, {2}, {0, 5}}));
  EXPECT_TRUE(holds(filled(Value(-2.75)), {SKR_I8, {2}, {-2, 5}}));
  EXPECT_TRUE(holds(filled(slice(Grid::counting({3, 3}).upload(), {range(2, 1), range(1, 1)})),
                    {SKR_I8, {2}, {7, 5}}));
  const skr_array made_up = 12345;
  EXPECT_TRUE(holds(pad(array, {1}, {0}, SKR_BOUNDARY_WRAP, made_up), {SKR_I8, {2}, {5, 5}}));
  EXPECT_TRUE(throws([&] { filled(made_up); }, SKR_ERROR_HANDLE));
  for (const int64_t count : {0, 2}) {
    EXPECT_TRUE(throws([&] { filled(Value::full({count}, 1)); }, SKR_ERROR_SHAPE, {"one element"}));
  }
}

TEST(Pad, NamesWhatIsWrong) {
  const Value array = Value::full({2, 3}, 0);
  EXPECT_TRUE(throws([&] { pad(array, {1}, {1}); }, SKR_ERROR_SHAPE, {"[2, 3]", "1 axes"}));
  EXPECT_TRUE(throws([&] { pad(array, {0, -4}, {0, 1}); }, SKR_ERROR_ARGUMENT, {"axis 1", "-4"}));
  EXPECT_TRUE(throws([&] { pad(array, {0, 0}, {-1, 0}); }, SKR_ERROR_ARGUMENT, {"axis 0", "-1"}));
  EXPECT_TRUE(throws([&] { pad(array, {INT64_MAX, 0}, {INT64_MAX, 0}); }, SKR_ERROR_ARGUMENT,
                     {std::to_string(INT64_MAX)}));
  const int64_t vast = int64_t{1} << 40;
  EXPECT_TRUE(throws([&] { pad(array, {vast, vast}, {0, 0}); }, SKR_ERROR_SHAPE, {"overflow"}));
  const Shape ones{1, 1};
  for (const skr_boundary unknown : {-1, 5}) {
    EXPECT_TRUE(throws([&] { pad(array, ones, ones, unknown); }, SKR_ERROR_ARGUMENT, {"boundary"}));
  }

  const int64_t* widths = ones.data();
  skr_array result = 0;
  EXPECT_TRUE(failed(skr_pad(0, 2, widths, widths, 0, 0, &result), SKR_ERROR_HANDLE, {"array"}));
  EXPECT_TRUE(failed(skr_pad(array, -1, widths, widths, 0, 0, &result), SKR_ERROR_SHAPE, {"-1"}));
  EXPECT_TRUE(failed(skr_pad(array, 2, nullptr, widths, 0, 0, &result), SKR_ERROR_NULL_POINTER,
                     {"before"}));
  EXPECT_TRUE(
      failed(skr_pad(array, 2, widths, nullptr, 0, 0, &result), SKR_ERROR_NULL_POINTER, {"after"}));
  EXPECT_TRUE(failed(skr_pad(array, 2, widths, widths, 0, 0, nullptr), SKR_ERROR_NULL_POINTER));
  EXPECT_EQ(result, 0);
}

TEST(RollAndPad, KeepEveryTypeAndItsValues) {
  for (const skr_dtype dtype : all_dtypes) {
    const Grid grid = Grid::varied(dtype, {6, 9});
    EXPECT_TRUE(holds(roll(grid.upload(), 4, 1), rolled(grid, 4, 1))) << name_of(dtype);
    expect_each_boundary(grid.upload(), grid, {1, 2}, {3, 0});
  }
}

TEST(RollAndPad, ReadViewsAndPendingArrays) {
  for (const auto& [array, grid] : awkward_matrices()) {
    EXPECT_TRUE(holds(roll(roll(array, 2, 0), -1, 1), rolled(rolled(grid, 2, 0), -1, 1)));
    expect_each_boundary(array, grid, {4, 1}, {0, 9});
  }
}

TEST(RollAndPad, CanBeViewedAndReadByEachOther) {
  const Grid grid = Grid::counting({4, 6});
  const Slices backwards{range(6, 4, -2), range(1, 5)};
  for (const skr_boundary boundary : all_boundaries) {
    const Value framed = pad(roll(grid.upload(), 1, 1), {2, 1}, {1, 1}, boundary);
    const Grid expected = padded(rolled(grid, 1, 1), {2, 1}, {1, 1}, boundary);
    EXPECT_TRUE(holds(roll(transpose(slice(framed, backwards)), -2, 0),
                      rolled(transpose(slice(expected, backwards), {1, 0}), -2, 0)))
        << boundary;
  }
}

TEST(RollAndPad, ShareNothingWithWhatTheyRead) {
  const Value array = Value::of({1, 2, 3});
  const Value fill = Value::of({9});
  const Value unmoved = roll(array, 3, 0);
  const Value unpadded = pad(array, {0}, {0});
  const Value moved = roll(array, 1, 0);
  const Value framed = pad(array, {1}, {0}, SKR_BOUNDARY_FILL, fill);
  unmoved.assign(Value(-1));
  unpadded.assign(Value(-2));
  array.assign(roll(array, -1, 0));
  fill.assign(Value(-3));
  EXPECT_EQ(array.doubles(), (Doubles{2, 3, 1}));
  EXPECT_EQ(moved.doubles(), (Doubles{3, 1, 2}));
  EXPECT_EQ(framed.doubles(), (Doubles{9, 1, 2, 3}));
}

}  // namespace
}  // namespace test
