#pragma once

#include <list>
#include <mutex>

#include "backends/cuda/driver/cuda_device.hpp"
#include "backends/cuda/jit/compiler.hpp"
#include "memory/device_memory.hpp"
#include "plan/fft_plan.hpp"

namespace skr::cuda {

/// One context's use of cuFFT, which is opened on first use. Thread-safe.
class Cufft {
 public:
  /// The transforms along the first axis of a dense [length, count] if `across`, which must be
  /// complex, and otherwise along the last of a dense [count, length]. They aren't scaled.
  struct Batch {
    Fourier::Kind kind;
    DType real;
    int64_t length;
    int64_t count;
    bool across;

    friend bool operator==(const Batch&, const Batch&) = default;
  };

  /// The most plans that are kept, and their lengths in all, since a plan may hold tables as long.
  /// The latest is kept whatever its length.
  static constexpr size_t most_plans = 32;
  static constexpr int64_t most_planned = int64_t{1} << 26;

  Cufft(CudaDevice& device, DeviceMemory& memory, std::function<const Compiler&()> compiler)
      : device_(device), memory_(memory), compiler_(std::move(compiler)) {}

  /// False too once the process is exiting.
  bool is_installed();
  /// Only if is_installed(). Both addresses are aligned as complex numbers, and may be the same if
  /// the kind is complex. A real inverse destroys its input, whose ends must be real.
  void transform(const Batch& batch, std::byte* input, std::byte* output, Stream& stream);

 private:
  struct Plan {
    Batch batch;
    int handle;
    size_t work_bytes;
  };

  // These three are called with the mutex held.
  const Plan& plan_for(const Batch& batch);
  Result make(Plan& plan);
  /// Drops the plans that were used longest ago, until one more of this length is within bounds.
  void make_room(int64_t length);

  CudaDevice& device_;
  DeviceMemory& memory_;
  const std::function<const Compiler&()> compiler_;
  std::mutex mutex_;
  bool was_sought_ = false;
  CufftApi api_;
  std::list<Plan> plans_;  ///< the latest first; they go with the context
};

}  // namespace skr::cuda
