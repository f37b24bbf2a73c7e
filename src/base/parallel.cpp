// The workers are Skerry's own, because a library's come with the pinned main thread's one core, or
// end the process when one of them can't start. A caller works on its job too, and waits only for
// workers that are inside it or just starting, so every job finishes with whatever help there is.
#include "base/parallel.hpp"

#include <immintrin.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <exception>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/cores.hpp"
#include "base/immortal.hpp"
#include "base/interrupt.hpp"
#include "base/settings.hpp"
#include "base/standard_floats.hpp"

namespace skr {
namespace {

std::atomic<bool> forked = false;
/// A job inside a job would find every worker busy.
thread_local bool is_in_job = false;

/// A grain takes tens of microseconds, so a range of this many soon ends and sees an interrupt.
constexpr int64_t most_grains_in_a_range = 128;

int64_t longest_range(int64_t count, int64_t grain) {
  return grain > count / most_grains_in_a_range ? count : grain * most_grains_in_a_range;
}

/// Where threads wait for a condition: awake at first, since the next pass usually comes sooner
/// than a sleeper could wake.
class Waiting {
 public:
  template <class Condition>
  void until(const Condition& holds) {
    until(holds, nullptr, [] {});
  }

  /// It sleeps for at most `nap` at a time, and calls `before_nap` first.
  template <class Condition, class BeforeNap>
  void until(const Condition& holds, const timespec* nap, const BeforeNap& before_nap) {
    using Clock = std::chrono::steady_clock;
    const auto bedtime = Clock::now() + std::chrono::microseconds(200);
    for (int turn = 1; !holds(); ++turn) {
      if (turn % 128 != 0) {
        _mm_pause();
      } else if (Clock::now() < bedtime) {
        sched_yield();
      } else {
        before_nap();
        ++sleepers_;
        const int seen = calls_;
        const bool is_over = holds();
        if (!is_over) {
          syscall(SYS_futex, &calls_, FUTEX_WAIT_PRIVATE, seen, nap);
        }
        --sleepers_;
        if (is_over) {
          return;
        }
      }
    }
  }

  /// Call after making the condition hold.
  void wake(int count) {
    if (sleepers_ > 0) {
      ++calls_;
      syscall(SYS_futex, &calls_, FUTEX_WAKE_PRIVATE, count);
    }
  }

 private:
  std::atomic<int> sleepers_ = 0;
  std::atomic<int> calls_ = 0;
};

/// Each thread starts on a share of its own, the same in every job, so that a loop's data stays in
/// its core's cache. Then it helps with the others'. Ranges shrink towards the end of a share, so
/// that the threads finish together.
class Job {
 public:
  Job(int64_t count, int64_t grain, int64_t threads, const RangeBody& body)
      : least_(std::min(grain, divide_up(count, threads))),
        most_(longest_range(count, grain)),
        used_(std::min<int64_t>(threads, kMostShares)),
        body_(body) {
    for (int64_t k = 0, begin = 0; k < used_; ++k) {
      shares_[k].next = begin;
      begin = shares_[k].end = begin + (count - begin) / (used_ - k);
    }
  }

  void work(int thread) noexcept {
    is_in_job = true;
    attempt([&] {
      for (int64_t k = 0; k < used_; ++k) {
        finish(shares_[(thread + k) % used_]);
      }
    });
    is_in_job = false;
  }

  void help(int thread) noexcept {
    follow_interrupts(&has_failed_);
    work(thread);
    follow_interrupts(nullptr);
  }

  /// For the caller, while it waits for its helpers.
  void watch() noexcept { attempt(check_interrupt); }

  void report() const {
    if (failure_) {
      std::rethrow_exception(failure_);
    }
  }

 private:
  static constexpr int kMostShares = 64;

  struct alignas(64) Share {
    std::atomic<int64_t> next = 0;
    int64_t end = 0;
  };

  template <class Step>
  void attempt(const Step& step) noexcept {
    try {
      step();
    } catch (...) {
      if (!has_failed_.exchange(true)) {
        failure_ = std::current_exception();
      }
    }
  }

