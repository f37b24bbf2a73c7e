#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>

#include "backends/cuda/driver/cuda_device.hpp"
#include "backends/cuda/jit/compile_queue.hpp"
#include "backends/cuda/jit/compiler.hpp"
#include "backends/cuda/jit/launch.hpp"

namespace skr::cuda {

/// One context's generated kernels, which stay loaded for as long as it lives. Thread-safe: threads
/// that need the same new kernel wait for one compile, and no other launch waits for it.
class Launcher {
 public:
  Launcher(CudaDevice& device, std::function<const Compiler&()> compiler)
      : device_(device), compiler_(std::move(compiler)) {}

  /// Waits for any new kernels, which are compiled side by side.
  void launch(std::span<const Launch> launches, Stream& stream);
  void launch(const Launch& one, Stream& stream) { launch({&one, 1}, stream); }

  /// Runs launches of one tuned kernel, or else their stand-in, as the "tuning" setting says.
  void launch(std::span<const Launch> tuned, const std::function<StandIn()>& stand_in,
              Stream& stream);

  /// Waits for the compiles that have been ordered.
  void finish_tuning();

 private:
  struct Entry {
    std::atomic<CUfunc_st*> function = nullptr;
    /// For the rest.
    std::mutex mutex;
    bool was_looked_up = false;  ///< in the disk cache
    std::shared_ptr<CompileQueue::Job> job;
    /// What its stand-ins have done.
    int runs = 0;
    double seconds = 0;
  };

  Entry& entry_for(const Launch& launch);
  // These four are called with the entry's mutex held.
  void load(Entry& entry, const Launch& launch, const std::string& image);
  /// Loads it if that takes no wait for the compiler. Returns whether it is loaded.
  bool load_if_made(Entry& entry, const Launch& launch);
  void order(Entry& entry, const Launch& launch);
  void load_now(Entry& entry, const Launch& launch);

  /// Empty if the tuned kernel is to run.
  StandIn choose(Entry& entry, const Launch& tuned, const std::function<StandIn()>& make);
  bool has_general_kernel(const Launch& launch);
  void enqueue(Entry& entry, const Launch& launch, Stream& stream);

  CudaDevice& device_;
  const std::function<const Compiler&()> compiler_;
  CompileQueue queue_;
  std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
  std::atomic<int> waits_ = 0;  ///< for a tuned kernel, for lack of the general one
};

}  // namespace skr::cuda
