// A Thrust allocator over Skerry's stream-ordered pool. It needs C++17 and the CUDA toolkit.
#ifndef SKERRY_THRUST_HPP
#define SKERRY_THRUST_HPP

#include <cuda_runtime_api.h>
#include <thrust/device_ptr.h>
#include <thrust/device_reference.h>

#include <cstddef>
#include <cstdint>
#include <new>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "skerry/memory.h"

namespace skerry {

/// Allocates device memory on the current GPU, in the order of one stream. Only work on that stream
/// may use the memory, unless you order the other stream yourself. So default-construct it for a
/// thrust::device_vector, whose own operations run on the default stream, and give it the same
/// stream as `.on(stream)` for temporary storage.
///
/// The stream must be alive at each `allocate`. Any instance, on any thread, can free any block.
template <class T>
class ThrustAllocator {
 public:
  using value_type = T;
  using pointer = thrust::device_ptr<T>;
  using const_pointer = thrust::device_ptr<const T>;
  using reference = thrust::device_reference<T>;
  using const_reference = thrust::device_reference<const T>;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;

  template <class U>
  struct rebind {
    using other = ThrustAllocator<U>;
  };

  ThrustAllocator() = default;
  __host__ __device__ explicit ThrustAllocator(cudaStream_t stream) noexcept : stream_(stream) {}
  template <class U>
  __host__ __device__ ThrustAllocator(const ThrustAllocator<U>& other) noexcept
      : stream_(other.stream()) {}

  __host__ __device__ cudaStream_t stream() const noexcept { return stream_; }

  __host__ __device__ constexpr size_type max_size() const noexcept {
    return INT64_MAX / sizeof(T);
  }

  /// Throws std::bad_alloc when memory runs out, and std::runtime_error for any other failure.
  /// Either way `what()` gives the reason.
  pointer allocate(size_type count) const {
    static_assert(alignof(T) <= 256, "Skerry aligns memory to 256 bytes");
    if (count > max_size()) {
      throw OutOfMemory(std::to_string(count) + " elements of " + std::to_string(sizeof(T)) +
                        " bytes overflow a 64-bit size");
    }
    int gpu = 0;
    if (const cudaError_t error = cudaGetDevice(&gpu); error != cudaSuccess) {
      throw std::runtime_error(std::string("no current GPU: ") + cudaGetErrorString(error));
    }
    void* memory = nullptr;
    const skr_status status =
        skr_memory_allocate_native(static_cast<std::int64_t>(count * sizeof(T)), SKR_MEMORY_DEVICE,
                                   SKR_DEVICE_CUDA + gpu, explicit_stream(), &memory);
    if (status == SKR_ERROR_OUT_OF_MEMORY) {
      throw OutOfMemory(skr_last_error());
    }
    if (status != SKR_OK) {
      throw std::runtime_error(skr_last_error());
    }
    return pointer(static_cast<T*>(memory));
  }

  /// Never waits. It can fail only for a block that is already gone, which a destructor can't mend.
  void deallocate(pointer block, size_type /*count*/) const noexcept {
    [[maybe_unused]] const skr_status status = skr_memory_free(block.get());
  }

  template <class U>
  __host__ __device__ bool operator==(const ThrustAllocator<U>& /*other*/) const noexcept {
    return true;
  }
  template <class U>
  __host__ __device__ bool operator!=(const ThrustAllocator<U>& /*other*/) const noexcept {
    return false;
  }

 private:
  class OutOfMemory : public std::bad_alloc {
   public:
    explicit OutOfMemory(const std::string& reason) : reason_(reason) {}
    const char* what() const noexcept override { return reason_.what(); }

   private:
    std::runtime_error reason_;  // A string that can be copied without throwing.
  };

  // To Skerry a null stream is always the legacy one, but nvcc's --default-stream can redefine it.
  cudaStream_t explicit_stream() const noexcept {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    return stream_ == nullptr ? cudaStreamPerThread : stream_;
#else
    return stream_;
#endif
  }

  cudaStream_t stream_ = nullptr;
};

}  // namespace skerry

#endif
