#include "base/layout.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <set>

#include "plan/map_plan.hpp"

namespace skr {
namespace {

int64_t pick(int64_t least, int64_t most) {
  return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}

std::multiset<int64_t> positions(const Layout& view) {
  std::multiset<int64_t> all;
  for (int64_t number = 0; number < view.count(); ++number) {
    int64_t position = view.offset;
    int64_t rest = number;
    for (size_t axis = 0; axis < view.rank(); rest /= view.shape[axis++]) {
      position += rest % view.shape[axis] * view.strides[axis];
    }
    all.insert(position);
  }
  return all;
}

/// A slice of a 6 x 7 x 8 array.
Layout any_slice(int64_t largest_step) {
  Layout view = Layout::dense({6, 7, 8});
  for (size_t axis = 0; axis < 3; ++axis) {
    const int64_t first = pick(0, view.shape[axis] - 1);
    const int64_t step = pick(1, largest_step) * (pick(0, 1) * 2 - 1);
    const int64_t room = step > 0 ? view.shape[axis] - 1 - first : first;
    view.offset += first * view.strides[axis];
    view.shape[axis] = pick(1, room / std::abs(step) + 1);
    view.strides[axis] *= step;
  }
  return view;
}

bool share_an_element(const Layout& a, const Layout& b) {
  const std::multiset<int64_t> second = positions(b);
  return std::ranges::any_of(positions(a), [&](int64_t at) { return second.contains(at); });
}

TEST(Overlap, IsExactForBlocksAndNeverMissedForSteppedSlices) {
  EXPECT_TRUE(rc::check([] {
    const Layout a = any_slice(1);
    const Layout b = any_slice(1);
    RC_ASSERT(may_overlap(a, b) == share_an_element(a, b));
    const Layout c = any_slice(3);
    const Layout d = any_slice(3);
    RC_ASSERT(may_overlap(c, d) || !share_an_element(c, d));
    RC_ASSERT(!may_repeat(c));
  }));
}

TEST(Overlap, BroadcastsAndSlidingWindowsRepeat) {
  EXPECT_TRUE(may_repeat({{3, 4}, {0, 1}, 0}));
  EXPECT_TRUE(may_repeat({{3, 4}, {1, 1}, 0}));
  EXPECT_FALSE(may_repeat({{1, 4}, {0, 1}, 0}));
}

TEST(Surround, HoldsEachElementOutsideTheViewOnce) {
  EXPECT_TRUE(rc::check([] {
    const Layout view = any_slice(2);
    std::multiset<int64_t> covered = positions(view);
    for (const Layout& block : blocks_around(view, 6 * 7 * 8).value_or(std::vector<Layout>())) {
      covered.merge(positions(block));
    }
    RC_ASSERT(covered == positions(Layout::dense({6 * 7 * 8})));
  }));
}

}  // namespace
}  // namespace skr
