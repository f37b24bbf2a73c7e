#include "backends/cuda/driver/cuda_stream.hpp"

#include <sched.h>

#include <chrono>

#include "base/interrupt.hpp"

namespace skr::cuda {
namespace {

using Scope = CudaDevice::Scope;

bool is_ready(const Scope& cuda, Result answer) {
  if (answer == constants::not_ready) {
    return false;
  }
  cuda.check(answer, "say whether work has finished");
  return true;
}

/// The driver's waits can't be interrupted, so this comes first, and spins as they do. It gives up
/// after a moment: most waits are over by then, and a longer one can afford to yield the core.
template <class IsDone>
bool is_done_soon(const IsDone& is_done) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::milliseconds(2);
  while (!is_done()) {
    check_interrupt();
    if (Clock::now() > deadline) {
      return false;
    }
  }
  return true;
}

}  // namespace

CudaEvent::CudaEvent(CudaDevice& gpu, bool timed) : Event(gpu), gpu_(gpu) {
  const Scope cuda(gpu_);
  cuda.check(cuda->event_create(&native_, timed ? 0 : constants::event_untimed), "make an event");
}

CudaEvent::~CudaEvent() {
  gpu_.release_if_alive([&](const Scope& cuda) { cuda->event_destroy(native_); });
}

bool CudaEvent::done() {
  const Scope cuda(gpu_);
  return is_ready(cuda, cuda->event_query(native_));
}

void CudaEvent::synchronize() {
  while (is_interruptible() && !is_done_soon([&] { return done(); })) {
    sched_yield();
  }
  const Scope cuda(gpu_);
  cuda.check(cuda->event_synchronize(native_), "wait for an event");
}

double CudaEvent::seconds_since(Event& start) {
  const Scope cuda(gpu_);
  float milliseconds = 0;
  cuda.check(cuda->event_elapsed(&milliseconds, static_cast<CudaEvent&>(start).native_, native_),
             "time two events");
  return milliseconds / 1e3;
}

std::shared_ptr<Event> CudaStream::record(bool timed) {
  const Scope cuda(gpu_);
  auto event = std::make_shared<CudaEvent>(gpu_, timed);
  cuda.check(cuda->event_record(event->native(), native_of(*this)), "record an event");
  return event;
}

void CudaStream::synchronize() {
  // Other threads may keep the stream from ever being idle, so a long wait is for an event.
  if (is_interruptible() && !is_done_soon([&] { return idle(); })) {
    return record(false)->synchronize();
  }
  const Scope cuda(gpu_);
  cuda.check(cuda->stream_synchronize(native_of(*this)), "finish a stream's work");
}

void CudaStream::enqueue_wait(Event& event) {
  const Scope cuda(gpu_);
  cuda.check(cuda->stream_wait(native_of(*this), static_cast<CudaEvent&>(event).native(), 0),
             "make a stream wait");
}

bool CudaStream::idle() {
  const Scope cuda(gpu_);
  return is_ready(cuda, cuda->stream_query(native_of(*this)));
}

void CudaStream::destroy() noexcept {
  gpu_.release_if_alive([&](const Scope& cuda) { cuda->stream_destroy(native_of(*this)); });
}

}  // namespace skr::cuda
