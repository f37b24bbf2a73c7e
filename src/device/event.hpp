#pragma once

namespace skr {

class Device;

/// A fixed point in a device's work. Thread-safe.
class Event {
 public:
  explicit Event(Device& device) : device_(device) {}
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  virtual ~Event() = default;

  Device& device() const { return device_; }

  virtual bool done() = 0;
  virtual void synchronize() = 0;

  /// Both events must be timed, done, and of one device.
  virtual double seconds_since(Event& start) = 0;

 private:
  Device& device_;
};

}  // namespace skr
