// Each answer of an index map, against a walk through every position of random views.
#include "base/index_map.hpp"

#include <gtest/gtest.h>

#include <random>

namespace skr {
namespace {

bool contains(const Box& box, const Dims& index) {
  for (size_t axis = 0; axis < index.size(); ++axis) {
    if (index[axis] < box.low[axis] || index[axis] >= box.high(axis)) {
      return false;
    }
  }
  return true;
}

int64_t offset_at(const Layout& view, const Dims& index) {
  return part_of(view, {index, view.shape}).offset;
}

class IndexMaps : public testing::Test {
 protected:
  int64_t between(int64_t least, int64_t most) {
    return std::uniform_int_distribution(least, most)(random_);
  }

  /// Calls `check(map, view)` on views of `shape` that have a map.
  template <class Check>
  void for_many_views(const Check& check) {
    const Dims steps{0, 1, 1, 2, 3, 6, 6, 7, 12, 24};
    for (int found = 0; found < 20000 && !HasFailure();) {
      Layout view{{}, {}, between(0, 71)};
      for (int64_t axes = between(1, 3); axes > 0; --axes) {
        view.shape.push_back(between(1, 4));
        view.strides.push_back(steps[static_cast<size_t>(between(0, 9))] * (2 * between(0, 1) - 1));
      }
      if (view.lowest() < 0 || view.highest() > 71) {
        continue;
      }
      if (const std::optional<IndexMap> map = IndexMap::of(view, shape)) {
        check(*map, view);
        ++found;
      }
    }
  }

  const Dims shape{3, 4, 6};

 private:
  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed)
};

TEST_F(IndexMaps, FindThePositionsInABoxOrSayThatTheyAreNoBox) {
  for_many_views([&](const IndexMap& map, const Layout& view) {
    Box box;
    for (const int64_t extent : shape) {
      box.low.push_back(between(0, extent - 1));
      box.extent.push_back(between(1, extent - box.low.back()));
    }
    const std::optional<Box> positions = map.positions_in(box);
    for (int64_t i = 0; positions && i < view.count(); ++i) {
      const Dims at = index_at(i, view.shape);
      ASSERT_EQ(contains(*positions, at), contains(box, index_at(offset_at(view, at), shape)));
    }
  });
}

TEST_F(IndexMaps, ComposeWithOtherStrides) {
  const Layout other{shape, {1000, -50, 3}, 500};
  for_many_views([&](const IndexMap& map, const Layout& view) {
    const Layout composed = map.through(other.strides, other.offset);
    for (int64_t i = 0; i < view.count(); ++i) {
      const Dims at = index_at(i, view.shape);
      ASSERT_EQ(offset_at(composed, at), offset_at(other, index_at(offset_at(view, at), shape)));
    }
  });
}

TEST_F(IndexMaps, InvertAViewThatFillsABox) {
  for_many_views([&](const IndexMap& map, const Layout& view) {
    const std::optional<Box> box = map.image();
    if (!box) {
      return;
    }
    ASSERT_EQ(element_count(box->extent), view.count());
    const Layout back = map.inverse(view.strides, view.offset);
    const Layout block = part_of(Layout::dense(shape), *box);
    for (int64_t i = 0; i < view.count(); ++i) {
      const Dims at = index_at(i, box->extent);
      ASSERT_EQ(offset_at(back, at), offset_at(block, at));
    }
  });
}

}  // namespace
}  // namespace skr
