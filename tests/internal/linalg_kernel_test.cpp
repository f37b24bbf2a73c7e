#include "backends/cuda/linalg/matrix_launch.hpp"
#include "internal/kernels_fixture.hpp"

namespace skr::cuda {
namespace {

/// With dense operands, and the first `wanted` results.
Launch tiny_launch(Routine routine, DType type, int64_t batch, int64_t rows, int64_t columns,
                   int wanted) {
  LinalgPlan plan;
  plan.routine = routine;
  plan.type = type;
  plan.batch = batch;
  plan.rows = rows;
  plan.columns = plan.width = columns;
  plan.a = Matrices::of_columns(nullptr, rows, columns);
  if (routine == Routine::Solve || routine == Routine::Triangular) {
    plan.b = plan.a;
  }
  for (int i = 0; i < wanted; ++i) {
    const LinalgPlan::Result kind = plan.result_kinds()[static_cast<size_t>(i)];
    plan.results[i] = Matrices::of_columns(nullptr, kind.rows, kind.columns);
  }
  return plan_tiny(plan, nullptr);
}

constexpr int64_t a_million = 1'000'000;

TEST_F(KernelFamilies, TinyMatrices) {
  expect_compiles(tiny_launch(Routine::Solve, DType::F64, a_million, 2, 2, 1));
  const int oldest = *architectures().begin();
  for (const Launch& launch : {tiny_launch(Routine::Triangular, DType::F32, 1, 5, 5, 1),
                               tiny_launch(Routine::Cholesky, DType::CF32, a_million, 2, 2, 1),
                               tiny_launch(Routine::Determinant, DType::CF64, 1, 3, 3, 1),
                               tiny_launch(Routine::Lu, DType::F32, a_million, 2, 3, 3),
                               tiny_launch(Routine::Qr, DType::F64, a_million, 3, 1, 2),
                               tiny_launch(Routine::Eigh, DType::F32, a_million, 3, 3, 2),
                               tiny_launch(Routine::Svd, DType::CF64, a_million, 8, 8, 3)}) {
    expect_compiles(launch, oldest);
  }
}

TEST(TinyMatrices, SmallBatchesOfSimilarSizesShareAKernel) {
  const auto key = [](int64_t batch, int64_t n) {
    return tiny_launch(Routine::Svd, DType::F64, batch, n, n, 3).key.bytes();
  };
  EXPECT_EQ(key(1, 5), key(1000, 8));
  EXPECT_NE(key(a_million, 5), key(a_million, 8));
}

TEST_F(KernelFamilies, StepsAroundCusolver) {
  const int oldest = *architectures().begin();
  expect_compiles(plan_arrangement(DType::CF64, {{}, {}, 1, 64, 64}));
  expect_compiles(plan_arrangement(DType::F32, {{}, {}, 1, 64, 2}), oldest);
  for (const char* step : {"ListAddresses", "JudgeInfo", "JudgeDiagonal", "JudgePivots",
                           "MultiplyPivots", "PlaceRows", "FormQ", "NormaliseColumns"}) {
    expect_compiles(plan_step(step, DType::CF32, {}), oldest);
  }
  expect_compiles(plan_step("UnpackPairs", DType::F64, {}), oldest);
  expect_compiles(plan_factors("ByElimination", DType::F64, {}), oldest);
  expect_compiles(plan_factors("ByReflection", DType::CF32, {}), oldest);
}

}  // namespace
}  // namespace skr::cuda
