#include "base/small_vector.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <vector>

namespace skr {
namespace {

template <class T, size_t N>
std::vector<T> contents(const SmallVector<T, N>& vector) {
  return {vector.begin(), vector.end()};
}

std::vector<int> counting(size_t count, int first) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

TEST(SmallVector, CopiesAndMovesBetweenAnyTwoSizes) {
  using Numbers = SmallVector<int, 3>;
  for (size_t sizes = 0; sizes < 36; ++sizes) {
    const std::vector<int> old = counting(sizes / 6, 100);
    std::vector<int> given = counting(sizes % 6, 1);
    const Numbers source(given.data(), given.data() + given.size());
    Numbers copied(old.data(), old.data() + old.size());
    Numbers moved = copied;
    copied = source;
    moved = Numbers(source);
    EXPECT_EQ(contents(copied), given);
    moved.insert(0, 7);
    given.insert(given.begin(), 7);
    EXPECT_EQ(contents(moved), given);
  }
}

TEST(SmallVector, DestroysEachElementOnce) {
  const auto shared = std::make_shared<int>();
  for (int64_t count = 1; count < 8; ++count) {
    {
      SmallVector<std::shared_ptr<int>, 2> first(static_cast<size_t>(count));
      std::ranges::fill(first, shared);
      auto second = first;
      second.push_back(shared);
      EXPECT_EQ(shared.use_count(), 2 + 2 * count);
      first = std::move(second);
      EXPECT_EQ(shared.use_count(), 2 + count);
      first.erase(0);
      EXPECT_EQ(shared.use_count(), 1 + count);
      first.resize(1);
      EXPECT_EQ(shared.use_count(), 2);
    }
    EXPECT_EQ(shared.use_count(), 1);
  }
}

}  // namespace
}  // namespace skr
