#include <gtest/gtest.h>

#include "backends/cpu/fft/long_fft.hpp"
#include "backends/cpu/fft/table_cache.hpp"

namespace skr::cpu {
namespace {

TEST(FftTables, StayWithinTheBoundByDroppingThoseUsedLongestAgo) {
  constexpr size_t bound = 64 * KiB;
  TableCache cache(bound);
  const auto tables = [&](int64_t n) { return cache.get<ShortFft<double>>(n, RowForm::Complex); };
  const auto favourite = tables(48);
  std::vector<std::weak_ptr<const ShortFft<double>>> others;
  for (int64_t n = 100; n < 140; ++n) {
    others.push_back(tables(n));
    EXPECT_EQ(tables(48), favourite);
  }
  size_t kept = favourite->bytes();
  for (const auto& other : others) {
    kept += other.expired() ? 0 : other.lock()->bytes();
  }
  EXPECT_LE(kept, bound);
  EXPECT_TRUE(others.front().expired());
  EXPECT_FALSE(others.back().expired());

  const std::weak_ptr too_large = cache.get<LongFft<double>>(10'007, RowForm::Complex);
  EXPECT_TRUE(too_large.expired());
  EXPECT_FALSE(others.back().expired());
}

}  // namespace
}  // namespace skr::cpu
