// What a device says of itself, and the CPU's threads as users can borrow them.
#include "skerry/cpp/device.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <set>
#include <thread>

#include "support/value.hpp"

namespace test {
namespace {

// Values of cudaDeviceAttr.
constexpr int32_t warp_size = 10;
constexpr int32_t multiprocessors = 16;

skr_device_info describe(skr_device device) {
  skr_device_info info{};
  info.size = sizeof info;
  ok(skr_device_describe(device, &info));
  return info;
}

template <class Body>
void parallel_for(int64_t count, Body body) {
  const skr_range_body call = [](int64_t begin, int64_t end, void* context) {
    (*static_cast<Body*>(context))(begin, end);
  };
  EXPECT_EQ(skr_parallel_for(count, call, &body), SKR_OK) << skr_last_error();
}

TEST(Devices, AreCountedUpToTheFirstThatCantBeFound) {
  int32_t gpus = -1;
  ok(skr_device_count(&gpus));
  EXPECT_GE(gpus, has_gpu() ? 1 : 0);
  skr_device device = 0;
  EXPECT_EQ(skr_device_find(("cuda:" + std::to_string(gpus)).c_str(), &device),
            SKR_ERROR_NO_DEVICE);
  EXPECT_TRUE(failed(skr_device_count(nullptr), SKR_ERROR_NULL_POINTER, {"gpus"}));
}

TEST(Devices, TheCpuHasMemoryAndThreadsButNoDriverOrAttributes) {
  const skr_device_info info = describe(SKR_DEVICE_CPU);
  EXPECT_STREQ(info.name, "CPU");
  EXPECT_GT(info.free_bytes, 0);
  EXPECT_GE(info.memory_bytes, info.free_bytes);
  EXPECT_GE(info.processors, 1);
  EXPECT_EQ(info.driver_version, 0);
  int32_t value = -1;
  EXPECT_TRUE(failed(skr_device_attribute(SKR_DEVICE_CPU, warp_size, &value), SKR_ERROR_NO_DEVICE,
                     {"GPU"}));
  EXPECT_EQ(value, -1);
  EXPECT_TRUE(
      failed(skr_device_describe(SKR_DEVICE_CPU, nullptr), SKR_ERROR_NULL_POINTER, {"info"}));
}

TEST(Devices, AGpusDescriptionAgreesWithItsAttributes) {
  SKIP_WITHOUT_GPU();
  const skr_device_info info = describe(SKR_DEVICE_CUDA);
  EXPECT_STRNE(info.name, "");
  EXPECT_STRNE(info.name, "CPU");
  EXPECT_GT(info.free_bytes, 0);
  EXPECT_GT(info.memory_bytes, info.free_bytes);
  EXPECT_GE(info.driver_version, 12000);
  int32_t value = 0;
  ok(skr_device_attribute(SKR_DEVICE_CUDA, multiprocessors, &value));
  EXPECT_EQ(value, info.processors);
  ok(skr_device_attribute(SKR_DEVICE_CUDA, warp_size, &value));
  EXPECT_EQ(value, 32);
  EXPECT_TRUE(failed(skr_device_attribute(SKR_DEVICE_CUDA, 99999, &value), SKR_ERROR_ARGUMENT,
                     {"no attribute 99999"}));
}

TEST(Devices, HaveFormsInCpp) {
  int32_t gpus = -1;
  ASSERT_EQ(skr_device_count(&gpus), SKR_OK);
  EXPECT_EQ(skerry::gpu_count(), gpus);
  EXPECT_GT(skerry::describe_device().memory_bytes, 0);
  EXPECT_THROW(skerry::device_attribute(skerry::Device::cpu, 1), skerry::Error);
  const auto stream = skerry::Stream::create_blocking();
  stream.synchronize();
  EXPECT_TRUE(stream.done());
  std::atomic<int64_t> visited = 0;
  skerry::parallel_for(1000, [&](int64_t begin, int64_t end) { visited += end - begin; });
  EXPECT_EQ(visited, 1000);
}

TEST(ParallelFor, VisitsEachIndexOnceOnTheCpusThreads) {
  for (const int count : {0, 1, 2, 7, 100003}) {
    std::vector<int> visits(static_cast<size_t>(count));
    std::set<std::thread::id> visitors;
    std::mutex mutex;
    parallel_for(count, [&](int64_t begin, int64_t end) {
      const std::scoped_lock lock(mutex);
      visitors.insert(std::this_thread::get_id());
      for (int64_t i = begin; i < end; ++i) {
        ++visits.at(static_cast<size_t>(i));
      }
    });
    EXPECT_EQ(std::ranges::count(visits, 1), count);
    EXPECT_LE(std::ssize(visitors), describe(SKR_DEVICE_CPU).processors);
  }
}

TEST(ParallelFor, RunsRangesOnSeveralThreadsAtOnce) {
  if (describe(SKR_DEVICE_CPU).processors < 2) {
    GTEST_SKIP() << "needs two threads";
  }
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  std::atomic<int> begun = 0;
  parallel_for(2, [&](int64_t, int64_t) {
    ++begun;
    while (begun < 2 && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::yield();
    }
    EXPECT_EQ(begun, 2);
  });
}

TEST(ParallelFor, StaysOnItsThreadWhenNested) {
  std::atomic<int64_t> visits = 0;
  parallel_for(16, [&](int64_t begin, int64_t end) {
    const std::thread::id outer = std::this_thread::get_id();
    parallel_for(1000 * (end - begin), [&](int64_t first, int64_t last) {
      EXPECT_EQ(std::this_thread::get_id(), outer);
      visits += last - first;
    });
  });
  EXPECT_EQ(visits, 16000);
}

TEST(ParallelFor, NeedsABodyAndCallsItForNoNegativeCount) {
  EXPECT_TRUE(failed(skr_parallel_for(1, nullptr, nullptr), SKR_ERROR_NULL_POINTER, {"body"}));
  parallel_for(-1, [](int64_t begin, int64_t end) { ADD_FAILURE() << begin << " to " << end; });
}

}  // namespace
}  // namespace test
