#include "cuda_error.hpp"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string_view>
#include <utility>

#include "cudafor/cudafor.hpp"
#include "device.hpp"

namespace skr::cuf {
namespace {

thread_local int last_error = Success;

/// After a fault every call fails in the same way, as in CUDA.
std::atomic<CudaError> fault = Success;

struct Unnoticed {
  std::mutex mutex;
  std::string launch;
};

Unnoticed& unnoticed() {
  static auto* only = new Unnoticed;
  return *only;
}

void report_unnoticed() {
  const bool fault_was_reported = fault != Success;
  try {
    wait_for_noted_work();
  } catch (const Failure& failure) {
    if (!fault_was_reported) {
      std::fprintf(stderr, "CUDA Fortran: %s\n", failure.what());
    }
  }
  const std::scoped_lock lock(unnoticed().mutex);
  if (!unnoticed().launch.empty()) {
    std::fprintf(stderr, "%s, and the program never called cudaGetLastError\n",
                 unnoticed().launch.c_str());
  }
}

int noticed(int error) {
  if (error != Success) {
    const std::scoped_lock lock(unnoticed().mutex);
    unnoticed().launch.clear();
  }
  return fault != Success ? fault.load() : error;
}

}  // namespace

CudaError cuda_error_of(const Failure& failure) {
  const std::string_view text = failure.what();
  switch (failure.status()) {
    case SKR_ERROR_OUT_OF_MEMORY: return MemoryAllocation;
    case SKR_ERROR_NO_DEVICE: return NoDevice;
    case SKR_ERROR_HANDLE: return InvalidResourceHandle;
    case SKR_ERROR_DEVICE: return Unknown;
    case SKR_ERROR_DEVICE_LOST:
      if (fault == Success) {
        fault = text.find("ILLEGAL_ADDRESS") != text.npos      ? IllegalAddress
                : text.find("MISALIGNED_ADDRESS") != text.npos ? MisalignedAddress
                                                               : LaunchFailure;
      }
      return fault;
    default: return InvalidValue;
  }
}

int record(CudaError error) { return last_error = error; }

void record_launch(CudaError error, const std::string& message) {
  record(error);
  check_at_exit();
  const std::scoped_lock lock(unnoticed().mutex);
  if (unnoticed().launch.empty()) {
    unnoticed().launch = message;
  }
}

// The driver has started by now, so this runs before it shuts down.
void check_at_exit() { [[maybe_unused]] static const int once = std::atexit(report_unnoticed); }

}  // namespace skr::cuf

using namespace skr::cuf;

int skr_cuf_get_last_error() { return noticed(std::exchange(last_error, Success)); }
int skr_cuf_peek_at_last_error() { return noticed(last_error); }
