#pragma once

#include <functional>
#include <vector>

#include "skerry/skerry.h"

namespace hardening {

/// Makes a workload's calls, throwing if one fails, and keeps the handles that they return.
class Caller {
 public:
  Caller() = default;
  Caller(const Caller&) = delete;
  virtual ~Caller() = default;

  template <class Function, class... Arguments>
  void operator()(Function* function, Arguments... arguments) {
    make([&] { return function(arguments...); });
  }

  /// Calls a function whose last parameter receives a handle, which release_all() will release.
  template <class Function, class... Arguments>
  uint64_t handle(skr_status (*release)(uint64_t), Function* function, Arguments... arguments) {
    uint64_t made = 0;
    (*this)(function, arguments..., &made);
    own(release, made);
    return made;
  }

  template <class Function, class... Arguments>
  skr_array array(Function* function, Arguments... arguments) {
    return handle(skr_array_release, function, arguments...);
  }

  void own(skr_status (*release)(uint64_t), uint64_t made) { owned_.push_back({release, made}); }
  void release_all();

  /// Whether it is known that no other thread is calling Skerry.
  virtual bool is_alone() const { return false; }

 protected:
  virtual void make(const std::function<skr_status()>& call);

 private:
  struct Owned {
    skr_status (*release)(uint64_t);
    uint64_t handle;
  };
  std::vector<Owned> owned_;
};

/// A struct of the C ABI, zeroed but for its size.
template <class Struct>
Struct sized() {
  Struct value{};
  value.size = sizeof value;
  return value;
}

/// Throws unless `holds`.
void require(bool holds, const char* what);

/// Whether the driver in this process is the stand-in, whose kernels give only zeros.
bool driver_is_stand_in();

}  // namespace hardening
