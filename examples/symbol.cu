// Gives a kernel one float through a __device__ pointer, with no parameter.
#include <cstdio>
#include <cstdlib>
#include <skerry/cuda.hpp>

__device__ float* my_float_ptr;

__global__ void show() { printf("my_float_ptr: %f\n", *my_float_ptr); }

int main() {
  try {
    const skerry::Binding binding(my_float_ptr, {5.0F});
    show<<<1, 1>>>();
    if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess) {
      throw std::runtime_error(cudaGetErrorString(error));
    }
    skerry::synchronize();
    // The binding outlives the reset, which is safe.
    return cudaDeviceReset() == cudaSuccess ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
  }
}
