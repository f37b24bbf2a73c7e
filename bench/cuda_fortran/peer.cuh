// Timing for the peers of the CUDA Fortran benchmarks.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

inline void check(cudaError_t error) {
  if (error != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
    std::exit(EXIT_FAILURE);
  }
}

/// The time to launch alone leaves out the wait.
template <class Launch>
void report(const char* name, bool waits, const Launch& launch) {
  const int repeats = waits ? 20 : 500;
  double best = 1e30;
  for (int round = 0; round < 9; ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (int repeat = 0; repeat < repeats; ++repeat) {
      launch();
    }
    check(waits ? cudaDeviceSynchronize() : cudaSuccess);
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    check(cudaDeviceSynchronize());
    check(cudaGetLastError());
    best = std::min(best, time.count() / repeats);
  }
  std::printf("CUDA Fortran, us\t%s\tCUDA C\t%g\n", name, best);
}
