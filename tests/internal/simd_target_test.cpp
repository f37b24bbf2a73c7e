// The API's tests see only the best instruction set that the CPU has. These run the others too.
#include <hwy/targets.h>

#include "backends/cpu/loops.hpp"
#include "support/op_trial.hpp"

namespace test {
namespace {

struct Target {
  int64_t better;  ///< Highway's bits for the targets that would be chosen over this one
  const char* name;
};

class SimdTarget : public testing::TestWithParam<Target> {
 protected:
  void SetUp() override {
    hwy::DisableTargets(GetParam().better);
    if (std::string_view(skr::cpu::simd_target()) != GetParam().name) {
      GTEST_SKIP() << "needs a CPU with " << GetParam().name;
    }
  }
  void TearDown() override { hwy::DisableTargets(0); }

 private:
  Setting device_{"device", "cpu"};
};

TEST_P(SimdTarget, EveryOperationAndCastMatchesItsDefinition) {
  constexpr int random_count = 500;
  for (const skr_dtype dtype : all_dtypes) {
    for (const OpCase& row : op_cases()) {
      if (row.accepts(dtype)) {
        EXPECT_TRUE(OpTrial(row, dtype, dtype, random_count).holds_in(Arrangement::Misaligned));
      }
    }
    for (const skr_dtype from : all_dtypes) {
      EXPECT_TRUE(OpTrial(op_cases()[SKR_OP_COPY], from, dtype, random_count).holds_lazily());
    }
  }
}

// A better target has a lower bit.
INSTANTIATE_TEST_SUITE_P(Cpu, SimdTarget,
                         testing::Values(Target{0, "AVX-512"}, Target{HWY_AVX2 - 1, "AVX2"},
                                         Target{HWY_AVX2 * 2 - 1, "SSE2"}),
                         [](const testing::TestParamInfo<Target>& target) {
                           std::string name = target.param.name;
                           std::erase(name, '-');
                           return name;
                         });

}  // namespace
}  // namespace test
