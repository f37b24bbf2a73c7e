// The API's tests see only the best instruction set that the CPU has. These run the others too.
#include "backends/cpu/simd_targets.hpp"
// It comes first.
#include <hwy/targets.h>

#include "backends/cpu/map/loops.hpp"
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

TEST(SimdTargets, EachThatHighwayCanChooseHasVectorMath) {
  constexpr int64_t without_vectors = HWY_SCALAR | HWY_EMU128;
  // A build fails for want of it too, which covers the targets that this CPU can't run.
  EXPECT_EQ(HWY_TARGETS & ~(HWY_AVX3 | HWY_AVX2 | without_vectors), 0);
  const int64_t supported = hwy::SupportedTargets();
  for (int bit = 0; bit < 63; ++bit) {
    const int64_t target = int64_t{1} << bit;
    if (target <= HWY_AVX2 && (supported & target) != 0) {
      hwy::DisableTargets(target - 1);
      EXPECT_NE(skr::cpu::find_math_loop(skr::Op::exp, skr::DType::F32), nullptr)
          << hwy::TargetName(target);
      EXPECT_STRNE(skr::cpu::simd_target(), "SSE2") << hwy::TargetName(target);
    }
  }
  hwy::DisableTargets(0);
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
