#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>
#include <random>
#include <thread>
#include <vector>

#include "support/value.hpp"

namespace test {
namespace {

constexpr int64_t MiB = 1 << 20;
constexpr std::array kinds{SKR_MEMORY_DEVICE, SKR_MEMORY_PINNED, SKR_MEMORY_MANAGED,
                           SKR_MEMORY_HOST};

skr_status look_up(const void* pointer) {
  skr_memory_info info{};
  info.size = sizeof info;
  return skr_memory_describe(pointer, &info);
}

TEST(Registry, AnswersForEveryByteOfAnAllocationAndNoMore) {
  const Stream stream;
  for (const skr_memory_kind kind : kinds) {
    for (const int64_t bytes :
         {int64_t{1}, int64_t{700}, int64_t{4097}, 3 * MiB + 5, 40 * MiB + 1}) {
      auto* base = static_cast<char*>(allocate(bytes, stream, kind));
      EXPECT_EQ(reinterpret_cast<uintptr_t>(base) % 256, 0U);
      for (const int64_t at : {int64_t{0}, bytes / 2, bytes - 1}) {
        const skr_memory_info info = describe(base + at);
        EXPECT_EQ(std::tie(info.base, info.bytes, info.kind), std::tuple(base, bytes, kind));
        EXPECT_EQ(info.device, default_device());
        EXPECT_EQ(info.stream_id, stream.info().id);
        EXPECT_EQ(info.native_stream, stream.info().native);
      }
      EXPECT_TRUE(failed(look_up(base + bytes), SKR_ERROR_UNKNOWN_POINTER));
      ok(skr_memory_free(base));
      EXPECT_TRUE(failed(look_up(base), SKR_ERROR_UNKNOWN_POINTER));
    }
  }
}

TEST(Registry, ReportsTheDefaultStreamUntilAnotherIsSet) {
  const Stream stream;
  for (const int64_t bytes : {100, 100'000}) {
    auto* base = static_cast<char*>(allocate(bytes));
    EXPECT_EQ(describe(base).stream_id, 0U);
    EXPECT_EQ(describe(base).native_stream, nullptr);
    ok(skr_memory_set_stream(base + 50, stream));
    EXPECT_EQ(describe(base).stream_id, stream.info().id);
    ok(skr_memory_set_native_stream(base, SKR_DEVICE_DEFAULT, nullptr));
    EXPECT_EQ(describe(base).stream_id, 0U);
    ok(skr_memory_free(base));
    EXPECT_TRUE(failed(skr_memory_set_stream(base, stream), SKR_ERROR_UNKNOWN_POINTER, {"freed"}));
  }
  EXPECT_TRUE(failed(skr_memory_set_stream(nullptr, stream), SKR_ERROR_NULL_POINTER));
}

TEST(Registry, AnUnknownPointerIsRegisteredWithSizeZeroAndMatchesNoOther) {
  const Stream stream;
  std::array<char, 8> mine{};
  ok(skr_memory_set_stream(&mine[2], stream));
  EXPECT_EQ(describe(&mine[2]).bytes, 0);
  EXPECT_EQ(describe(&mine[2]).stream_id, stream.info().id);
  EXPECT_TRUE(failed(look_up(&mine[1]), SKR_ERROR_UNKNOWN_POINTER, {"unknown"}));
  EXPECT_TRUE(failed(look_up(&mine[3]), SKR_ERROR_UNKNOWN_POINTER, {"unknown"}));
  EXPECT_TRUE(failed(skr_memory_free(&mine[2]), SKR_ERROR_UNKNOWN_POINTER));
  ok(skr_memory_unregister(&mine[2]));
  EXPECT_TRUE(failed(look_up(&mine[2]), SKR_ERROR_UNKNOWN_POINTER));
}

TEST(Registry, RegisteredMemoryAnswersForInteriorPointersAndMayNotOverlap) {
  std::array<char, 100> mine{};
  ok(skr_memory_register(&mine[10], 50, SKR_MEMORY_HOST, 0));
  EXPECT_EQ(describe(&mine[59]).base, &mine[10]);
  EXPECT_TRUE(failed(look_up(&mine[60]), SKR_ERROR_UNKNOWN_POINTER));
  EXPECT_TRUE(failed(skr_memory_register(mine.data(), 11, SKR_MEMORY_HOST, 0), SKR_ERROR_ARGUMENT,
                     {"overlap"}));
  ok(skr_memory_unregister(&mine[10]));
  EXPECT_TRUE(failed(skr_memory_unregister(&mine[10]), SKR_ERROR_UNKNOWN_POINTER));
}

TEST(Registry, AnswersForEachOfAMillionLiveBlocks) {
  const auto size_of = [](size_t i) { return static_cast<int64_t>(1 + i % 300); };
  std::vector<char*> blocks(1'000'000);
  for (size_t i = 0; i < blocks.size(); ++i) {
    blocks[i] = static_cast<char*>(allocate(size_of(i)));
  }
  int64_t wrong = 0;
  for (size_t i = 0; i < blocks.size(); ++i) {
    const skr_memory_info info = describe(blocks[i] + size_of(i) - 1);
    wrong += info.base != blocks[i] || info.bytes != size_of(i) ? 1 : 0;
  }
  EXPECT_EQ(wrong, 0);
  for (char* block : blocks) {
    ok(skr_memory_free(block));
  }
  ok(skr_memory_trim());
}

TEST(Registry, LookupsAreRightBesideOtherThreadsAllocationsAndTrims) {
  auto* steady = static_cast<char*>(allocate(10'000));
  std::atomic<void*> fleeting = steady;
  std::atomic<bool> done = false;
  std::thread churn([&] {
    const Stream stream;
    for (int i = 0; i < 20'000; ++i) {
      ok(skr_memory_free(fleeting = allocate(1 + i * 37 % 20'000, stream)));
      if (i % 1000 == 0) {
        ok(skr_memory_trim());
      }
    }
    done = true;
  });
  while (!done) {
    EXPECT_EQ(describe(steady + 9'999).base, steady);
    const skr_status status = look_up(fleeting);
    EXPECT_TRUE(status == SKR_OK || status == SKR_ERROR_UNKNOWN_POINTER);
  }
  churn.join();
  ok(skr_memory_free(steady));
}

TEST(Allocator, ABadFreeIsAnErrorAndHarmsNothing) {
  for (const int64_t bytes : {1000, 100'000}) {
    auto* base = static_cast<char*>(allocate(bytes));
    int local = 0;
    EXPECT_TRUE(failed(skr_memory_free(base + 256), SKR_ERROR_UNKNOWN_POINTER, {"256 bytes into"}));
    EXPECT_TRUE(failed(skr_memory_free(&local), SKR_ERROR_UNKNOWN_POINTER));
    EXPECT_TRUE(
        failed(skr_memory_free(reinterpret_cast<void*>(~uintptr_t{0})), SKR_ERROR_UNKNOWN_POINTER));
    EXPECT_EQ(describe(base).bytes, bytes);
    ok(skr_memory_free(base));
    EXPECT_TRUE(failed(skr_memory_free(base), SKR_ERROR_UNKNOWN_POINTER, {"freed already"}));
  }
  EXPECT_EQ(allocate(0), nullptr);
  EXPECT_EQ(skr_memory_free(nullptr), SKR_OK);
  EXPECT_TRUE(throws([] { allocate(-1); }, SKR_ERROR_ARGUMENT, {"-1"}));
  EXPECT_TRUE(throws([] { allocate(1, 0, 9); }, SKR_ERROR_ARGUMENT, {"9"}));
  EXPECT_TRUE(throws([] { allocate(INT64_MAX); }, SKR_ERROR_OUT_OF_MEMORY));
}

TEST(Allocator, StatisticsFollowAllocationsAndTrimReturnsEverything) {
  ok(skr_memory_trim());
  ok(skr_stats_reset_peak());
  const skr_stats before = stats();
  std::vector<void*> blocks{allocate(100), allocate(5 * MiB), allocate(50 * MiB)};
  EXPECT_EQ(stats().live_bytes - before.live_bytes, 55 * MiB + 100);
  skr_memory_usage usage{sizeof usage, 0, 0};
  ok(skr_memory_get_usage(SKR_DEVICE_DEFAULT, SKR_MEMORY_DEVICE, &usage));
  EXPECT_GE(usage.reserved_bytes, 55 * MiB + 100);
  for (void* block : blocks) {
    ok(skr_memory_free(block));
  }
  ok(skr_memory_trim());
  EXPECT_EQ(stats().peak_bytes - before.live_bytes, 55 * MiB + 100);
  EXPECT_EQ(stats().live_bytes, before.live_bytes);
  EXPECT_EQ(stats().reserved_bytes, before.reserved_bytes);
}

TEST(Allocator, OutlivesTheStreamsThatItServed) {
  ok(skr_memory_trim());
  const int64_t before = stats().reserved_bytes;
  std::vector<std::pair<void*, uint64_t>> blocks;
  for (int i = 0; i < 200; ++i) {
    const Stream stream;
    blocks.emplace_back(allocate(i % 2 == 0 ? 300 : 30'000, stream), stream.info().id);
    ok(skr_stream_synchronize(stream));
  }
  EXPECT_LT(stats().reserved_bytes - before, 64 * MiB);
  for (const auto& [block, stream_id] : blocks) {
    EXPECT_EQ(describe(block).stream_id, stream_id);
    ok(skr_memory_free(block));
  }
  ok(skr_memory_free(allocate(30'000, Stream())));
  ok(skr_memory_trim());
  EXPECT_EQ(stats().reserved_bytes, before);
}

TEST(Allocator, AReleasedStreamIsRefusedEvenOnTheFastPath) {
  skr_stream stream = 0;
  ok(skr_stream_create(SKR_DEVICE_DEFAULT, &stream));
  ok(skr_memory_free(allocate(100, stream)));
  ok(skr_stream_release(stream));
  EXPECT_TRUE(throws([&] { allocate(100, stream); }, SKR_ERROR_HANDLE));
}

TEST(Allocator, EverGrowingRequestsDoNotPileUpRegions) {
  ok(skr_memory_trim());
  const int64_t before = stats().reserved_bytes;
  for (int64_t size = 40; size < 200; size += 4) {
    ok(skr_memory_free(allocate(size * MiB)));
  }
  EXPECT_LT(stats().reserved_bytes - before, 700 * MiB);
}

class Limited : public testing::Test {
 protected:
  void SetUp() override { ok(skr_memory_trim()); }
  void TearDown() override { ok(skr_memory_set_pressure_hook(nullptr, nullptr)); }

  const Setting limit_{"memory_limit", std::to_string(1024 * MiB)};
};

TEST_F(Limited, AFreedRegionMakesRoomForALargerOne) {
  ok(skr_memory_free(allocate(512 * MiB, Stream())));
  void* larger = allocate(768 * MiB);
  EXPECT_LE(stats().reserved_bytes, 1024 * MiB);
  ok(skr_memory_free(larger));
}

TEST_F(Limited, AnotherStreamsFreeSpaceIsUsedBeforeFailing) {
  const Stream first;
  const Stream second;
  ok(skr_memory_free(allocate(1000 * MiB, first)));
  void* kept = allocate(100 * MiB, first);
  void* guest = allocate(800 * MiB, second);
  EXPECT_EQ(describe(guest).stream_id, second.info().id);
  ok(skr_memory_free(guest));
  ok(skr_memory_free(kept));
}

TEST_F(Limited, RunningOutGivesTheFiguresAndTheNextAllocationWorks) {
  void* held = allocate(600 * MiB);
  EXPECT_TRUE(
      throws([] { allocate(500 * MiB); }, SKR_ERROR_OUT_OF_MEMORY,
             {"524288000 bytes", "629145600 bytes in use", "629145600 reserved", "1073741824"}));
  ok(skr_memory_free(allocate(400 * MiB)));
  ok(skr_memory_free(held));
}

TEST_F(Limited, ThePressureHookMayFreeAndIsFollowedByARetry) {
  void* held = allocate(600 * MiB);
  ok(skr_memory_set_pressure_hook(
      [](int64_t wanted, void* block) {
        EXPECT_EQ(wanted, 500 * MiB);
        EXPECT_EQ(skr_memory_free(block), SKR_OK);
      },
      held));
  void* block = allocate(500 * MiB);
  EXPECT_EQ(stats().live_bytes, 500 * MiB);
  ok(skr_memory_free(block));
}

TEST(Copies, GoBetweenAllKindsOfMemory) {
  const Stream stream;
  for (const int64_t bytes : {int64_t{13}, 9 * MiB + 3}) {
    std::vector<uint8_t> sent(static_cast<size_t>(bytes));
    std::ranges::generate(sent, std::minstd_rand(static_cast<unsigned>(bytes)));
    for (const skr_memory_kind from : kinds) {
      for (const skr_memory_kind to : kinds) {
        auto* first = static_cast<char*>(allocate(bytes + 1, stream, from));
        void* second = allocate(bytes, stream, to);
        std::vector<uint8_t> received(sent.size());
        ok(skr_memory_copy(first + 1, sent.data(), bytes, stream));
        ok(skr_memory_copy(second, first + 1, bytes, stream));
        ok(skr_memory_copy(received.data(), second, bytes, stream));
        EXPECT_TRUE(received == sent) << bytes << " bytes from kind " << from << " to " << to;
        ok(skr_memory_free(first));
        ok(skr_memory_free(second));
      }
    }
  }
}

TEST(Copies, MayOverlapButNotOverrun) {
  auto* block = static_cast<double*>(allocate(8000));
  Doubles values = ramp(1000);
  ok(skr_memory_copy(block, values.data(), 8000, 0));
  ok(skr_memory_copy(block + 1, block, 7992, 0));
  EXPECT_TRUE(
      failed(skr_memory_copy(block + 1, values.data(), 8000, 0), SKR_ERROR_ARGUMENT, {"7992"}));
  values.pop_back();
  ok(skr_memory_copy(values.data(), block + 1, 7992, 0));
  EXPECT_EQ(values, ramp(999));
  ok(skr_memory_free(block));
  EXPECT_TRUE(failed(skr_memory_copy(values.data(), block, 8, 0), SKR_ERROR_UNKNOWN_POINTER));
}

}  // namespace
}  // namespace test
