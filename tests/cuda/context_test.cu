#include <cuda.h>
#include <dlfcn.h>

#include <thread>

#include "cuda/gpu_test.cuh"

namespace test {
namespace {

__global__ void fault(int* nowhere) { *nowhere = 1; }

class Context : public GpuTest {
 protected:
  Context() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  [[noreturn]] static void leave() { std::exit(HasFailure() ? 1 : 0); }
};

TEST_F(Context, TheCallersCurrentContextIsLeftAsFound) {
  const auto current_context = reinterpret_cast<decltype(&cuCtxGetCurrent)>(
      dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuCtxGetCurrent"));
  std::thread([&] {
    EXPECT_EQ((Value::of(ramp(100'000)) + 1.0).doubles(), ramp(100'000, 1));
    CUcontext context = nullptr;
    EXPECT_EQ(current_context(&context), CUDA_SUCCESS);
    EXPECT_EQ(context, nullptr);
  }).join();
}

TEST_F(Context, CudartsMemoryCanBeWrappedAndHostMemoryCannot) {
  double* memory = nullptr;
  ASSERT_EQ(cudaMalloc(&memory, 80), cudaSuccess);
  Doubles values = ramp(10);
  ok(skr_memory_copy(memory, values.data(), 80, 0));
  EXPECT_EQ((Value::wrap(SKR_F64, {10}, {}, memory) * 2.0).doubles(), ramp(10, 0, 2));
  EXPECT_TRUE(throws([&] { Value::wrap(SKR_F64, {10}, {}, values.data()); }, SKR_ERROR_ARGUMENT,
                     {"can't address"}));
  EXPECT_EQ(cudaFree(memory), cudaSuccess);
}

TEST_F(Context, AfterAResetOldObjectsSaySoAndNewOnesWork) {
  const auto program = [] {
    {
      const Stream stream;
      const Value old = (Value::of(ramp(1 << 20)) + 1.0).eval();
      void* block = allocate(1000);
      EXPECT_EQ(cudaDeviceReset(), cudaSuccess);
      EXPECT_TRUE(throws([&] { old.doubles(); }, SKR_ERROR_DEVICE_LOST, {"reset"}));
      EXPECT_TRUE(failed(skr_stream_synchronize(stream), SKR_ERROR_DEVICE_LOST, {"reset"}));
      EXPECT_TRUE(failed(skr_memory_free(block), SKR_ERROR_DEVICE_LOST, {"reset"}));
      EXPECT_EQ((Value::of(ramp(1 << 20)) + 1.0).doubles(), ramp(1 << 20, 1));
    }
    ok(skr_memory_free(allocate(1000)));
    EXPECT_EQ(cudaDeviceReset(), cudaSuccess);
    ok(skr_device_refresh());
    Inspector inspector;
    void* block = allocate(1000);
    fill(block, 1000, 3, nullptr);
    inspector.expect(block, 1000, 3, nullptr);
    EXPECT_EQ(inspector.wrong(), 0);
    leave();
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(0), "");
}

TEST_F(Context, AfterAFaultCallsSaySoAndExitIsClean) {
  const auto program = [] {
    const Value old = Value::full({1 << 20}, 1).eval();
    fault<<<1, 1>>>(nullptr);
    EXPECT_TRUE(failed(skr_synchronize(), SKR_ERROR_DEVICE_LOST, {"faulted"}));
    EXPECT_TRUE(throws([&] { old.doubles(); }, SKR_ERROR_DEVICE_LOST, {"faulted"}));
    EXPECT_TRUE(throws([] { allocate(100); }, SKR_ERROR_DEVICE_LOST, {"faulted"}));
    EXPECT_EQ((Value::of({1}, Doubles{1}, SKR_DEVICE_CPU) + 1.0).doubles(), Doubles{2});
    leave();
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(0), "");
}

TEST_F(Context, ExitIsCleanWithWorkInFlight) {
  const auto program = [] {
    const Stream stream;
    ok(skr_stream_set_current(stream));
    const Value array = (Value::of(ramp(1 << 20)) + 1.0).eval();
    stall(native(stream));
    const Value late = (array + 1.0).eval();
    leave();
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace test
