#include "device/stream.hpp"

#include <limits>

#include "base/error.hpp"
#include "base/fork.hpp"
#include "device/device.hpp"

namespace skr {
namespace {

std::atomic<uint64_t> next_serial = 1;

}  // namespace

Stream::Stream(Device& device, Origin origin, void* native)
    : device_(device),
      origin_(origin),
      native_(native),
      serial_(next_serial++),
      synchronous_(device.is_host()) {}

void Stream::require_usable() const {
  device_.require_usable();
  if (origin_ == Origin::PerThread && (thread_ != std::this_thread::get_id() || retired())) {
    fail(SKR_ERROR_ARGUMENT, "stream {} is another thread's per-thread default stream", id());
  }
}

bool Stream::reachable() const {
  switch (origin_) {
    case Origin::Default: return true;
    case Origin::Owned: return !retired();
    case Origin::PerThread: return thread_ == std::this_thread::get_id() && !retired();
    case Origin::Foreign: break;
  }
  return leases_ > 0;
}

Stream::Cover Stream::cover(Mark mark) {
  const std::scoped_lock lock(mutex_);
  if (latest_.mark < mark) {
    // The epoch closes first, so that whatever was marked with it is enqueued before the event.
    const Mark closed = epoch_++;
    latest_.event = reachable() ? record(false) : device_.record_everything();
    latest_.mark = closed;
  }
  return latest_;
}

void Stream::note_finished(Mark mark) {
  Mark known = finished_.load();
  while (known < mark && !finished_.compare_exchange_weak(known, mark)) {
  }
}

void Stream::wait_for(Stream& other, Mark mark) {
  if (&other == this || other.known_finished(mark)) {
    return;
  }
  Waited& waited = waited_[other.serial_ % waited_.size()];
  {
    const std::scoped_lock lock(mutex_);
    if (waited.serial == other.serial_ && waited.mark >= mark) {
      return;
    }
  }
  const Cover covering = other.cover(mark);
  wait_for(*covering.event);
  const std::scoped_lock lock(mutex_);
  waited = {other.serial_, covering.mark};
}

void Stream::wait_for(Event& event) {
  if (synchronous_) {
    event.synchronize();
  } else if (!event.device().is_host()) {
    event.device().require_usable();
    enqueue_wait(event);
  }
}

bool Stream::finished(Mark mark) {
  if (known_finished(mark)) {
    return true;
  }
  {
    // A new event is rarely done by the time it is asked, even on an idle stream.
    const std::scoped_lock lock(mutex_);
    if (latest_.mark < mark && reachable()) {
      const Mark closed = epoch_++;
      if (idle()) {
        note_finished(closed);
        return true;
      }
    }
  }
  const Cover covering = cover(mark);
  const bool done = covering.event->done();
  if (done) {
    note_finished(covering.mark);
  }
  return done;
}

void Stream::finish(Mark mark) {
  if (!known_finished(mark)) {
    const Cover covering = cover(mark);
    covering.event->synchronize();
    note_finished(covering.mark);
  }
}

bool Stream::begin_lease() {
  const std::scoped_lock lock(mutex_);
  if (origin_ != Origin::Foreign && retired()) {
    return false;
  }
  ++leases_;
  retired_ = false;
  return true;
}

void Stream::end_lease() noexcept {
  const NoFork no_fork;  // a thread that is ending comes here from outside any call
  const std::scoped_lock lock(mutex_);
  if (--leases_ > 0 || origin_ == Origin::Default) {
    return;
  }
  retired_ = true;
  if (origin_ != Origin::PerThread && !synchronous_) {
    try {
      const Mark closed = epoch_++;
      latest_.event = record(false);
      // A foreign stream may get more work, which the device-wide event then has to cover.
      latest_.mark = origin_ == Origin::Owned ? std::numeric_limits<Mark>::max() : closed;
    } catch (const std::exception&) {
      latest_ = {};  // cover() falls back to a device-wide event
    }
  }
  if (origin_ == Origin::Owned) {
    destroy();
  }
}

StreamLease::StreamLease(const std::shared_ptr<Stream>& stream) {
  if (stream->begin_lease()) {
    stream_ = {stream.get(), [stream](Stream*) { stream->end_lease(); }};
  }
}

}  // namespace skr
