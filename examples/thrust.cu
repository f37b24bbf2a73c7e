// Sorts with Thrust, with the vector and the sort's temporary storage both in Skerry's pool, and
// checks the outcome. Exits with 77 where there is no GPU.
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <skerry/thrust.hpp>
#include <vector>

namespace {

using Vector = thrust::device_vector<int, skerry::ThrustAllocator<int>>;

void expect(bool holds, const char* claim) {
  if (!holds) {
    throw std::runtime_error(std::string("not so: ") + claim);
  }
  std::printf("ok: %s\n", claim);
}

void check(skr_status status) {
  if (status != SKR_OK) {
    throw std::runtime_error(skr_last_error());
  }
}

void check(cudaError_t error) {
  if (error != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(error));
  }
}

skr_stats stats() {
  skr_stats figures{};
  figures.size = sizeof figures;
  check(skr_stats_get(&figures));
  return figures;
}

// The sort's scratch space, as large as its input, must exceed the slack in peak_bytes.
constexpr int count = 1 << 24;
constexpr int64_t bytes = int64_t{count} * sizeof(int);

void sort_on_a_stream() {
  std::vector<int> sorted(count);
  std::iota(sorted.begin(), sorted.end(), 0);
  std::vector<int> host = sorted;
  std::shuffle(host.begin(), host.end(), std::mt19937(std::random_device()()));

  Vector numbers(host.begin(), host.end());
  expect(stats().live_bytes >= bytes, "the vector is in Skerry's pool");

  // The vector belongs to the default stream, so its work ends before another stream's begins...
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check(cudaStreamSynchronize(nullptr));
  skerry::ThrustAllocator<char> scratch(stream);
  thrust::sort(thrust::cuda::par(scratch).on(stream), numbers.begin(), numbers.end());
  // ...and the other stream's ends before the vector is read or freed.
  check(cudaStreamSynchronize(stream));
  check(cudaStreamDestroy(stream));
  expect(stats().peak_bytes >= bytes + bytes / 2, "so was the sort's temporary storage");

  thrust::copy(numbers.begin(), numbers.end(), host.begin());
  expect(host == sorted, "the numbers are in order");
}

void run_out_of_memory() {
  bool refused = false;
  try {
    const Vector petabyte(size_t{1} << 48);
  } catch (const std::bad_alloc& error) {
    std::printf("    %s\n", error.what());
    refused = true;
  }
  expect(refused, "a petabyte is refused with std::bad_alloc");
  Vector sevens(1000, 7);
  sevens.resize(100000, 8);
  expect(sevens.front() == 7 && sevens.back() == 8, "the next vector works, and grows");
}

}  // namespace

int main() {
  int gpus = 0;
  if (const cudaError_t error = cudaGetDeviceCount(&gpus); error != cudaSuccess || gpus == 0) {
    std::printf("This example needs a GPU: %s\n", cudaGetErrorString(error));
    return 77;
  }
  try {
    sort_on_a_stream();
    run_out_of_memory();
    expect(stats().live_bytes == 0, "everything was freed");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}
