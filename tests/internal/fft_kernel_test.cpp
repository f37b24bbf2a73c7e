// The GPU's FFTs of lines: their tilings, their kernels through NVRTC, and doing without them.
#include <complex>
#include <numeric>

#include "backends/cuda/fft/transformer.hpp"
#include "base/immortal.hpp"
#include "internal/counting_gpu.hpp"
#include "internal/kernels_fixture.hpp"
#include "ops/exchange.hpp"
#include "ops/fft/transform.hpp"

namespace skr::cuda {
namespace {

using FftKind = Fourier::Kind;

bool has_only_small_factors(int64_t number) {
  for (const int64_t prime : {2, 3, 5, 7}) {
    while (number % prime == 0) {
      number /= prime;
    }
  }
  return number == 1;
}

TEST(LineTilings, FitEachGenerationAndTakeEverySmoothLengthTo2048) {
  for (const int limit : {64 * 1024, 99 * 1024, 227 * 1024}) {
    for (const DType real : {DType::F32, DType::F64}) {
      for (int64_t length = 1; length <= 1 << 15; ++length) {
        const auto rows = LineTiling::of({FftKind::Forward, real, length, false}, limit);
        const auto columns = LineTiling::of({FftKind::Forward, real, length, true}, limit);
        ASSERT_TRUE(length > 2048 || rows.has_value() == has_only_small_factors(length)) << length;
        for (const std::optional<LineTiling>& tiling : {rows, columns}) {
          if (tiling) {
            const LineTiling::Radices& radices = tiling->radices;
            ASSERT_EQ(std::reduce(radices.begin(), radices.end(), 1, std::multiplies()), length);
            ASSERT_LE(tiling->shared_bytes(), limit) << length;
            ASSERT_LE(tiling->threads(), 1024) << length;
          }
        }
      }
    }
  }
}

LinePass pass_for(const Fourier& core, int shared_limit) {
  alignas(16) static std::array<std::byte, 16> nowhere;
  const FftPlan plan{
      core, {nowhere.data(), core.input_type(), dense_strides(core.input_shape())}, nowhere.data()};
  return line_pass_of(plan, Route(core, shared_limit));
}

TEST_F(KernelFamilies, FftsOfLinesCompileInEachPacking) {
  const std::vector<Fourier> cores{{FftKind::RealForward, DType::F32, {100, 1024}, {1}},
                                   {FftKind::RealInverse, DType::F64, {100, 420}, {1}},
                                   {FftKind::RealForward, DType::F64, {100, 9}, {1}},
                                   {FftKind::RealInverse, DType::F32, {3, 75, 50}, {1}},
                                   {FftKind::Inverse, DType::F32, {int64_t{1} << 32, 8}, {1}}};
  for (const Fourier& core : cores) {
    const int oldest = *architectures().begin();
    const int limit = shared_limit_of(oldest);
    expect_compiles(plan_launch(pass_for(core, limit), limit), oldest);
  }
  const int newest = *architectures().rbegin();
  const int limit = shared_limit_of(newest);
  expect_compiles(plan_launch(pass_for({FftKind::Forward, DType::F32, {8192}, {0}}, limit), limit),
                  newest);
}

TEST_F(KernelFamilies, OneKernelForEachTypeStandsInForEveryFftOfLines) {
  alignas(16) std::array<std::byte, 16> nowhere{};
  for (const DType real : {DType::F32, DType::F64}) {
    const LinePass first = pass_for({FftKind::RealForward, real, {10, 1000}, {1}}, 64 * KiB);
    const LinePass second = pass_for({FftKind::Inverse, real, {63, 10}, {0}}, 64 * KiB);
    const Launch step = stand_in_for(first, nowhere.data()).launches.at(1);
    EXPECT_EQ(stand_in_for(second, nowhere.data()).launches.at(2).key.bytes(), step.key.bytes());
    expect_compiles(step, *architectures().begin());
  }
}

TEST(FftPlacement, AGpuThatCannotRunOneHasItDoneOnTheCpuAndKeepsTheResult) {
  auto& machine = immortal<Machine>();
  const std::array<double, 4> values{1, 2, 3, 4};
  const Array row = upload({machine.gpu, true}, DType::F64, {4}, values.data());
  const Array spectrum = fourier_transform(machine, row, {FftKind::RealForward, {0}});
  EXPECT_EQ(&spectrum.backend(), &machine.gpu);
  std::array<std::complex<double>, 3> found;
  download(spectrum.source(), found.data());
  EXPECT_THAT(found, testing::ElementsAre(10.0, std::complex(-2.0, 2.0), -2.0));
}

}  // namespace
}  // namespace skr::cuda