  void finish(Share& share) {
    for (int64_t begin = share.next; begin < share.end && !has_failed_;) {
      const int64_t left = share.end - begin;
      const int64_t end =
          left < least_ + least_ / 2 ? share.end : begin + std::clamp(left / 4, least_, most_);
      if (share.next.compare_exchange_weak(begin, end)) {
        check_interrupt();
        body_(begin, end);
        begin = share.next;
      }
    }
  }

  const int64_t least_;
  const int64_t most_;
  const int64_t used_;
  const RangeBody& body_;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
  std::array<Share, kMostShares> shares_;
};

class Workers {
 public:
  void run(Job& job, int helpers) {
    const auto table = std::ranges::find_if(tables_, [&](Table& each) {
      Job* none = nullptr;
      return each.job.compare_exchange_strong(none, &job);
    });
    if (table == tables_.end()) {
      return job.work(0);
    }
    table->expected = helpers;
    table->seats = helpers;
    idle_.wake(std::min(helpers, 2));
    const bool is_short_of_workers = count_ < helpers;
    hire(helpers);
    job.work(0);
    table->expected -= table->seats.exchange(0);
    constexpr timespec nap{.tv_sec = 0, .tv_nsec = 10'000'000};
    table->caller.until([&] { return table->expected == 0; }, &nap, [&] { job.watch(); });
    table->job = nullptr;
    // A thread allocates as it starts, and not every malloc frees its locks in a forked child.
    // Forks wait for calls, so this one lasts until its new workers are past that.
    while (is_short_of_workers && started_ < count_) {
      sched_yield();
    }
  }

 private:
  /// Where one caller's job is open to workers.
  struct alignas(64) Table {
    std::atomic<Job*> job = nullptr;
    std::atomic<int> seats = 0;
    std::atomic<int> expected = 0;  ///< the seats, and the workers that haven't left
    Waiting caller;

    bool take_seat() {
      int vacant = seats;
      while (vacant > 0 && !seats.compare_exchange_weak(vacant, vacant - 1)) {
      }
      return vacant > 0;
    }
  };

  void hire(int wanted) {
    const auto start = [](void* self) -> void* { static_cast<Workers*>(self)->serve(); };
    for (int have = count_; have < wanted; have = count_) {
      if (count_.compare_exchange_strong(have, have + 1)) {
        pthread_t thread{};
        if (!Cores::of_process().start_thread(start, this, thread)) {
          --count_;
          return;
        }
        pthread_detach(thread);
      }
    }
  }

  [[noreturn]] void serve() {
    pthread_setname_np(pthread_self(), "skerry");
    const StandardFloats floats;
    const int self = ++started_;
    for (;;) {
      auto table = tables_.end();
      idle_.until([&] {
        table = std::ranges::find_if(tables_, &Table::take_seat);
        return table != tables_.end();
      });
      if (table->seats > 0) {
        idle_.wake(2);  // waking takes time, so each passes it on
      }
      table->job.load()->help(self);
      if (--table->expected == 0) {
        table->caller.wake(1);
      }
    }
  }

  std::array<Table, 8> tables_;
  Waiting idle_;
  std::atomic<int> count_ = 0;
  std::atomic<int> started_ = 0;
};

}  // namespace

int thread_count() {
  static const int cores = Cores::of_process().count();
  return std::min(settings::threads(), forked ? 1 : cores);
}

void run_in_parallel(int64_t count, int64_t grain, const RangeBody& body) {
  grain = std::max<int64_t>(grain, 1);
  const int64_t threads = std::min<int64_t>(thread_count(), divide_up(count, grain));
  if (threads <= 1 || is_in_job) {
    for (int64_t begin = 0, end = 0; begin < count; begin = end) {
      end = begin + std::min(longest_range(count, grain), count - begin);
      check_interrupt();
      body(begin, end);
    }
    return;
  }
  check_interrupt();  // the helpers may finish before this thread gets a range
  Job job(count, grain, threads, body);
  immortal<Workers>().run(job, static_cast<int>(threads) - 1);
  job.report();
}

void abandon_worker_threads() { forked = true; }

}  // namespace skr
