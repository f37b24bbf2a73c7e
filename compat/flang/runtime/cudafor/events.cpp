// One of CUDA's events can be recorded again and again, so it stands for the latest of Skerry's.
#include <map>
#include <mutex>
#include <tuple>

#include "cuda_error.hpp"
#include "cudafor/cudafor.hpp"
#include "device.hpp"
#include "kernels/kernel.hpp"
#include "kernels/messages.hpp"

using namespace skr::cuf;

namespace {

struct Events {
  std::mutex mutex;
  std::map<int64_t, skr_event> latest;  ///< 0 until it is recorded
  int64_t count = 0;
};

Events& events() {
  static auto* all = new Events;
  return *all;
}

/// The caller holds the lock.
skr_event& entry_of(int64_t event) {
  const auto found = events().latest.find(event);
  if (found == events().latest.end()) {
    throw Failure("there is no such event", CFI_INVALID_DESCRIPTOR, SKR_ERROR_HANDLE);
  }
  return found->second;
}

skr_event latest_of(int64_t event) {
  const std::scoped_lock lock(events().mutex);
  return entry_of(event);
}

void release(skr_event event) {
  if (event != 0) {
    std::ignore = skr_event_release(event);
  }
}

bool is_done(skr_event event) {
  int32_t done = 1;
  if (event != 0) {
    check(skr_event_done(event, &done));
  }
  return done != 0;
}

}  // namespace

int skr_cuf_event_create(int64_t* event) {
  return cuda_call([&] {
    // Events are for timing kernels, and those times shouldn't include compiling them.
    Kernel::load_all();
    const std::scoped_lock lock(events().mutex);
    *event = ++events().count;
    events().latest[*event] = 0;
  });
}

int skr_cuf_event_destroy(int64_t event) {
  return cuda_call([&] {
    const std::scoped_lock lock(events().mutex);
    release(entry_of(event));
    events().latest.erase(event);
  });
}

int skr_cuf_event_record(int64_t event, intptr_t stream) {
  return cuda_call([&] {
    const std::scoped_lock lock(events().mutex);
    skr_event& latest = entry_of(event);
    const skr_event old = latest;
    check(skr_event_record(stream_for(stream), &latest));
    release(old);
  });
}

int skr_cuf_event_query(int64_t event) {
  return cuda_call([&] { return is_done(latest_of(event)) ? Success : NotReady; });
}

int skr_cuf_event_synchronize(int64_t event) {
  return cuda_call([&] {
    const skr_event latest = latest_of(event);
    if (messages_are_due() || (latest != 0 && skr_event_synchronize(latest) != SKR_OK)) {
      wait_for_device();
    }
  });
}

// CUDA gives cudaErrorNotReady here, which programs seldom check, and leaves the time unset.
int skr_cuf_event_elapsed(float* milliseconds, int64_t start, int64_t end) {
  return cuda_call([&] {
    double seconds = 0;
    check(skr_event_elapsed(latest_of(start), latest_of(end), &seconds));
    *milliseconds = static_cast<float>(seconds * 1e3);
  });
}

int skr_cuf_stream_wait_event(intptr_t stream, int64_t event) {
  return cuda_call([&] {
    if (const skr_event latest = latest_of(event); latest != 0) {
      check(skr_stream_wait(stream_for(stream), latest));
    }
  });
}
