// A driver, an NVRTC and NVIDIA's libraries that need no GPU. A program that links them is given
// them when Skerry opens those names.
//
// Device memory is host memory and all work is done at once. A launch runs nothing, but zeroes all
// device memory, so whatever a kernel should have computed reads as 0. Using an object that isn't
// live, or the wrong context, aborts the process.
//
// By default there is one sm_90 card and an NVRTC for it. These describe other machines:
// - STAND_IN_GPUS: the architectures, as "70 120". It also makes the stand-ins say what they do.
// - STAND_IN_BUSY: the GPU on which no context can be made.
// - STAND_IN_WSL: the host may not touch managed memory while kernels run.
// - STAND_IN_LAUNCH_ERROR: what each launch returns.
// - A file "release" beside a copy of NVRTC: its version and architectures, as "12 4 70 90".
#pragma once

#include <cstddef>
#include <vector>

namespace stand_in {

enum class Kind { Device, Pinned, Managed, Stream, Event, Module, Program, Blas };

struct Object {
  void* address;
  Kind kind;
  size_t bytes;
};

std::vector<Object> live_objects();

/// `fails` is asked before each call. One that was to release something does so all the same.
void set_failures(bool (*fails)());

/// While it is stalled no work is reported done, and a wait that would block aborts.
void set_stalled(bool stalled);

/// How many contexts this thread has pushed and not popped.
int pushed_contexts();

/// Whether this thread is in the stand-in, whose own allocations aren't Skerry's.
bool is_working();

// The rest is for the stand-ins themselves.

/// The scope of one call. Calls run one at a time.
class Call {
 public:
  Call();
  Call(const Call&) = delete;
  ~Call();

  /// Returns the status of a call whose effect is `body`, which runs unless the call is to fail.
  template <class Body>
  int operator()(const Body& body) const {
    if (status_ == 0) {
      body();
    }
    return status_;
  }
  int status() const { return status_; }

 private:
  int status_ = 0;
};

/// Only during a Call.
void* make(Kind kind, size_t bytes = 1);
void end(void* address, Kind kind);
void require_live(void* address, Kind kind);
void require(bool holds, const char* what);
void run_kernel();
void say(const char* line);

/// All that a compile gives.
inline constexpr char image[] = "a stand-in cubin";

}  // namespace stand_in

extern "C" size_t stand_in_live_memory();
