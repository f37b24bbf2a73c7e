// Nanoseconds for a free and an allocation, as each thread sees them: log-uniform sizes, a random
// block replaced each time, and a stream for each thread. For Skerry, also those for a lookup.
//
// Usage: allocator_bench skerry | malloc | cudaMallocAsync | NAME PLUGIN
#include <algorithm>
#include <array>
#include <barrier>
#include <cmath>
#include <random>
#include <thread>
#include <vector>

#include "measure.hpp"

namespace bench {
namespace {

struct Case {
  int threads;
  size_t live;
  double largest;

  std::string name() const {
    return std::to_string(threads) + " x " + std::to_string(live) + " live, to " +
           std::to_string(static_cast<int>(largest / 1024)) + " KiB";
  }
};

struct Queue {
  Queue() {
    ok(skr_stream_create(SKR_DEVICE_DEFAULT, &handle));
    ok(skr_stream_describe(handle, &info));
  }
  Queue(const Queue&) = delete;
  ~Queue() { ok(skr_stream_release(handle)); }

  skr_stream handle = 0;
  skr_stream_info info{sizeof info, 0, nullptr, 0};
};

struct Held {
  void* base;
  size_t bytes;
};

void check_disjoint(std::vector<Held> blocks) {
  std::ranges::sort(blocks, {}, &Held::base);
  for (size_t i = 1; i < blocks.size(); ++i) {
    require(static_cast<char*>(blocks[i - 1].base) + blocks[i - 1].bytes <= blocks[i].base,
            "two live blocks overlap");
  }
}

/// One thread's median over several rounds, after one to warm up.
template <class Allocate, class Free>
double run_thread(const Case& shape, size_t pairs, unsigned seed, std::barrier<>& together,
                  const Allocate& allocate, const Free& free) {
  const Queue queue;
  std::mt19937_64 random(seed);
  const auto any_size = [&] {
    return static_cast<uint32_t>(
        256 * std::pow(shape.largest / 256, std::uniform_real_distribution()(random)));
  };
  std::vector<void*> blocks(shape.live);
  std::vector<Held> held(shape.live);
  for (size_t i = 0; i < shape.live; ++i) {
    held[i].bytes = any_size();
    blocks[i] = allocate(held[i].bytes, queue);
  }
  std::vector<double> times;
  std::vector<std::pair<uint32_t, uint32_t>> script(pairs);
  for (int round = 0; round < 6; ++round) {
    for (auto& [slot, bytes] : script) {
      slot = static_cast<uint32_t>(random() % shape.live);
      held[slot].bytes = bytes = any_size();
    }
    together.arrive_and_wait();
    const double start = now();
    for (const auto& [slot, bytes] : script) {
      free(blocks[slot], queue);
      blocks[slot] = allocate(bytes, queue);
    }
    times.push_back((now() - start) / static_cast<double>(pairs) * 1e9);
  }
  for (size_t i = 0; i < shape.live; ++i) {
    held[i].base = blocks[i];
  }
  check_disjoint(held);
  together.arrive_and_wait();
  for (void* block : blocks) {
    free(block, queue);
  }
  std::sort(times.begin() + 1, times.end());
  return times[3];
}

template <class Start, class Allocate, class Free>
void run(const std::string& contestant, const Start& start_thread, const Allocate& allocate,
         const Free& free) {
  constexpr double large = 4 << 20;
  const bool is_skerry = contestant == "Skerry";
  const int many = static_cast<int>(std::clamp(std::thread::hardware_concurrency(), 2U, 8U));
  for (const Case& shape : {Case{1, 16, large}, Case{1, 4000, large}, Case{many, 16, large},
                            Case{many, 4000, large}, Case{1, 16, 4096}, Case{1, 1'000'000, 4096}}) {
    const bool is_slow = !is_skerry && contestant != "malloc";
    if (is_slow && shape.live > 4000) {
      continue;
    }
    ok(skr_memory_trim());
    ok(skr_stats_reset_peak());
    std::vector<double> times(static_cast<size_t>(shape.threads));
    std::barrier together(shape.threads);
    std::vector<std::jthread> threads;
    threads.reserve(times.size());
    for (unsigned i = 0; i < times.size(); ++i) {
      threads.emplace_back([&, i] {
        start_thread();
        const size_t pairs = is_slow ? 20'000 / times.size() : 500'000;
        times[i] = run_thread(shape, pairs, i + 1, together, allocate, free);
      });
    }
    threads.clear();
    report("allocate and free (ns)", shape.name(), contestant, *std::ranges::max_element(times));
    if (is_skerry && shape.live >= 4000) {
      skr_stats stats{sizeof stats, 0, 0, 0, 0, 0};
      ok(skr_stats_get(&stats));
      report("reserved over peak in use", shape.name(), contestant,
             static_cast<double>(stats.reserved_bytes) / static_cast<double>(stats.peak_bytes));
    }
  }
}

void run_skerry() {
  run(
      "Skerry", [] {},
      [](size_t bytes, const Queue& queue) {
        void* block = nullptr;
        ok(skr_memory_allocate(static_cast<int64_t>(bytes), SKR_MEMORY_DEVICE, queue.handle,
                               &block));
        return block;
      },
      [](void* block, const Queue&) { ok(skr_memory_free(block)); });
}

/// The registry's answer for the last byte of a random one of `live` small blocks.
void run_lookups(size_t live) {
  std::mt19937_64 random(live);
  std::vector<Held> held(live);
  for (auto& [base, bytes] : held) {
    bytes = 256 + random() % (4096 - 256);
    ok(skr_memory_allocate(static_cast<int64_t>(bytes), SKR_MEMORY_DEVICE, 0, &base));
  }
  std::vector<Held> script(500'000);
  std::array<double, 5> times{};
  skr_memory_info info{};
  info.size = sizeof info;
  for (double& time : times) {
    std::ranges::generate(script, [&] { return held[random() % live]; });
    const double start = now();
    for (const auto& [base, bytes] : script) {
      ok(skr_memory_describe(static_cast<char*>(base) + bytes - 1, &info));
      require(info.base == base, "a lookup found the wrong block");
    }
    time = (now() - start) / static_cast<double>(script.size()) * 1e9;
  }
  std::ranges::sort(times);
  report("look up a pointer (ns)", std::to_string(live) + " live", "Skerry", times[2]);
  for (const Held& block : held) {
    ok(skr_memory_free(block.base));
  }
}

void run_cuda_malloc_async() {
  constexpr int release_threshold = 4;
  uint64_t never = ~uint64_t{0};
  void* pool = nullptr;
  driver("cuDeviceGetDefaultMemPool", &pool, enter_context());
  driver("cuMemPoolSetAttribute", pool, release_threshold, &never);
  auto* allocate = find<int(void**, size_t, void*)>("libcuda.so.1", "cuMemAllocAsync");
  auto* free = find<int(void*, void*)>("libcuda.so.1", "cuMemFreeAsync");
  run(
      "cudaMallocAsync", enter_context,
      [&](size_t bytes, const Queue& queue) {
        void* block = nullptr;
        require(allocate(&block, bytes, queue.info.native) == 0, "cuMemAllocAsync failed");
        return block;
      },
      [&](void* block, const Queue& queue) { free(block, queue.info.native); });
}

void run_plugin(const char* name, const char* path) {
  auto* allocate = find<void*(size_t, void*)>(path, "peer_allocate");
  auto* free = find<void(void*)>(path, "peer_free");
  run(
      name, enter_context,
      [&](size_t bytes, const Queue& queue) { return allocate(bytes, queue.info.native); },
      [&](void* block, const Queue&) { free(block); });
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) {
  const std::string contestant = count > 1 ? arguments[1] : "skerry";
  if (contestant == "skerry") {
    bench::run_skerry();
    bench::run_lookups(16);
    bench::run_lookups(1'000'000);
  } else if (contestant == "malloc") {
    bench::run(
        "malloc", [] {}, [](size_t bytes, const auto&) { return std::malloc(bytes); },
        [](void* block, const auto&) { std::free(block); });
  } else if (contestant == "cudaMallocAsync") {
    bench::run_cuda_malloc_async();
  } else {
    bench::require(count == 3, "an unknown contestant needs a plug-in");
    bench::run_plugin(arguments[1], arguments[2]);
  }
}
