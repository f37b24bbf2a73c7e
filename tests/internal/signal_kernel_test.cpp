#include "backends/cuda/signal/signal_fft_launch.hpp"
#include "backends/cuda/signal/signal_launch.hpp"
#include "backends/cuda/volume/volume_launch.hpp"
#include "internal/kernels_fixture.hpp"

namespace skr::cuda {
namespace {

CorrelationPlan along_a_signal(DType type, int64_t taps) {
  constexpr int64_t samples = 1'000'000;
  return {type,
          1,
          {nullptr, 1, samples, 0, samples},
          {nullptr, 1, taps, 0, taps},
          {nullptr, 1, samples, 0, samples}};
}

TEST_F(KernelFamilies, CorrelationsOfSignalsCompile) {
  for (const DType type : {DType::F32, DType::F64, DType::I64}) {
    ASSERT_TRUE(suits_signal(along_a_signal(type, 300)));
    expect_compiles(plan_signal({along_a_signal(type, 300)}));
  }
}

TEST_F(KernelFamilies, FftsOfSignalsCompileForTheLongestMask) {
  for (const int architecture : architectures()) {
    const int limit = shared_limit_of(architecture);
    for (const DType type : {DType::F32, DType::F64}) {
      const CorrelationPlan plan = along_a_signal(type, longest_signal_mask(type, limit));
      expect_compiles(plan_signal_fft(plan, limit, [](size_t) { return nullptr; }).back(),
                      architecture);
    }
  }
}

TEST_F(KernelFamilies, CorrelationsOfVolumesCompile) {
  for (const auto& [type, side] : {std::pair<DType, int64_t>(DType::F32, 3), {DType::F64, 9}}) {
    const VolumePlan plan{.type = type,
                          .image_type = DType::U16,
                          .image_shape = {100, 100, 100},
                          .image_strides = {10'000, 100, 1},
                          .mask_shape = {side, side, side},
                          .output_shape = {100, 100, 100}};
    ASSERT_TRUE(suits_volume_kernel(plan));
    expect_compiles(plan_launch(plan, 100));
  }
}

}  // namespace
}  // namespace skr::cuda
