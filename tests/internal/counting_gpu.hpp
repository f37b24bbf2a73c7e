// A GPU that is ordinary memory and the CPU's loops behind a GPU's id, and counts its work.
#pragma once

#include <cstring>

#include "device/host_pages.hpp"
#include "runtime/runtime.hpp"

namespace skr {

struct Traffic {
  std::atomic<int64_t> steps = 0;  ///< passes and copies
  std::atomic<int64_t> bytes = 0;  ///< copied
};

class CountingDevice final : public Device {
 public:
  CountingDevice() : Device(SKR_DEVICE_CUDA) { open_default_stream(); }

  Traffic traffic;

  std::byte* map_region(MemoryKind /*kind*/, size_t bytes) override {
    return map_host_pages(bytes);
  }
  void unmap_region(MemoryKind /*kind*/, std::byte* base, size_t bytes) noexcept override {
    unmap_host_pages(base, bytes);
  }
  MemoryKind classify(const void* /*pointer*/) override { return MemoryKind::Device; }
  void enqueue_copy(void* target, const void* source, size_t bytes, Stream& /*stream*/) override {
    ++traffic.steps;
    traffic.bytes += static_cast<int64_t>(bytes);
    std::memcpy(target, source, bytes);
  }
  std::shared_ptr<Event> record_everything() override { return std::make_shared<PastEvent>(*this); }
  void synchronize() override {}

 private:
  struct PastEvent final : Event {
    using Event::Event;
    bool done() override { return true; }
    void synchronize() override {}
    double seconds_since(Event& /*start*/) override { return 0; }
  };
  struct IdleStream final : Stream {
    using Stream::Stream;
    std::shared_ptr<Event> record(bool /*timed*/) override { return device().record_everything(); }
    void synchronize() override {}
    void enqueue_wait(Event& /*event*/) override {}
    bool idle() override { return true; }
  };

  std::shared_ptr<Stream> make_stream(Stream::Origin origin, void* native) override {
    return std::make_shared<IdleStream>(*this, origin, native);
  }
  skr_device_info describe() override { return {}; }
  void* create_native_stream(bool /*blocking*/) override {
    return reinterpret_cast<void*>(next_token_++);
  }
  uint64_t identify(void* native) override { return address_of(native); }

  std::atomic<uintptr_t> next_token_ = 16;
};

class CountingBackend final : public Backend {
 public:
  CountingBackend(Device& device, Traffic& traffic)
      : Backend(device, &runtime().host()), traffic_(traffic) {}

  void run(const MapPlan& plan, Stream& stream) override { pass_on(plan, stream); }
  void run(const StencilPlan& plan, Stream& stream) override { pass_on(plan, stream); }
  void run(const RowsPlan& plan, Stream& stream) override { pass_on(plan, stream); }
  void run(const ScatterPlan& plan, Stream& stream) override { pass_on(plan, stream); }
  void run(const ReducePlan& plan, Stream& stream) override { pass_on(plan, stream); }
  void run(const ScanPlan& plan, Stream& stream) override { pass_on(plan, stream); }
  void run(const SortPlan& plan, Stream& stream) override { pass_on(plan, stream); }
  void run(const RankPlan& plan, Stream& stream) override { pass_on(plan, stream); }
  void run(const SearchPlan& plan, Stream& stream) override { pass_on(plan, stream); }
  void run(const OrderPlan& plan, Stream& stream) override { pass_on(plan, stream); }
  void run(const TallyPlan& plan, Stream& stream) override { pass_on(plan, stream); }
  void run(const LabelPlan& plan, Stream& stream) override { pass_on(plan, stream); }
  void run(const DistancePlan& plan, Stream& stream) override { pass_on(plan, stream); }
  void run(const MeasurePlan& plan, Stream& stream) override { pass_on(plan, stream); }
  void run(const PackPlan& plan, Stream& stream) override { pass_on(plan, stream); }
  void run(const MatmulPlan& plan, Stream& stream) override { pass_on(plan, stream); }
  void run(const WindowPlan& plan, Stream& stream) override { pass_on(plan, stream); }
  void run(const FftPlan& /*plan*/, Stream& /*stream*/) override { fail_for_lack_of_code(); }
  double strain(const StencilPlan& plan) const override { return host().strain(plan); }
  int64_t capacity() const override { return host().capacity(); }
  bool has_blas() override { return false; }
  bool fft_is_faster(const CorrelationPlan& /*plan*/) const override { return false; }
  bool can_run(const Fourier& /*transform*/) override { return false; }
  using Backend::takes_formulas;
  bool takes_formulas(const Fourier& /*transform*/) const override { return false; }

 private:
  template <class Plan>
  void pass_on(const Plan& plan, Stream& stream) {
    ++traffic_.steps;
    host().run(plan, stream);
  }

  Traffic& traffic_;
};

struct Machine final : Backends {
  Backend& host() override { return runtime().host(); }
  Backend& find(skr_device id) override { return id == SKR_DEVICE_CPU ? host() : gpu; }
  Backend* automatic_gpu() override { return &gpu; }

  CountingDevice device;
  CountingBackend gpu{device, device.traffic};
};

}  // namespace skr
