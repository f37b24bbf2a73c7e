#pragma once

#include <atomic>
#include <cstdint>

namespace skr {

/// Holds off the process's exit around a call into NVRTC or a BLAS, which crash or hang if an exit
/// takes them apart during a call or before one. An exit waits up to ten seconds. It may nest.
class NoExit {
 public:
  /// One for each library at each place that calls it, with static storage.
  using Site = std::atomic<uint64_t>;

  explicit NoExit(Site& site) noexcept;
  NoExit(const NoExit&) = delete;
  NoExit& operator=(const NoExit&) = delete;
  ~NoExit();

  /// If not, the exit has begun, and the library must be left alone.
  bool holds() const { return holds_; }
  /// Throws SKR_ERROR_DEVICE_LOST unless it holds.
  void require(const char* library) const;

 private:
  Site& calls_;
  bool holds_;
};

}  // namespace skr
