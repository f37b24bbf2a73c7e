// The program's one argument, --load-seconds=N, makes the load last that long.
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <fstream>
#include <future>
#include <random>

#include "hardening/workloads.hpp"
#include "support/checks.hpp"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SKERRY_SANITIZED
// NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizers' name
extern "C" size_t __sanitizer_get_current_allocated_bytes();
#endif

namespace hardening {
namespace {

constexpr int threads = 4;
constexpr int steps_per_round = 60;
constexpr int64_t KiB = 1024;

std::chrono::seconds load_length{0};

int64_t heap_bytes() {
#ifdef SKERRY_SANITIZED
  return static_cast<int64_t>(__sanitizer_get_current_allocated_bytes());
#else
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<int64_t>(heap.uordblks + heap.hblkhd);
#endif
}

int64_t resident_bytes() {
  int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * getpagesize();
}

/// Writes one row of an array that all the threads share, and sums a random length of it.
void update_shared_row(Caller& call, skr_array shared, int64_t row, std::mt19937& random) {
  const auto count = static_cast<int64_t>(2 + random() % 100'000);
  const auto value = static_cast<double>(random() % 100);
  const std::array<skr_slice, 2> slices{
      {{SKR_SLICE_INDEX, row, 0, 0}, {SKR_SLICE_RANGE, 0, count, 1}}};
  const skr_array part = call.array(skr_array_slice, shared, 2, slices.data());
  call(skr_assign, part, call.array(skr_scalar, SKR_F64, &value));
  const skr_array squares = call.array(skr_apply, SKR_OP_SQUARE, 1, &part, SKR_F64);
  call(skr_eval, squares);
  double sum = 0;
  call(skr_array_download, call.array(skr_reduce, SKR_REDUCE_SUM, squares, SKR_F64, nullptr), &sum,
       8);
  require(driver_is_stand_in() || sum == value * value * static_cast<double>(count),
          "a row holds what its thread wrote");
  call.release_all();
}

/// Each round has new threads, so that what a thread leaves behind shows too.
void run_round(skr_array shared, size_t round) {
  const bool on_gpu = test::default_device() != SKR_DEVICE_CPU;
  std::array<std::future<void>, threads> running;
  for (size_t thread = 0; thread < threads; ++thread) {
    running[thread] = std::async(std::launch::async, [=] {
      std::mt19937 random(round * threads + thread);
      Caller call;
      for (int step = 0; step < steps_per_round; ++step) {
        const Workload& workload = workloads()[random() % workloads().size()];
        if (step % 4 == 0 || (workload.needs_gpu && !on_gpu)) {
          update_shared_row(call, shared, static_cast<int64_t>(thread), random);
        } else {
          workload.run(call);
        }
      }
    });
  }
  for (std::future<void>& thread : running) {
    thread.get();
  }
}

/// Compares the low point of the last quarter with the high point of the second.
void expect_flat(const char* what, std::span<const int64_t> bytes, int64_t allowance) {
  const size_t quarter = bytes.size() / 4;
  const auto [early_low, early_high] = std::ranges::minmax(bytes.subspan(quarter, quarter));
  const auto [late_low, late_high] = std::ranges::minmax(bytes.last(quarter));
  std::printf("%s: %ld to %ld KiB in the second quarter, %ld to %ld KiB in the last\n", what,
              early_low / KiB, early_high / KiB, late_low / KiB, late_high / KiB);
  EXPECT_LE(late_low, early_high + allowance) << what;
}

TEST(MixedLoad, OnSeveralThreadsHoldsItsMemoryFlat) {
#ifdef SKERRY_SANITIZED
  constexpr size_t least_rounds = 16;
#else
  const size_t least_rounds = test::default_device() == SKR_DEVICE_CPU ? 80 : 16;
#endif
  run_all_workloads();
  Caller call;
  const std::array<int64_t, 2> shape{threads, 100'002};
  const double zero = 0;
  const skr_array shared =
      call.array(skr_array_full, SKR_F64, 2, shape.data(), &zero, SKR_DEVICE_DEFAULT);
  call(skr_eval, shared);
  const int64_t live = test::stats().live_bytes;

  // The samples' own memory is taken first, since it would count as growth.
  constexpr size_t most_rounds = 100'000;
  std::vector<int64_t> heap(most_rounds);
  std::vector<int64_t> pools(most_rounds);
  std::vector<int64_t> resident(most_rounds);
  const auto end = std::chrono::steady_clock::now() + load_length;
  size_t rounds = 0;
  for (; rounds < least_rounds || (rounds < most_rounds && std::chrono::steady_clock::now() < end);
       ++rounds) {
    run_round(shared, rounds);
    ASSERT_EQ(test::stats().live_bytes, live) << "after round " << rounds;
    heap[rounds] = heap_bytes();
    pools[rounds] = test::stats().reserved_bytes;
    resident[rounds] = resident_bytes();
  }
  call.release_all();

  std::printf("%zu steps\n", rounds * threads * steps_per_round);
  // NVIDIA's driver keeps 288 bytes of each thread that has loaded a module.
  const bool has_driver = test::default_device() != SKR_DEVICE_CPU && !driver_is_stand_in();
  const auto kept_by_driver = static_cast<int64_t>(has_driver ? rounds / 4 * threads * 288 : 0);
  // Each allows for one more stream's arena, which a rare overlap of the threads can call for.
  expect_flat("heap", {heap.data(), rounds}, 512 * KiB + kept_by_driver);
  expect_flat("pools", {pools.data(), rounds}, 32 * KiB * KiB);
#ifndef SKERRY_SANITIZED  // a sanitizer holds on to freed memory
  expect_flat("resident set", {resident.data(), rounds}, 32 * KiB * KiB);
#endif
}

}  // namespace
}  // namespace hardening

int main(int count, char** arguments) {
  testing::InitGoogleTest(&count, arguments);
  for (const std::string_view argument : std::span(arguments + 1, arguments + count)) {
    constexpr std::string_view option = "--load-seconds=";
    const std::string_view digits = argument.substr(std::min(option.size(), argument.size()));
    int seconds = 0;
    if (!argument.starts_with(option) ||
        std::from_chars(digits.begin(), digits.end(), seconds).ec != std::errc()) {
      std::fputs("Usage: hardening_tests [--load-seconds=N] [GoogleTest's options]\n", stderr);
      return 2;
    }
    hardening::load_length = std::chrono::seconds(seconds);
  }
  return RUN_ALL_TESTS();
}
