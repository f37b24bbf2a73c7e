#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "memory/pool.hpp"

namespace skr {

/// Moves data between ordinary memory and a GPU through pinned buffers. Thread-safe.
///
/// One thread's memcpy is several times slower than the bus. So a large transfer is cut into
/// chunks, which several threads take in turn; each has a lane, with its own stream and two
/// buffers, so that it fills or empties one while the device moves the other.
class Stager {
 public:
  Stager(Device& device, size_t pool_slot);
  ~Stager();

  void upload(std::byte* target, const std::byte* source, size_t bytes, Stream& stream);
  void download(std::byte* target, const std::byte* source, size_t bytes, Stream& stream);
  void trim();

 private:
  struct Lane;
  class Chunks;

  template <class Work>
  void run_lanes(size_t bytes, Stream& stream, const Work& work);
  std::unique_ptr<Lane> take_lane();

  Device& device_;
  Ledger ledger_;  // of its own, since staging isn't the user's memory
  Pool pool_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Lane>> idle_lanes_;
};

}  // namespace skr
