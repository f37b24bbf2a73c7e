#include "internal/simulated_device.hpp"

#include <algorithm>

#include "device/host_pages.hpp"

namespace skr {

class SimulatedDevice::SimulatedEvent final : public Event {
 public:
  SimulatedEvent(SimulatedDevice& gpu, Clock at) : Event(gpu), clock(std::move(at)), gpu_(gpu) {}

  bool done() override {
    const auto lock = gpu_.enter_driver();
    return gpu_.poll(clock);
  }
  void synchronize() override {
    const auto lock = gpu_.enter_driver();
    merge(gpu_.finished_, clock);
  }
  double seconds_since(Event& /*start*/) override { return 0; }

  const Clock clock;

 private:
  SimulatedDevice& gpu_;
};

class SimulatedDevice::SimulatedStream final : public Stream {
 public:
  SimulatedStream(SimulatedDevice& gpu, Origin origin, void* native, size_t number)
      : Stream(gpu, origin, native), queue(number), gpu_(gpu), origin_(origin) {}

  std::shared_ptr<Event> record(bool /*timed*/) override {
    const auto lock = gpu_.enter_driver();
    return std::make_shared<SimulatedEvent>(gpu_, clock());
  }
  void synchronize() override { record(false)->synchronize(); }

  /// What the native handle leads to. Under the device's lock.
  Clock& clock() {
    const auto handle = gpu_.handles_.find(native());
    if (origin_ == Origin::PerThread ? owner_ != std::this_thread::get_id()
                                     : handle == gpu_.handles_.end() || handle->second != queue) {
      gpu_.violations_.emplace_back("a handle was used that no longer means its stream");
    }
    return gpu_.queues_[queue];
  }

  const size_t queue;

 private:
  void enqueue_wait(Event& event) override {
    const auto lock = gpu_.enter_driver();
    if (!gpu_.drops_waits_) {
      merge(clock(), static_cast<SimulatedEvent&>(event).clock);
    }
  }
  bool idle() override {
    const auto lock = gpu_.enter_driver();
    return gpu_.poll(clock());
  }
  void destroy() noexcept override { gpu_.destroy_foreign_stream(native()); }

  SimulatedDevice& gpu_;
  const Origin origin_;
  const std::thread::id owner_ = std::this_thread::get_id();
};

SimulatedDevice::SimulatedDevice(size_t capacity, uint64_t seed)
    : Device(SKR_DEVICE_CUDA),
      capacity_(capacity),
      random_(seed),
      queues_(1),
      handles_{{nullptr, 0}} {
  open_default_stream();
}

std::unique_lock<std::mutex> SimulatedDevice::enter_driver() {
  // Real driver calls are slow, so other threads get far meanwhile.
  std::this_thread::yield();
  std::unique_lock lock(mutex_);
  ++driver_calls_;
  return lock;
}

void SimulatedDevice::merge(Clock& into, const Clock& other) {
  for (const auto& [queue, tick] : other) {
    into[queue] = std::max(into[queue], tick);
  }
}

bool SimulatedDevice::poll(const Clock& clock) {
  if (random_() % 8 == 0) {
    merge(finished_, clock);
  }
  return std::ranges::all_of(clock,
                             [&](const auto& at) { return finished_[at.first] >= at.second; });
}

void SimulatedDevice::claim(uintptr_t begin, uintptr_t end, const Clock& after, const char* doing) {
  auto use = uses_.upper_bound(begin);
  if (use != uses_.begin() && std::prev(use)->second.end > begin) {
    --use;
  }
  while (use != uses_.end() && use->first < end) {
    const auto [first, old] = *use;
    const auto seen = after.find(old.queue);
    if (finished_[old.queue] < old.tick && (seen == after.end() || seen->second < old.tick)) {
      violations_.push_back(std::string(doing) + " while queue " + std::to_string(old.queue) +
                            " may still be using the memory");
    }
    use = uses_.erase(use);
    if (first < begin) {
      uses_[first] = {begin, old.queue, old.tick};
    }
    if (old.end > end) {
      uses_[end] = old;
    }
  }
}

void SimulatedDevice::touch(const std::byte* base, size_t bytes, Stream* stream) {
  const std::scoped_lock lock(mutex_);
  const uintptr_t begin = address_of(base);
  if (stream == nullptr) {
    claim(begin, begin + bytes, {}, "the host used a block");
    return;
  }
  auto& simulated = static_cast<SimulatedStream&>(*stream);
  Clock& clock = simulated.clock();
  claim(begin, begin + bytes, clock, "a stream used a block");
  uses_[begin] = {begin + bytes, simulated.queue, ++clock[simulated.queue]};
}

std::byte* SimulatedDevice::map_region(MemoryKind /*kind*/, size_t bytes) {
  const auto lock = enter_driver();
  if (mapped_ + bytes > capacity_) {
    return nullptr;
  }
  mapped_ += bytes;
  std::byte* base = map_host_pages(bytes);  // never touched, so it costs only addresses
  on_map(base);
  return base;
}

void SimulatedDevice::unmap_region(MemoryKind /*kind*/, std::byte* base, size_t bytes) noexcept {
  const auto lock = enter_driver();
  claim(address_of(base), address_of(base) + bytes, {}, "a region was unmapped");
  mapped_ -= bytes;
  unmap_host_pages(base, bytes);
}

void SimulatedDevice::enqueue_copy(void* target, const void* source, size_t bytes, Stream& stream) {
  touch(static_cast<const std::byte*>(source), bytes, &stream);
  touch(static_cast<const std::byte*>(target), bytes, &stream);
}

std::shared_ptr<Event> SimulatedDevice::record_everything() {
  const auto lock = enter_driver();
  Clock everything;
  for (size_t queue = 0; queue < queues_.size(); ++queue) {
    if (const uint64_t tick = queues_[queue][queue]; tick > finished_[queue]) {
      everything[queue] = tick;
    }
  }
  return std::make_shared<SimulatedEvent>(*this, everything);
}

std::shared_ptr<Stream> SimulatedDevice::make_stream(Stream::Origin origin, void* native) {
  const std::scoped_lock lock(mutex_);
  if (origin == Stream::Origin::PerThread) {
    queues_.emplace_back();
    return std::make_shared<SimulatedStream>(*this, origin, native, queues_.size() - 1);
  }
  return std::make_shared<SimulatedStream>(*this, origin, native, handles_.at(native));
}

void* SimulatedDevice::create_native_stream(bool /*blocking*/) {
  const auto lock = enter_driver();
  uintptr_t handle = 16;
  while (handles_.contains(reinterpret_cast<void*>(handle))) {
    ++handle;
  }
  handles_[reinterpret_cast<void*>(handle)] = queues_.size();
  queues_.emplace_back();
  return reinterpret_cast<void*>(handle);
}

void SimulatedDevice::destroy_foreign_stream(void* native) {
  const auto lock = enter_driver();
  handles_.erase(native);
}

uint64_t SimulatedDevice::identify(void* native) {
  const auto lock = enter_driver();
  return handles_.at(native);
}

std::vector<std::string> SimulatedDevice::violations() {
  const std::scoped_lock lock(mutex_);
  return violations_;
}

size_t SimulatedDevice::mapped_bytes() {
  const std::scoped_lock lock(mutex_);
  return mapped_;
}

int64_t SimulatedDevice::driver_calls() {
  const std::scoped_lock lock(mutex_);
  return driver_calls_;
}

}  // namespace skr
