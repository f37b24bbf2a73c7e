// Forks and exits. Each case runs in a new process, which has yet to call Skerry.
#include <unistd.h>

#include <array>
#include <atomic>
#include <future>
#include <thread>

#include "hardening/child.hpp"
#include "hardening/workloads.hpp"
#include "support/checks.hpp"

namespace hardening {
namespace {

using test::ok;

/// CUDA doesn't survive a fork.
void compute_on_cpu() {
  ok(skr_setting_set("device", "cpu"));
  run_all_workloads();
}

skr_array ones(Caller& call, int64_t count, skr_device device) {
  const double one = 1;
  const skr_array array = call.array(skr_array_full, SKR_F64, 1, &count, &one, device);
  call(skr_eval, array);
  return array;
}

/// Large enough for the worker threads.
constexpr int64_t many = 200'000;

void negate(Caller& call, skr_array array) {
  call(skr_apply_into, SKR_OP_NEGATE, 1, &array, SKR_F64, array);
}

double sum(skr_array array) {
  Caller call;
  double total = 0;
  call(skr_array_download, call.array(skr_reduce, SKR_REDUCE_SUM, array, SKR_F64, nullptr), &total,
       8);
  call.release_all();
  return total;
}

/// Calls that between them hold each kind of lock much of the time.
void make_short_calls(Caller& call) {
  const char* text = nullptr;
  char foreign = 0;
  for (int i = 0; i < 20; ++i) {
    call(skr_setting_get, "cache_dir", &text);
    call(skr_memory_register, &foreign, 1, SKR_MEMORY_HOST, 0);
    call(skr_memory_unregister, &foreign);
    call(skr_memory_free, test::allocate(100));
  }
}

TEST(Fork, BeforeFirstUseLeavesBothProcessesTheDevice) {
  expect_clean_exit([] {
    const Child child(run_all_workloads);
    run_all_workloads();
    EXPECT_TRUE(child.succeeded());
  });
}

TEST(Fork, AfterFirstUseLeavesTheChildTheCpuAndItsOwnCopyOfEachArray) {
  expect_clean_exit([] {
    run_all_workloads();
    Caller call;
    const skr_array on_cpu = ones(call, many, SKR_DEVICE_CPU);
    const skr_array elsewhere = ones(call, many, SKR_DEVICE_DEFAULT);
    const bool on_gpu = test::default_device() != SKR_DEVICE_CPU;
    const Child child([&] {
      EXPECT_TRUE(on_gpu ? test::failed(skr_eval(elsewhere), SKR_ERROR_DEVICE_LOST, {"fork"})
                         : test::failed(skr_eval(elsewhere), SKR_OK));
      negate(call, on_cpu);
      EXPECT_EQ(sum(on_cpu), -many);
      call.release_all();
      compute_on_cpu();
      EXPECT_TRUE(Child(run_all_workloads).succeeded());
    });
    EXPECT_TRUE(child.succeeded());
    EXPECT_EQ(sum(on_cpu), many);
    run_all_workloads();
  });
}

TEST(Fork, OncePreparedGivesTheChildTheArraysThatAutoPlaced) {
  expect_clean_exit([] {
    const test::Setting automatic("device", "auto");
    Caller call;
    const std::vector<double> values(many, 1);
    const skr_array placed = call.array(skr_array_upload, SKR_F64, 1, &many, values.data(),
                                        skr_device{SKR_DEVICE_DEFAULT});
    call(skr_prepare_fork);
    const Child child([&] {
      negate(call, placed);
      EXPECT_EQ(sum(placed), -many);
    });
    EXPECT_TRUE(child.succeeded());
    std::vector<double> kept(many);
    call(skr_array_download, placed, kept.data(), 8 * many);
    EXPECT_EQ(kept, values);
  });
}

/// Threads that each repeat a job until the end of the scope.
class Busy {
 public:
  explicit Busy(std::initializer_list<std::function<void(Caller&)>> jobs) {
    for (const auto& job : jobs) {
      threads_.push_back(std::async(std::launch::async, [this, job] {
        for (Caller call; !stopping_;) {
          job(call);
        }
      }));
    }
  }
  Busy(const Busy&) = delete;
  ~Busy() {
    stopping_ = true;
    for (std::future<void>& thread : threads_) {
      EXPECT_NO_THROW(thread.get());
    }
  }

