#include "backends/cuda/resample/resample_launch.hpp"
#include "internal/kernels_fixture.hpp"

namespace skr::cuda {
namespace {

TEST_F(KernelFamilies, ResamplingCompiles) {
  using enum ResamplePlan::Kind;
  using enum DType;
  const auto plan = [](ResamplePlan::Kind kind, int rank, int taps, int64_t channels, DType from,
                       DType working, DType to) {
    ResamplePlan made{kind, rank, taps, {}, {}, working, from, nullptr, to};
    made.work = {1, {500, 500, 1}, {500, 500, 1}, channels, {{0.8, 0.6}, {-0.6, 0.8}}};
    return plan_launch(made);
  };
  for (const auto& [launch, name] : std::vector<std::pair<Launch, std::string>>{
           {plan(Affine, 2, 2, 3, U8, F32, U8), "TiledWarp"},
           {plan(Affine, 2, 4, 1, F64, F64, I64), "TiledWarp"},
           {plan(Affine, 3, 4, 1, F32, F32, Bool), "PointwiseWarp"},
           {plan(Points, 1, 1, 9, U16, F32, U16), "PointwiseWarp"},
           {plan(Stretch, 1, 4, 3, I32, F64, F32), "StretchedAxis"}}) {
    EXPECT_THAT(generated_source(launch), testing::HasSubstr(name));
    expect_compiles(launch);
  }
}

}  // namespace
}  // namespace skr::cuda
