#pragma once

#include <string>

#include "memory/device_memory.hpp"
#include "plan/correlation_plan.hpp"
#include "plan/map_plan.hpp"

namespace skr {

/// Runs plans on one device. `run` enqueues on the stream, which the caller has already ordered
/// after the work on the plan's memory. Thread-safe, and never destroyed while arrays exist.
class Backend {
 public:
  /// `host` is null for the CPU's own back end.
  Backend(Device& device, Backend* host) : memory_(device), host_(host != nullptr ? host : this) {}
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  Device& device() const { return memory_.device(); }
  DeviceMemory& memory() { return memory_; }
  Backend& host() const { return *host_; }

  /// Allocates nothing from the pools, so it may be called with a storage locked.
  virtual void run(const MapPlan& plan, Stream& stream) = 0;
  virtual void run(const CorrelationPlan& plan, Stream& stream) = 0;

 private:
  DeviceMemory memory_;
  Backend* host_;
};

}  // namespace skr
