#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "process.hpp"
#include "skerry/device.h"

namespace clients {
namespace {

TEST(Examples, QuickStartPrintsItsWindowSums) {
  // The roots are 2 4 6 over 8 10 12.
  const Outcome outcome = run({built("bin/quick_start_example")});
  EXPECT_EQ(outcome.out, "24 32\n");
  EXPECT_EQ(outcome.status, 0) << outcome;
}

// The peak is that of the same solver in plain loops.
TEST(Examples, ConjugateGradientsSolveTheirEquation) {
  const Outcome outcome = run({built("bin/conjugate_gradient_example")});
  EXPECT_THAT(outcome.out, testing::StartsWith("the peak is 573.216 after"));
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

struct SymbolCase {
  std::string program;
  bool needs_nvcc;
  std::vector<std::string> arguments;
  std::string output;
};

class SymbolExamples : public testing::TestWithParam<SymbolCase> {
 protected:
  void SetUp() override {
    if (GetParam().needs_nvcc && !exists(built("bin/" + GetParam().program))) {
      GTEST_SKIP() << "the example is built only where there is nvcc";
    }
  }

  static Outcome run_with(std::vector<std::string> command) {
    command.push_back(built("bin/" + GetParam().program));
    command.insert(command.end(), GetParam().arguments.begin(), GetParam().arguments.end());
    return run(command);
  }
};

TEST_P(SymbolExamples, PrintWhatTheKernelSaw) {
  skr_device gpu = 0;
  if (skr_device_find("cuda", &gpu) != SKR_OK) {
    GTEST_SKIP() << "needs a GPU: " << skr_last_error();
  }
  const Outcome outcome = run_with({"SKERRY_DEVICE=auto"});
  EXPECT_EQ(outcome.out, GetParam().output);
  EXPECT_EQ(outcome.status, 0) << outcome;
}

TEST_P(SymbolExamples, SayThatTheyNeedAGpu) {
  const Outcome outcome = run_with({"SKERRY_DEVICE=auto", "CUDA_VISIBLE_DEVICES="});
  EXPECT_THAT(outcome.err, testing::ContainsRegex("needs? a GPU"));
  EXPECT_EQ(outcome.out, "");
  EXPECT_EQ(outcome.status, 1) << outcome;
}

// Interpolating a sine at intervals of h errs by up to h * h / 8, and h is a turn over 200 or 400.
INSTANTIATE_TEST_SUITE_P(
    Examples, SymbolExamples,
    testing::Values(
        SymbolCase{"symbol_c_example", false, {}, "my_float_ptr: 5.000000\n"},
        SymbolCase{"symbol_cpp_example", true, {}, "my_float_ptr: 5.000000\n"},
        SymbolCase{"lookup_table_example",
                   true,
                   {"201"},
                   "201 entries: largest error 1.2e-04\n401 entries: largest error 3.1e-05\n"}),
    [](const auto& each) { return each.param.program; });

}  // namespace
}  // namespace clients
