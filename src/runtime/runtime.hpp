#pragma once

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "schedule/placement.hpp"

namespace skr {

class GpuBackend;

namespace cuda {
class Compiler;
class CudaBackend;
class Driver;
}  // namespace cuda

/// The one owner of the devices and back ends. It starts CUDA on first use and is never destroyed,
/// so exit is clean whatever is still alive or in flight. Thread-safe.
class Runtime final : public Backends {
 public:
  Runtime();
  ~Runtime() override;

  Backend& host() override { return *host_; }
  /// Also takes SKR_DEVICE_DEFAULT.
  Backend& find(skr_device device) override;
  Backend* automatic_gpu() override;

  int gpu_count();
  /// find() for users' own kernels, which need a GPU.
  GpuBackend& find_gpu(skr_device device);
  /// The back end that was started with `device`. Throws if that has been lost.
  Backend& backend_of(Device& device);
  /// Those started and not lost, the host's first.
  std::vector<Backend*> usable_backends();
  /// Looks for resets, so that the next find() starts afresh.
  void refresh();
  void synchronize();
  void finish_tuning();

  /// These open the library on first use. If that fails they throw the reason, and next time try
  /// again.
  const cuda::Driver& driver();
  const cuda::Compiler& compiler(int architecture);
  /// Starts the GPU if arrays can be computed on it, and otherwise throws the reason.
  Backend& require_usable_gpu(int ordinal);
  /// The first that is usable. With none, it throws the reason for the last.
  Backend& require_automatic_gpu();

  /// Changes whenever a stream handle or the default device may have come to mean something else.
  static uint64_t routing_epoch() { return routing_epoch_.load(std::memory_order_acquire); }
  static void routing_changed() { ++routing_epoch_; }

 private:
  struct Gpu;
  static constexpr size_t max_gpus = 64;

  template <class Library, class Open>
  const Library& open(std::unique_ptr<Library>& library, const Open& make);
  Backend& start_gpu(int ordinal);
  static void before_fork();
  static void after_fork();
  static void after_fork_in_child();

  static inline std::atomic<uint64_t> routing_epoch_ = 1;

  std::unique_ptr<Device> host_device_;
  std::unique_ptr<Backend> host_;

  std::mutex opening_;
  std::unique_ptr<cuda::Driver> driver_;
  std::map<int, std::unique_ptr<cuda::Compiler>> compilers_;  // by architecture
  std::atomic<bool> forked_from_cuda_ = false;
  std::atomic<bool> automatic_gpu_failed_ = false;
  std::atomic<skr_device> automatic_gpu_ = SKR_DEVICE_DEFAULT;  // until one is chosen

  std::mutex starting_;
  std::vector<std::unique_ptr<Gpu>> all_gpus_;  // lost ones too, since objects still refer to them
  std::array<std::atomic<cuda::CudaBackend*>, max_gpus> gpus_{};
};

Runtime& runtime();

}  // namespace skr