 private:
  std::atomic<bool> stopping_ = false;
  std::vector<std::future<void>> threads_;
};

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SKIP_UNDER_SANITIZERS() \
  GTEST_SKIP() << "a sanitizer's own locks may be held across the fork"
#else
#define SKIP_UNDER_SANITIZERS() static_cast<void>(0)
#endif

TEST(Fork, WhileOtherThreadsAreInsideCallsLeavesNoLockHeldAndNoWriteHalfDone) {
  SKIP_UNDER_SANITIZERS();
  expect_clean_exit([] {
    run_all_workloads();
    Caller call;
    const skr_array shared = ones(call, many, SKR_DEVICE_CPU);
    const Busy busy{[&](Caller& own) { negate(own, shared); }, make_short_calls,
                    [](Caller&) { run_all_workloads(); }};
    for (int i = 0; i < 25 && !testing::Test::HasFailure(); ++i) {
      const Child child([&] {
        negate(call, shared);
        EXPECT_EQ(std::abs(sum(shared)), many);
        compute_on_cpu();
      });
      EXPECT_TRUE(child.succeeded());
    }
  });
}

TEST(Fork, DuringAnotherThreadsFirstUseLeavesNothingHalfStarted) {
  SKIP_UNDER_SANITIZERS();
  expect_clean_exit([] {
    setenv("SKERRY_DEVICE", "cpu", 1);
    for (int round = 0; round < 5; ++round) {
      const Child fresh([] {
        const Busy busy{[](Caller&) { run_all_workloads(); }};
        std::vector<Child> children;
        while (children.size() < 4) {
          children.emplace_back(run_all_workloads);
        }
        for (const Child& child : children) {
          EXPECT_TRUE(child.succeeded());
        }
      });
      EXPECT_TRUE(fresh.succeeded());
    }
  });
}

TEST(Fork, GoesAheadWhenACallIsWaitingForTheForkingThread) {
  SKIP_UNDER_SANITIZERS();
  expect_clean_exit([] {
    setenv("SKERRY_DEVICE", "cpu", 1);
    static std::promise<void> in_hook;
    static std::promise<void> forked;
    const auto hook = [](int64_t, void*) {
      in_hook.set_value();
      forked.get_future().wait();
    };
    ok(skr_memory_set_pressure_hook(hook, nullptr));
    auto status = std::async(std::launch::async, [] {
      void* block = nullptr;
      return skr_memory_allocate(INT64_MAX / 2, SKR_MEMORY_DEVICE, 0, &block);
    });
    in_hook.get_future().wait();
    EXPECT_TRUE(Child(run_all_workloads).succeeded());
    forked.set_value();
    EXPECT_EQ(status.get(), SKR_ERROR_OUT_OF_MEMORY);
  });
}

TEST(Exit, IsCleanWithWorkInFlightAndEveryKindOfHandleAlive) {
  expect_clean_exit([] {
    static Caller& call = *new Caller();
    // Registered before Skerry starts, so it runs after whatever Skerry and the driver register.
    std::atexit([] { call.release_all(); });
    const skr_stream stream =
        call.handle(skr_stream_release, skr_stream_create, SKR_DEVICE_DEFAULT);
    call(skr_stream_set_current, stream);
    const skr_array array = ones(call, many, SKR_DEVICE_DEFAULT);
    void* data = nullptr;
    call.handle(skr_borrow_release, skr_array_borrow, array, 1, &data);
    if (test::default_device() != SKR_DEVICE_CPU) {
      call.handle(skr_module_release, skr_module_compile, module_source, nullptr);
    }
    for (int i = 0; i < 50; ++i) {
      negate(call, array);
    }
    call.array(skr_apply, SKR_OP_EXP, 1, &array, SKR_F64);
    call.handle(skr_event_release, skr_event_record, stream);
  });
}

/// Of ones, and large enough for BLAS's threads.
void multiply_matrices(Caller& call, skr_device device) {
  constexpr int64_t side = 200;
  const double one = 1;
  const skr_array matrix =
      call.array(skr_array_full, SKR_F64, 2, std::array{side, side}.data(), &one, device);
  call(skr_eval, call.array(skr_matmul, matrix, matrix, SKR_F64));
  call.release_all();
}

TEST(Exit, LeavesItsHandlersMatrixProductsOnTheCpu) {
  expect_clean_exit([] {
    setenv("SKERRY_DEVICE", "cpu", 1);
    std::atexit(run_all_workloads);
    run_all_workloads();
  });
}

void exit_among_busy_threads() {
#ifdef __SANITIZE_THREAD__
  setenv("SKERRY_THREADS", "1", 1);  // or a pass's own threads, not yet joined, count as leaked
#endif
  static std::atomic<int> started = 0;
  const auto repeat = [](void (*job)(Caller&)) {
    std::thread([job] {
      Caller call;
      job(call);
      ++started;
      try {
        for (;;) {
          job(call);
        }
      } catch (const test::Failure&) {
        pause();  // a GPU may refuse calls once the exit has begun
      }
    }).detach();
  };
  // This runs last of the handlers, and lets the threads go on among destroyed statics.
  std::atexit([] { std::this_thread::sleep_for(std::chrono::milliseconds(100)); });
  repeat(make_short_calls);
  repeat([](Caller&) { run_all_workloads(); });
  repeat([](Caller& call) {
    negate(call, ones(call, many, SKR_DEVICE_CPU));
    call.release_all();
  });
  repeat([](Caller& call) { multiply_matrices(call, SKR_DEVICE_CPU); });
  repeat([](Caller& call) { multiply_matrices(call, SKR_DEVICE_DEFAULT); });
  while (started < 5) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

TEST(Exit, IsCleanWithOtherThreadsStillInsideCalls) { expect_clean_exit(exit_among_busy_threads); }

TEST(Exit, IsCleanFromAThreadOtherThanTheFirst) {
  expect_clean_exit([] {
    std::thread([] {
      exit_among_busy_threads();
      std::exit(0);
    }).join();
  });
}

}  // namespace
}  // namespace hardening
