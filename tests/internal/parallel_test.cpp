#include "base/parallel.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "base/interrupt.hpp"

namespace skr {
namespace {

bool covers_once(int64_t count, int64_t grain) {
  std::vector<int> visits(static_cast<size_t>(count));
  parallel_for(count, grain, [&](int64_t begin, int64_t end) {
    std::for_each(visits.begin() + begin, visits.begin() + end, [](int& each) { ++each; });
  });
  return std::ranges::count(visits, 1) == count;
}

TEST(Parallel, ManyCallersAndNestedJobsEachCoverTheirRangeOnce) {
  std::vector<std::jthread> callers(12);
  for (std::jthread& caller : callers) {
    caller = std::jthread([] {
      for (int64_t count = 0; count < 300; ++count) {
        ASSERT_TRUE(covers_once(count * 7, 1 + count % 40));
      }
      parallel_for(8, 1, [](int64_t, int64_t) { EXPECT_TRUE(covers_once(1000, 10)); });
    });
  }
}

TEST(Parallel, WorkersThatHaveGoneToSleepStillComeToHelp) {
  if (thread_count() < 2) {
    GTEST_SKIP() << "needs two cores";
  }
  for (int round = 0; round < 50; ++round) {
    std::this_thread::sleep_for(std::chrono::microseconds(20 * round));
    std::atomic<int> arrived = 0;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    parallel_for(thread_count(), 1, [&](int64_t, int64_t) {
      for (++arrived; arrived < thread_count(); std::this_thread::yield()) {
        ASSERT_LT(std::chrono::steady_clock::now(), deadline);
      }
    });
  }
}

TEST(Parallel, AnInterruptReachesAWorkerWhileTheCallerWaitsForIt) {
  if (thread_count() < 2) {
    GTEST_SKIP() << "needs two threads";
  }
  std::atomic<bool> is_caller_done = false;
  std::atomic<bool> has_worker = false;
  set_interrupt_hook([](void* done) { return *static_cast<std::atomic<bool>*>(done) ? 1 : 0; },
                     &is_caller_done);
  const std::thread::id caller = std::this_thread::get_id();
  const auto body = [&](int64_t /*begin*/, int64_t /*end*/) {
    while (std::this_thread::get_id() != caller) {
      has_worker = true;
      check_interrupt();
    }
    while (!has_worker) {
      std::this_thread::yield();
    }
    is_caller_done = true;
  };
  EXPECT_THROW(parallel_for(2, 1, body), Error);
  set_interrupt_hook(nullptr, nullptr);
}

TEST(Parallel, AnExceptionReachesTheCallerOnceEveryThreadHasLeft) {
  for (int round = 0; round < 200; ++round) {
    std::atomic<int> inside = 0;
    const auto body = [&](int64_t begin, int64_t end) {
      ++inside;
      std::this_thread::yield();
      --inside;
      if (begin <= round && round < end) {
        throw std::range_error("found");
      }
    };
    EXPECT_THROW(parallel_for(200, 1, body), std::range_error);
    EXPECT_EQ(inside, 0);
  }
}

}  // namespace
}  // namespace skr
