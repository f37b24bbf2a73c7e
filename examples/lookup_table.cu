// Usage: lookup_table_example [ENTRIES]
// Approximates a sine by interpolating in a table whose size comes from the command line, and then
// in one twice as fine. The device function that reads the table takes no parameter for it.
#include <cstdio>
#include <cstdlib>
#include <skerry/cuda.hpp>
#include <string>

namespace {

constexpr double turn = 6.283185307179586;
constexpr int samples = 1 << 20;
constexpr int block = 256;

__device__ skerry::Span<const double> table;
__constant__ double period;

__device__ double look_up(double x) {
  const double position = x / period * static_cast<double>(table.size - 1);
  const long long below = min(static_cast<long long>(position), table.size - 2);
  return table[below] + (position - static_cast<double>(below)) * (table[below + 1] - table[below]);
}

__global__ void approximate(const double* x, double* y) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = look_up(x[i]);
}

double largest_error(skerry::Device gpu) {
  const skerry::Array x = skerry::linspace(0, turn, samples, skerry::DType::f64, gpu);
  const skerry::Array y = skerry::zeros({samples}, skerry::DType::f64, gpu);
  {
    const skerry::Borrow<const double> input(x);
    const skerry::Borrow<double> output(y);
    approximate<<<samples / block, block>>>(input.data(), output.data());
    if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess) {
      throw std::runtime_error(cudaGetErrorString(error));
    }
  }
  return amax(abs(y - sin(x))).item<double>();
}

long long parse_entries(const std::string& text) {
  char* end = nullptr;
  const long long entries = std::strtoll(text.c_str(), &end, 10);
  if (*end != '\0' || entries < 2 || entries > samples) {
    throw std::invalid_argument("ENTRIES must be from 2 to " + std::to_string(samples) +
                                ", not \"" + text + '"');
  }
  return entries;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const long long entries = parse_entries(argc > 1 ? argv[1] : "101");
    const skerry::Device gpu = skerry::Device::cuda;
    skerry::write_variable(period, turn);
    skerry::Binding binding(table);
    for (const long long size : {entries, 2 * entries - 1}) {
      binding.bind(sin(skerry::linspace(0, turn, size, skerry::DType::f64, gpu)));
      std::printf("%lld entries: largest error %.1e\n", size, largest_error(gpu));
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}
