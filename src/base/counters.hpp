#pragma once

#include <atomic>
#include <cstdint>

/// The work counts that skr_stats_get reports.
namespace skr::counters {

inline std::atomic<int64_t> kernels = 0;
inline std::atomic<int64_t> compiles = 0;

}  // namespace skr::counters
