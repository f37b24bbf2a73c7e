// Programs with device code, run on whichever device SKERRY_DEVICE names.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "clients/process.hpp"
#include "cuf/cases.hpp"
#include "skerry/device.h"

namespace {

using clients::built;
using clients::Outcome;
using testing::ContainsRegex;

Outcome run_case(const std::string& name, std::vector<std::string> settings = {}) {
  settings.insert(settings.end(), {built("bin/cuf_kernel_cases"), name});
  return clients::run(settings);
}

void expect_to_pass(const std::string& name) { expect_checks_to_hold(run_case(name)); }

void expect_to_end(const std::string& name, const std::string& pattern) {
  const Outcome outcome = run_case(name);
  EXPECT_NE(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.err, ContainsRegex(pattern));
  EXPECT_EQ(outcome.out, "");
}

bool has_gpu() {
  skr_device device = SKR_DEVICE_CPU;
  return skr_device_find("default", &device) == SKR_OK && device != SKR_DEVICE_CPU;
}

TEST(Launches, PassEveryKindOfArgument) { expect_to_pass("arguments"); }
TEST(Launches, CoverTheirGrids) { expect_to_pass("grids"); }
TEST(Launches, SeeVariablesAsTheyAreAtTheLaunch) { expect_to_pass("variables"); }
TEST(Launches, FailWithCudasErrors) { expect_to_pass("refused_launches"); }

TEST(Launches, ReportAFailureThatTheProgramNeverAskedAbout) {
  const Outcome outcome = run_case("unnoticed_launch");
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.err,
              ContainsRegex("launch_cases.cuf:[0-9]+: the launch of number failed.*2000"));
}

TEST(DeviceProcedures, ShareMemoryAcrossBarriers) { expect_to_pass("barriers"); }
TEST(DeviceProcedures, ExchangeValuesInWarps) { expect_to_pass("warps"); }
TEST(DeviceProcedures, UpdateAtomically) { expect_to_pass("atomics"); }
TEST(DeviceProcedures, WaitForTheirWholeGrid) { expect_to_pass("whole_grids"); }
TEST(DeviceProcedures, ComputeIntrinsicsAsTheHostDoes) { expect_to_pass("intrinsics"); }
TEST(DeviceProcedures, RunArrayStatements) { expect_to_pass("array_statements"); }

TEST(DeviceProcedures, NeedRoomForAutomaticSharedArrays) {
  expect_to_end("too_little_shared_memory", "cooperation_cases.cuf:[0-9]+.*need more bytes");
}

TEST(DeviceProcedures, PrintAsTheHostDoes) {
  const Outcome outcome = run_case("printing");
  EXPECT_EQ(outcome.out, "before\n list 7 2.5 T (1.,2.)\nformat  7  8  9\n  0.12\n0\n") << outcome;
  EXPECT_EQ(outcome.err, " error unit\n");
}

TEST(DeviceProcedures, StopTheProgram) {
  EXPECT_EQ(run_case("stop").status, 5);
  expect_to_end("error_stop", "ERROR STOP: the kernel gave up");
}

TEST(KernelLoops, RunEachIterationOnce) { expect_to_pass("nests"); }
TEST(KernelLoops, FindAndCombineReductions) { expect_to_pass("reductions"); }
TEST(KernelLoops, LeaveScalarsAsASerialLoopWould) { expect_to_pass("scalars"); }
TEST(KernelLoops, UseComponentsOfHostStructures) { expect_to_pass("structures"); }

TEST(KernelLoops, StopRatherThanUseAnotherIterationsValue) {
  expect_to_end("value_of_another_iteration", "loop_cases.cuf:[0-9]+.*used 't' without setting it");
}

TEST(ConcurrentLoops, RunOverDeviceData) { expect_to_pass("concurrent"); }

TEST(ConcurrentLoops, RunOverManagedAllocatables) {
  expect_checks_to_hold(clients::run({built("bin/cuf_stdpar_cases"), has_gpu() ? "gpu" : "cpu"}));
}

TEST(ConcurrentLoops, ReachTheComponentsOfCopiedStructures) {
  expect_checks_to_hold(
      clients::run({built("bin/cuf_component_cases"), has_gpu() ? "gpu" : "cpu"}));
}

TEST(ConcurrentLoops, LeaveToTheCpuWhatAGpuWouldGetWrong) {
  expect_checks_to_hold(clients::run({built("bin/cuf_host_only_cases")}));
}

TEST(ArrayReductions, GiveTheHostsAnswers) { expect_to_pass("array_reductions"); }

TEST(Cudafor, DescribesDevices) { expect_to_pass("devices"); }
TEST(Cudafor, OrdersStreamsAndEvents) { expect_to_pass("streams_and_events"); }
TEST(Cudafor, CopiesAndFills) { expect_to_pass("copies"); }
TEST(SkerryArrays, AssignToAndFromDeviceArrays) { expect_to_pass("skerry_arrays"); }
TEST(Cublas, MultipliesMatrices) { expect_to_pass("products"); }
TEST(Cublas, UpdatesAndMeasuresVectors) { expect_to_pass("vectors"); }
TEST(Cufft, TransformsInEachLayout) { expect_to_pass("transforms"); }
TEST(Curand, GivesCurandsNumbers) { expect_to_pass("random_numbers"); }

TEST(Nvtx, TellsAProfilerOfRanges) {
  EXPECT_EQ(
      run_case("ranges", {"NVTX_INJECTION64_PATH=" + built("bin/libmock_profiler.so").string()})
          .out,
      "push outer\nstart apart\nmark here\npop\nend 42\npush own\n");
  EXPECT_EQ(run_case("ranges").status, 0);
}

}  // namespace
