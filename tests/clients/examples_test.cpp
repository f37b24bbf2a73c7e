#include <gtest/gtest.h>

#include "process.hpp"

namespace clients {
namespace {

TEST(Examples, QuickStartPrintsItsWindowSums) {
  // The roots are 2 4 6 over 8 10 12.
  const Outcome outcome = run({built("bin/quick_start_example")});
  EXPECT_EQ(outcome.out, "24 32\n");
  EXPECT_EQ(outcome.status, 0) << outcome;
}

TEST(Examples, ThrustSortsInSkerrysPool) {
  const std::filesystem::path example = built("bin/thrust_example");
  if (!exists(example)) {
    GTEST_SKIP() << "the example is built only where there is nvcc";
  }
  const Outcome outcome = run({example});
  if (outcome.status == 77) {
    GTEST_SKIP() << outcome.out;
  }
  EXPECT_EQ(outcome.status, 0) << outcome;
}

}  // namespace
}  // namespace clients
