// A program's kernels, ready to run on the current device.
#pragma once

#include <array>
#include <atomic>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

#include "kernel_abi.hpp"
#include "skerry/module.h"

namespace skr::cuf {

/// These are the same on every supported GPU, and the CPU keeps to them too.
constexpr int most_threads = 1024;
constexpr Word largest_block[3] = {1024, 1024, 64};
constexpr Word largest_grid[3] = {2147483647, 65535, 65535};
constexpr int most_shared_bytes_on_cpu = 227 << 10;

using Extents = std::array<Word, 3>;

inline Word volume_of(const Extents& extents) { return extents[0] * extents[1] * extents[2]; }

struct Geometry {
  Extents grid;
  Extents block;
  Word shared_bytes = 0;
};

/// A kernel's arguments, and then its variables.
class Parameters {
 public:
  /// With `for_gpu`, host_data() says whether a variable's data is out of a GPU's reach.
  Parameters(const KernelCode& code, const void* arguments, bool for_gpu);

  Services& services() const { return *reinterpret_cast<Services*>(bytes_); }
  const void* data() const { return bytes_; }
  void set_address(ptrdiff_t offset, const void* address) {
    std::memcpy(bytes_ + offset, static_cast<const void*>(&address), sizeof address);
  }
  /// The name of the first such variable, or null.
  const char* host_data() const { return host_data_; }

 private:
  std::vector<Word> large_;
  alignas(16) std::byte small_[512];
  std::byte* bytes_;
  const char* host_data_ = nullptr;
};

/// Thread-safe, and never destroyed.
class Kernel {
 public:
  /// Called as the program loads, so it starts no device.
  static void add(KernelCode& code);
  /// Has the driver finish compiling every kernel now, and not at its first launch.
  static void load_all();
  static Kernel& of(KernelCode& code);

  const KernelCode& code() const { return code_; }

  /// Of the current device.
  skr_kernel_info describe(int threads, int shared_bytes);
  /// How many such blocks the current device can run at once.
  Word resident_blocks(int threads, int shared_bytes);

  void launch_on_gpu(const Geometry& geometry, const Parameters& parameters, intptr_t stream);

  /// What one unit of its work took the last time that the CPU ran it.
  std::atomic<float> seconds_each = 1;

 private:
  struct Loaded {
    skr_device device;
    skr_kernel handle;
    Word processors;
  };

  explicit Kernel(const KernelCode& code) : code_(code) {}
  const Loaded& loaded();

  const KernelCode& code_;
  std::mutex mutex_;
  std::map<skr_device, Loaded> loaded_;
  std::atomic<const Loaded*> latest_ = nullptr;
};

/// By the address of its subroutine; null if there is none.
KernelCode* find_kernel(const void* procedure);

/// Throws if the program was linked without its kernels.
KernelCode& require_code(KernelCode* code);

/// Whether a GPU can use the memory at that address.
bool is_reachable(const void* address);

skr_device_info describe_device(skr_device device);

}  // namespace skr::cuf
