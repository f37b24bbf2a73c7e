// Gigabytes a second for 1 GiB between ordinary memory and the GPU.
#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <random>
#include <vector>

#include "measure.hpp"

namespace bench {
namespace {

constexpr size_t bytes = size_t{1} << 30;
using Copy = std::function<void(void* target, const void* source)>;

double rate(const Copy& copy, void* target, const void* source) {
  std::array<double, 7> times{};
  for (double& time : times) {
    const double start = now();
    copy(target, source);
    ok(skr_synchronize());
    time = now() - start;
  }
  std::ranges::sort(times);
  return bytes / times[3] / 1e9;
}

void run(const char* contestant, const Copy& copy) {
  std::vector<uint64_t> sent(bytes / 8);
  std::vector<uint64_t> received(bytes / 8);
  std::ranges::generate(sent, std::mt19937_64(std::random_device()()));
  void* block = nullptr;
  ok(skr_memory_allocate(bytes, SKR_MEMORY_DEVICE, 0, &block));
  report("transfer (GB/s)", "to the GPU", contestant, rate(copy, block, sent.data()));
  report("transfer (GB/s)", "from the GPU", contestant, rate(copy, received.data(), block));
  require(sent == received, "the data came back changed");
  ok(skr_memory_free(block));
}

}  // namespace
}  // namespace bench

int main() {
  using namespace bench;
  skr_device device = 0;
  ok(skr_device_find("default", &device));
  if (device == SKR_DEVICE_CPU) {
    std::fputs("skipping the transfers: they need a GPU\n", stderr);
    return 0;
  }
  run("Skerry",
      [](void* target, const void* source) { ok(skr_memory_copy(target, source, bytes, 0)); });
  enter_context();
  run("cudaMemcpy",
      [](void* target, const void* source) { driver("cuMemcpy", target, source, bytes); });
}
