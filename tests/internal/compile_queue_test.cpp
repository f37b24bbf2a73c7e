#include "backends/cuda/jit/compile_queue.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <thread>

#include "base/immortal.hpp"
#include "support/checks.hpp"

namespace skr::cuda {
namespace {

/// The queue has one thread, in a new process.
class CompileQueues : public testing::Test {
 protected:
  CompileQueues() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  /// Returns once a job that takes a while is running.
  static std::shared_ptr<CompileQueue::Job> start_slow_job() {
    static std::atomic<bool> has_begun = false;
    auto job = immortal<CompileQueue>().add([] {
      has_begun = true;
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      std::fputs("slow", stderr);
      return "image";
    });
    while (!has_begun) {
      std::this_thread::yield();
    }
    return job;
  }

  const test::Setting threads_{"threads", "1"};
};

TEST_F(CompileQueues, AnExitWaitsForTheRunningJobAndStartsNoOther) {
  const auto program = [] {
    std::atexit([] { std::this_thread::sleep_for(std::chrono::milliseconds(50)); });
    start_slow_job();
    immortal<CompileQueue>().add([] { return std::to_string(std::fputs("next", stderr)); });
    std::exit(0);
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(0), "^slow$");
}

TEST_F(CompileQueues, AForkWaitsForTheRunningJob) {
  const auto program = [] {
    const auto job = start_slow_job();
    if (fork() == 0) {
      _exit(job->has_succeeded() ? 0 : 1);
    }
    int status = 1;
    wait(&status);
    std::exit(status == 0 ? 0 : 1);
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(0), "");
}

TEST_F(CompileQueues, ACallerRunsAJobThatHasNotBegunAndWaitsForOneThatHas) {
  const auto program = [] {
    auto& queue = immortal<CompileQueue>();
    const auto slow = start_slow_job();
    const auto failing = queue.add([]() -> std::string { throw std::runtime_error("no"); });
    const auto quick = queue.add([] { return "quick"; });
    const bool is_right = queue.take(*quick) == "quick" && queue.take(*failing).empty() &&
                          queue.take(*slow) == "image";
    std::exit(is_right ? 0 : 1);
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace skr::cuda
