// Devices, streams and events.
#ifndef SKERRY_CPP_DEVICE_HPP
#define SKERRY_CPP_DEVICE_HPP

#include <cstdint>
#include <string>

#include "skerry/cpp/core.hpp"
#include "skerry/device.h"

namespace skerry {

/// `automatic` follows the "device" setting, and `cuda` is GPU 0.
enum class Device : skr_device {
  automatic = SKR_DEVICE_DEFAULT,
  cpu = SKR_DEVICE_CPU,
  cuda = SKR_DEVICE_CUDA
};

inline Device cuda_device(int number) {
  if (number < 0 || number > INT32_MAX - SKR_DEVICE_CUDA) {
    throw Error(SKR_ERROR_ARGUMENT, std::to_string(number) + " is not the number of a GPU");
  }
  return static_cast<Device>(SKR_DEVICE_CUDA + number);
}

/// Finds and starts "cpu", "cuda", "cuda:N" or "default".
inline Device find_device(const std::string& name) {
  return static_cast<Device>(detail::result_of<skr_device>(skr_device_find, name.c_str()));
}

/// It is 0 without a driver, and starts no GPU.
inline int gpu_count() { return detail::result_of<std::int32_t>(skr_device_count); }

inline skr_device_info describe_device(Device device = Device::automatic) {
  skr_device_info info{};
  info.size = sizeof info;
  check(skr_device_describe(static_cast<skr_device>(device), &info));
  return info;
}

/// `attribute` is a value of CUDA's cudaDeviceAttr.
inline int device_attribute(Device device, int attribute) {
  return detail::result_of<std::int32_t>(skr_device_attribute, static_cast<skr_device>(device),
                                         attribute);
}

/// Calls `body(begin, end)` on ranges that cover [0, count), on Skerry's threads. It must not
/// throw.
template <class Body>
void parallel_for(std::int64_t count, Body body) {
  const auto call = [](std::int64_t begin, std::int64_t end, void* context) noexcept {
    (*static_cast<Body*>(context))(begin, end);
  };
  check(skr_parallel_for(count, call, &body));
}

/// Call between cudaDeviceReset and the next allocation of Memory.
inline void refresh_devices() { check(skr_device_refresh()); }

/// Waits for all enqueued work. It evaluates nothing.
inline void synchronize() { check(skr_synchronize()); }
/// Waits for the kernels that are being compiled in the background.
inline void finish_tuning() { check(skr_finish_tuning()); }

/// Call just before a fork whose child is to use this process's arrays.
inline void prepare_fork() { check(skr_prepare_fork()); }

/// A point in a stream's work, from Stream::record.
class Event {
 public:
  bool done() const { return detail::result_of<std::int32_t>(skr_event_done, handle()) != 0; }
  void synchronize() const { check(skr_event_synchronize(handle())); }

  /// Waits for both events.
  double seconds_since(const Event& start) const {
    return detail::result_of<double>(skr_event_elapsed, start.handle(), handle());
  }

  skr_event handle() const noexcept { return owner_.get(); }

 private:
  friend class Stream;
  Event() = default;

  detail::Owner<skr_event, skr_event_release> owner_;
};

/// Owns a handle to a stream. `Stream()` is the default device's default stream.
class Stream {
 public:
  Stream() = default;

  static Stream create(Device device = Device::automatic) {
    return made_by(skr_stream_create, static_cast<skr_device>(device));
  }

  /// It and CUDA's legacy stream wait for each other's work.
  static Stream create_blocking(Device device = Device::automatic) {
    return made_by(skr_stream_create_blocking, static_cast<skr_device>(device));
  }

  /// `native` is a cudaStream_t, which stays yours and must outlive the result.
  static Stream wrap(void* native, Device device = Device::automatic) {
    return made_by(skr_stream_wrap, static_cast<skr_device>(device), native);
  }

  static Stream per_thread(Device device = Device::automatic) {
    return made_by(skr_stream_per_thread, static_cast<skr_device>(device));
  }

  static Stream current() { return made_by(skr_stream_get_current); }

  /// This thread evaluates arrays here until it makes another stream current or destroys this one.
  void make_current() const { check(skr_stream_set_current(handle())); }

  bool done() const { return detail::result_of<std::int32_t>(skr_stream_done, handle()) != 0; }
  void synchronize() const { check(skr_stream_synchronize(handle())); }
  void wait(const Event& event) const { check(skr_stream_wait(handle(), event.handle())); }

  Event record() const {
    Event event;
    check(skr_event_record(handle(), event.owner_.out()));
    return event;
  }

  std::uint64_t id() const { return info().id; }
  void* native() const { return info().native; }
  Device device() const { return static_cast<Device>(info().device); }
  skr_stream handle() const noexcept { return owner_.get(); }

 private:
  friend class Array;

  template <class Function, class... Arguments>
  static Stream made_by(Function function, Arguments... arguments) {
    Stream stream;
    check(function(arguments..., stream.owner_.out()));
    return stream;
  }

  skr_stream_info info() const {
    return detail::struct_of<skr_stream_info>(skr_stream_describe, handle());
  }

  detail::Owner<skr_stream, skr_stream_release> owner_;
};

}  // namespace skerry

#endif
