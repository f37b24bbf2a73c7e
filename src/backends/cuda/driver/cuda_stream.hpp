#pragma once

#include "backends/cuda/driver/cuda_device.hpp"

namespace skr::cuda {

class CudaEvent final : public Event {
 public:
  CudaEvent(CudaDevice& gpu, bool timed);
  ~CudaEvent() override;

  CUevent_st* native() const { return native_; }

  bool done() override;
  void synchronize() override;
  double seconds_since(Event& start) override;

 private:
  CudaDevice& gpu_;
  CUevent_st* native_ = nullptr;
};

class CudaStream final : public Stream {
 public:
  CudaStream(CudaDevice& gpu, Origin origin, void* native)
      : Stream(gpu, origin, native), gpu_(gpu) {}

  std::shared_ptr<Event> record(bool timed) override;
  void synchronize() override;

 private:
  void enqueue_wait(Event& event) override;
  bool idle() override;
  void destroy() noexcept override;

  CudaDevice& gpu_;
};

}  // namespace skr::cuda
