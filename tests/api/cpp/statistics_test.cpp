#include <cmath>

#include "support/cpp_checks.hpp"

namespace skerry {
namespace {

using Counts = std::vector<int64_t>;
using Reals = std::vector<double>;

Array two_rows() { return upload(std::vector<uint8_t>{7, 1, 4, 1, 9, 3}).reshape({2, 3}); }

TEST(CppStatistics, RanksAreFloats) {
  EXPECT_EQ(median(two_rows()).item<double>(), 3.5);
  EXPECT_EQ(median(two_rows(), Axes(1).kept()).shape(), (Shape{2, 1}));
  EXPECT_EQ(percentile(two_rows(), 25, 0).to_vector<double>(), (Reals{2.5, 3, 3.25}));
  EXPECT_EQ(percentiles(two_rows(), {0, 75}, 1).to_vector<double>(), (Reals{1, 1, 5.5, 6}));
  const Array gaps = upload(std::vector{1.0F, NAN, 4.0F});
  EXPECT_TRUE(std::isnan(median(gaps).item<float>()));
  EXPECT_EQ(median(gaps, {}, Nan::skipped).item<float>(), 2.5);
  EXPECT_EQ(percentile(gaps, 50, {}, Nan::last).item<float>(), 4);
}

TEST(CppStatistics, BinsCountOrWeigh) {
  const Array row = upload(std::vector{1, 2, 2});
  EXPECT_EQ(bincount(row, {}, 4).to_vector<int64_t>(), (Counts{0, 1, 2, 0}));
  EXPECT_EQ(bincount(row, row * 0.5).to_vector<double>(), (Reals{0, 0.5, 2}));
  const auto [totals, edges] = histogram(two_rows(), 2);
  EXPECT_EQ(totals.to_vector<int64_t>(), (Counts{4, 2}));
  EXPECT_EQ(edges.to_vector<double>(), (Reals{1, 5, 9}));
  EXPECT_EQ(histogram(row, 2, Interval{0, 4}, row).totals.to_vector<int64_t>(), (Counts{1, 4}));
  EXPECT_EQ(histogram_by_edges(row, upload(Reals{0, 1.5, 2})).to_vector<int64_t>(), (Counts{1, 2}));
  scatter_add(row, upload(Counts{2, 0, 2}), 10);
  EXPECT_EQ(row.to_vector<int>(), (std::vector{11, 2, 22}));
  EXPECT_TRUE(test::raises([&] { scatter_add(two_rows(), row, 256); }, SKR_ERROR_ARGUMENT, "256"));
}

TEST(CppStatistics, DistinctValuesAreInOrder) {
  const Array values = unique(two_rows());
  EXPECT_EQ(values.to_vector<uint8_t>(), (std::vector<uint8_t>{1, 3, 4, 7, 9}));
  EXPECT_EQ(unique_counts(two_rows()).counts.to_vector<int64_t>(), (Counts{2, 1, 1, 1, 1}));
  const UniqueAll found = unique_all(two_rows());
  EXPECT_EQ(found.inverse.to_vector<int64_t>(), (Counts{3, 0, 2, 0, 4, 1}));
  EXPECT_EQ(found.first.to_vector<int64_t>(), (Counts{1, 5, 2, 0, 4}));
  EXPECT_EQ(searchsorted(values, 260).item<int64_t>(), 5);
  EXPECT_EQ(searchsorted(values, values, Side::right).to_vector<int64_t>(),
            (Counts{1, 2, 3, 4, 5}));
}

TEST(CppStatistics, RepeatsAndRunningResultsKeepTheirType) {
  const Array row = upload(std::vector{2, 5, 1});
  EXPECT_EQ(tile(row, {2}).to_vector<int>(), (std::vector{2, 5, 1, 2, 5, 1}));
  EXPECT_EQ(repeat(row, 2).to_vector<int>(), (std::vector{2, 2, 5, 5, 1, 1}));
  EXPECT_EQ(repeat(row, upload(Counts{0, 1, 2}), 0).to_vector<int>(), (std::vector{5, 1, 1}));
  EXPECT_EQ(diff(row).to_vector<int>(), (std::vector{3, -4}));
  EXPECT_EQ(cumulative_min(row, 0).to_vector<int>(), (std::vector{2, 2, 1}));
  EXPECT_EQ(cumulative_max(row, 0).to_vector<int>(), (std::vector{2, 5, 5}));
}

}  // namespace
}  // namespace skerry
