// Short programs that between them use each area of the C ABI, and check what it computes.
#pragma once

#include <ostream>
#include <span>

#include "hardening/caller.hpp"

namespace hardening {

struct Workload {
  const char* name;
  void (*body)(Caller&);
  bool needs_gpu = false;

  /// Runs on the default device and releases all that it made. Throws at a wrong value.
  void run(Caller& call) const {
    body(call);
    call.release_all();
    call(skr_synchronize);  // which gives back imported tensors
  }
};

inline std::ostream& operator<<(std::ostream& stream, const Workload& workload) {
  return stream << workload.name;
}

std::span<const Workload> workloads();

/// Runs every workload that the default device can.
void run_all_workloads();

/// A module with the kernel `look_up(double*, int)`, the symbol `table` and the int `offset`.
extern const char* const module_source;

}  // namespace hardening
