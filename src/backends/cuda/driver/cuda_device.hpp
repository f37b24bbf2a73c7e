#pragma once

#include <mutex>
#include <new>
#include <unordered_map>

#include "backends/cuda/driver/driver.hpp"
#include "device/device.hpp"

namespace skr::cuda {

/// One GPU, on its primary context.
class CudaDevice final : public Device {
 public:
  CudaDevice(const Driver& driver, int ordinal);

  /// Makes the context current, and puts the caller's back afterwards. All driver calls go through
  /// one: it is where a reset is noticed.
  class Scope {
   public:
    explicit Scope(CudaDevice& device);
    /// Goes on even if the context can't be entered, for a release that has no other chance.
    Scope(CudaDevice& device, std::nothrow_t tag) noexcept;
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

    const Driver* operator->() const { return &device_.driver_; }
    void check(Result result, const char* doing) const {
      if (result != constants::success) [[unlikely]] {
        device_.report(result, doing);
      }
    }

   private:
    CudaDevice& device_;
    bool pushed_ = false;
  };

  /// Calls `release(scope)` unless the context has gone and taken the object with it.
  template <class Release>
  void release_if_alive(const Release& release) noexcept {
    try {
      if (!lost() && !was_reset()) {
        release(Scope(*this, std::nothrow));
      }
    } catch (const std::exception&) {
      return;
    }
  }

  const GpuProperties& properties() const { return properties_; }
  /// Whether the context has been destroyed, so that a new one can be made. Marks the device lost.
  bool was_reset();

  std::byte* map_region(MemoryKind kind, size_t bytes) override;
  void unmap_region(MemoryKind kind, std::byte* base, size_t bytes) noexcept override;
  MemoryKind classify(const void* pointer) override;
  void enqueue_copy(void* target, const void* source, size_t bytes, Stream& stream) override;
  std::shared_ptr<Event> record_everything() override;
  void synchronize() override;
  skr_device_info describe() override;
  /// `which` is a CUdevice_attribute.
  int attribute(int which);

 private:
  std::shared_ptr<Stream> make_stream(Stream::Origin origin, void* native) override;
  void* create_native_stream(bool blocking) override;
  uint64_t identify(void* native) override;

  std::byte* allocate(MemoryKind kind, size_t bytes);
  void free(MemoryKind kind, std::byte* base) noexcept;
  [[noreturn]] void report(Result result, const char* doing);

  const Driver& driver_;
  const GpuProperties properties_;
  CUctx_st* context_ = nullptr;
  unsigned long long context_id_ = 0;

  std::mutex mutex_;
  /// The driver's own address for each region that had to be moved up to be aligned.
  std::unordered_map<std::byte*, std::byte*> unaligned_;
};

inline CUstream_st* native_of(const Stream& stream) {
  return static_cast<CUstream_st*>(stream.native());
}

}  // namespace skr::cuda
