#include "cuda/gpu_test.cuh"

namespace test {
namespace {

__global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

__global__ void fill_ints(int* memory, int64_t count, int value) {
  for (int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    memory[i] = value;
  }
}

__global__ void count_wrong(const int* memory, int64_t count, int value, int* wrong) {
  for (int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    if (memory[i] != value) {
      atomicAdd(wrong, 1);
    }
  }
}

}  // namespace

void GpuTest::SetUp() {
  SKIP_WITHOUT_GPU();
  device_.emplace("device", "cuda");
  // Loading a kernel waits for the device, which would hide a missing wait.
  spin<<<1, 1>>>(0);
  fill(nullptr, 0, 0, nullptr);
  Inspector().expect(nullptr, 0, 0, nullptr);
  ok(skr_memory_trim());
}

void GpuTest::TearDown() {
  if (device_) {
    EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  }
}

void stall(cudaStream_t stream) { spin<<<1, 1, 0, stream>>>(400'000'000); }

bool busy(cudaStream_t stream) { return cudaStreamQuery(stream) == cudaErrorNotReady; }

void fill(void* memory, int64_t bytes, int value, cudaStream_t stream) {
  fill_ints<<<64, 256, 0, stream>>>(static_cast<int*>(memory), bytes / 4, value);
}

Inspector::Inspector() {
  EXPECT_EQ(cudaMalloc(&wrong_, sizeof(int)), cudaSuccess);
  EXPECT_EQ(cudaMemset(wrong_, 0, sizeof(int)), cudaSuccess);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
}

Inspector::~Inspector() { cudaFree(wrong_); }

void Inspector::expect(const void* memory, int64_t bytes, int value, cudaStream_t stream) {
  count_wrong<<<64, 256, 0, stream>>>(static_cast<const int*>(memory), bytes / 4, value, wrong_);
}

int Inspector::wrong() const {
  int count = -1;
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  EXPECT_EQ(cudaMemcpy(&count, wrong_, sizeof count, cudaMemcpyDeviceToHost), cudaSuccess);
  return count;
}

}  // namespace test
