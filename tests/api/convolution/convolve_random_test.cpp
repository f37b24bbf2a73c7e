// Random requests against the reference. Masks come from fixed lists, since each costs the GPU a
// compile.
#include <algorithm>

#include "support/sliding.hpp"

namespace test {
namespace {

template <class List>
auto one_of(const List& list, Random& random) {
  return list[between(0, std::ssize(list) - 1, random)];
}

/// `grid` as a view, maybe stepped, reversed or transposed, into an array whose other elements
/// would spoil any sum that read them.
Value scattered(const Grid& grid, Random& random) {
  Shape order = all_axes(grid.shape.size());
  if (order.size() >= 2 && between(0, 4, random) == 0) {
    std::swap(order.back(), order[order.size() - 2]);
  }
  const Grid ordered = transpose(grid, order);
  Shape outer;
  Slices slices;
  for (const int64_t extent : ordered.shape) {
    const int64_t step = one_of(Shape{1, 1, 1, 1, -1, 2}, random);
    const int64_t margin = one_of(Shape{0, 1, 4}, random);
    outer.push_back(extent * std::abs(step) + margin);
    slices.push_back(range(margin + (step < 0 ? extent - 1 : 0), extent, step));
  }
  const Number poison = is_float(grid.dtype) ? not_a_number : 77;
  Grid backing{grid.dtype, outer, Numbers(count_of(outer), poison)};
  const Numbers places = slice(Grid::counting(outer), slices).values;
  for (size_t i = 0; i < places.size(); ++i) {
    backing.values[static_cast<size_t>(places[i])] = ordered.values[i];
  }
  return transpose(slice(backing.upload(), slices), order);
}

Sliding any_request(const MaskCase& mask, Random& random) {
  Sliding sliding{{}, mask.masks(), mask.method()};
  sliding.mode = one_of(all_modes, random);
  sliding.boundary = one_of(all_boundaries, random);
  sliding.fill = one_of(Doubles{0, -3, is_float(mask.dtype) ? 0.1 : 1e15}, random);
  sliding.flip = between(0, 1, random) == 0;
  Shape shape = one_of(std::vector<Shape>{{}, {}, {}, {1}, {3}, {2, 2}}, random);
  const bool is_small = !shape.empty() || count_of(mask.shape) > 500;
  for (size_t axis = 0; axis < 2; ++axis) {
    const int64_t least = sliding.mode == SKR_MODE_VALID ? mask.shape[axis] : 1;
    const int64_t spread = (axis == 0 ? 80 : 300) / (is_small ? 4 : 1);
    shape.push_back(least + between(0, between(0, 3, random) == 0 ? 3 : spread, random));
  }
  sliding.image = any_image(mask.dtype, shape);
  return sliding;
}

class RandomConvolutions : public testing::TestWithParam<MaskCase> {};

TEST_P(RandomConvolutions, MatchTheReference) {
  const MaskCase& mask = GetParam();
  Random random(std::hash<std::string>()(testing::PrintToString(mask)));
  for (int trial = 0; trial < 16; ++trial) {
    const Sliding sliding = any_request(mask, random);
    const auto place = [&](const Grid& grid) {
      return between(0, 1, random) == 0 ? grid.upload() : scattered(grid, random);
    };
    const Value image = place(sliding.image);
    std::vector<Value> masks(sliding.masks.size());
    std::ranges::transform(sliding.masks, masks.begin(), place);
    const auto strides = [](const Value& array) {
      const skr_array_info info = array.info();
      return testing::PrintToString(Shape(info.strides, info.strides + info.rank));
    };
    ASSERT_TRUE(sliding.gives(sliding.run(image, masks)))
        << "trial " << trial << ", with strides " << strides(image) << " and " << strides(masks[0]);
  }
}

auto cases(const std::vector<skr_dtype>& dtypes, const std::vector<Shape>& shapes,
           const std::vector<Way>& ways) {
  return testing::ValuesIn(mask_cases(dtypes, shapes, ways));
}

INSTANTIATE_TEST_SUITE_P(Floats, RandomConvolutions,
                         cases({SKR_F32, SKR_F64}, {{3, 3}, {6, 2}, {15, 15}, {12, 35}},
                               {Way::Direct, Way::Fft}),
                         named);
INSTANTIATE_TEST_SUITE_P(F32, RandomConvolutions,
                         cases({SKR_F32}, {{1, 1}, {7, 7}, {31, 1}, {21, 21}}, {Way::Auto}), named);
INSTANTIATE_TEST_SUITE_P(F64, RandomConvolutions,
                         cases({SKR_F64}, {{5, 5}, {1, 31}, {10, 10}, {31, 31}}, {Way::Auto}),
                         named);
INSTANTIATE_TEST_SUITE_P(Integers, RandomConvolutions,
                         cases({SKR_I64}, {{3, 3}, {12, 35}}, {Way::Auto, Way::Separable}), named);
INSTANTIATE_TEST_SUITE_P(Separable, RandomConvolutions,
                         cases({SKR_F32, SKR_F64}, {{3, 3}, {8, 21}}, {Way::Separable}), named);
// Up to 65 weights each way, one pass does both sums.
INSTANTIATE_TEST_SUITE_P(LongSeparable, RandomConvolutions,
                         cases({SKR_F64}, {{65, 65}, {66, 3}, {1, 70}}, {Way::Separable}), named);

}  // namespace
}  // namespace test
