#pragma once

#include <cstdint>
#include <functional>

namespace skr {

using RangeBody = std::function<void(int64_t begin, int64_t end)>;

/// The most threads that one job gets: the "threads" setting, as far as there are cores.
int thread_count();

void run_in_parallel(int64_t count, int64_t grain, const RangeBody& body);

/// Calls `body(begin, end)` on disjoint ranges that cover [0, count), on up to thread_count()
/// threads, or as many as can start. Ranges aren't split much below `grain`. An exception from
/// `body` reaches the caller, as does an interrupt between ranges. All of Skerry's parallelism goes
/// through here.
template <class Body>
void parallel_for(int64_t count, int64_t grain, const Body& body) {
  if (count > grain) {
    run_in_parallel(count, grain, std::cref(body));
  } else if (count > 0) {
    body(int64_t{0}, count);
  }
}

/// Makes this process, the child of a fork, stop using the parent's worker threads.
void abandon_worker_threads();

}  // namespace skr
