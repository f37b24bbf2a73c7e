#include "device.hpp"

#include <atomic>
#include <map>
#include <mutex>
#include <tuple>

#include "failure.hpp"
#include "kernels/messages.hpp"

namespace skr::cuf {
namespace {

thread_local skr_device chosen_device = SKR_DEVICE_DEFAULT;

enum Work : uint8_t { OnLegacyStream = 1, OnOtherStreams = 2 };
std::atomic<unsigned> noted_work = 0;

struct Streams {
  struct Entry {
    skr_stream handle;
    bool is_own;
  };
  std::mutex mutex;
  /// The legacy stream of each device has the key (0, device), and the others (native, 0).
  std::map<std::pair<intptr_t, skr_device>, Entry> by_native;
};

/// Never destroyed, since a program may use its streams while it exits.
Streams& streams() {
  static auto* all = new Streams;
  return *all;
}

/// A kernel that stopped has faulted on purpose, so its message comes before the fault.
void after_waiting(skr_status status) {
  const std::string fault = status != SKR_OK ? skr_last_error() : "";
  deliver_messages();
  if (status != SKR_OK) {
    throw Failure(fault, CFI_INVALID_DESCRIPTOR, status);
  }
}

}  // namespace

skr_device current_device() {
  if (chosen_device != SKR_DEVICE_DEFAULT) {
    return chosen_device;
  }
  static const skr_device first = [] {
    skr_device device = SKR_DEVICE_CPU;
    check(skr_device_find("default", &device));
    return device;
  }();
  return first;
}

bool has_chosen_device() { return chosen_device != SKR_DEVICE_DEFAULT; }

void set_current_device(skr_device device) { chosen_device = device; }

skr_stream stream_for(intptr_t native) {
  const skr_device device = current_device();
  const std::pair key(native, native == 0 ? device : 0);
  const std::scoped_lock lock(streams().mutex);
  const auto found = streams().by_native.find(key);
  if (found != streams().by_native.end() && (native == 0 || found->second.is_own)) {
    return found->second.handle;
  }
  // Another library's stream may have been destroyed since, and its address used again.
  skr_stream handle = 0;
  check(skr_stream_wrap(device, reinterpret_cast<void*>(native), &handle));
  if (found != streams().by_native.end()) {
    std::ignore = skr_stream_release(found->second.handle);
  }
  streams().by_native[key] = {handle, false};
  return handle;
}

intptr_t create_stream(bool blocking) {
  skr_stream handle = 0;
  check((blocking ? skr_stream_create_blocking : skr_stream_create)(current_device(), &handle));
  skr_stream_info info{};
  info.size = sizeof info;
  check(skr_stream_describe(handle, &info));
  const auto native = reinterpret_cast<intptr_t>(info.native);
  const std::scoped_lock lock(streams().mutex);
  streams().by_native[{native, 0}] = {handle, true};
  return native;
}

bool destroy_stream(intptr_t native) {
  const std::scoped_lock lock(streams().mutex);
  const auto found = streams().by_native.find({native, 0});
  if (found == streams().by_native.end() || !found->second.is_own) {
    return false;
  }
  check(skr_stream_release(streams().by_native.extract(found).mapped().handle));
  return true;
}

void note_work(intptr_t native) {
  const unsigned work = native == 0 ? OnLegacyStream : OnOtherStreams;
  if ((noted_work.load() & work) == 0) {
    noted_work |= work;
  }
}

void wait_for_device() {
  noted_work = 0;
  after_waiting(skr_synchronize());
}

void wait_for_stream(intptr_t native) {
  const skr_status status =
      messages_are_due() ? skr_synchronize() : skr_stream_synchronize(stream_for(native));
  if (status != SKR_OK || messages_are_due()) {
    after_waiting(status);
  }
}

void wait_for_noted_work() {
  if (noted_work != 0) {
    wait_for_device();
  }
}

void wait_before_freeing() {
  if ((noted_work & OnOtherStreams) != 0) {
    wait_for_device();
  }
}

}  // namespace skr::cuf
