#include "base/parallel.hpp"

#include <algorithm>
#include <atomic>

#include "base/settings.hpp"
#include "base/standard_floats.hpp"

#ifdef __SANITIZE_THREAD__
#include <future>
#include <vector>
#else
#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <array>

#include "base/immortal.hpp"
#endif

namespace skr {
namespace {

std::atomic<bool> forked = false;

#ifdef __SANITIZE_THREAD__

// A TBB that wasn't built for ThreadSanitizer gives false reports.
void spread(int threads, int64_t count, int64_t /*grain*/, const RangeBody& body) {
  const int64_t parts = std::min<int64_t>(threads, count);
  std::vector<std::future<void>> results;
  for (int64_t part = 0; part < parts; ++part) {
    results.push_back(
        std::async(std::launch::async, body, count * part / parts, count * (part + 1) / parts));
  }
  for (auto& result : results) {
    result.get();
  }
}

#else

tbb::task_arena& arena_of(int threads) {
  // One for each value that the setting has had, since another thread may be inside an old one.
  struct Arenas : std::array<std::atomic<tbb::task_arena*>, 1025> {};
  auto& slot = immortal<Arenas>()[static_cast<size_t>(threads)];
  tbb::task_arena* arena = slot.load();
  if (arena == nullptr) {
    auto fresh = std::make_unique<tbb::task_arena>(threads);
    if (slot.compare_exchange_strong(arena, fresh.get())) {
      arena = fresh.release();
    }
  }
  return *arena;
}

void spread(int threads, int64_t count, int64_t grain, const RangeBody& body) {
  using Range = tbb::blocked_range<int64_t>;
  arena_of(std::min(threads, tbb::info::default_concurrency())).execute([&] {
    tbb::parallel_for(Range(0, count, static_cast<size_t>(grain)), [&](const Range& range) {
      const StandardFloats floats;  // the program's own use of TBB may have set other modes
      body(range.begin(), range.end());
    });
  });
}

#endif

}  // namespace

void run_in_parallel(int64_t count, int64_t grain, const RangeBody& body) {
  const int threads = settings::threads();
  if (threads == 1 || forked) {
    body(0, count);
  } else {
    spread(threads, count, grain, body);
  }
}

void abandon_worker_threads() { forked = true; }

}  // namespace skr
