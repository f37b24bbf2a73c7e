#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <unordered_map>

#include "skerry/device.h"

/// Frees a block, and only prints a failure.
void free_block(void* block) noexcept;

/// Blocks that other streams than their own use. One is freed only when the work that those streams
/// had at its release has finished, so no stream waits for another. Thread-safe.
class SharedBlocks {
 public:
  static SharedBlocks& instance();

  /// Does nothing for memory that isn't from a pool.
  void share(void* pointer, void* stream);

  /// Whether the block is shared, and so will be freed here.
  bool release(void* block) noexcept { return shared_count_ > 0 && release_if_shared(block); }

  /// Frees the released blocks whose work has finished, or waits for all of it. Whether any were
  /// outstanding.
  bool collect(bool wait) noexcept { return outstanding_count_ > 0 && collect_outstanding(wait); }

 private:
  using Stream = std::pair<skr_device, void*>;
  struct Use {
    skr_event end;
    std::shared_ptr<void> block;  ///< the last use frees it
  };

  bool release_if_shared(void* block) noexcept;
  bool collect_outstanding(bool wait) noexcept;

  std::mutex mutex_;
  std::unordered_map<void*, std::set<Stream>> shared_;
  std::map<Stream, std::deque<Use>> outstanding_;
  std::atomic<size_t> shared_count_ = 0;
  std::atomic<size_t> outstanding_count_ = 0;
};
