// How an error reaches a program that uses cudafor: as a cudaError_t.
#pragma once

#include "failure.hpp"

namespace skr::cuf {

enum CudaError : int16_t {
  Success = 0,
  InvalidValue = 1,
  MemoryAllocation = 2,
  InvalidConfiguration = 9,
  InvalidPitchValue = 12,
  InvalidDeviceFunction = 98,
  NoDevice = 100,
  InvalidDevice = 101,
  InvalidResourceHandle = 400,
  NotReady = 600,
  IllegalAddress = 700,
  LaunchOutOfResources = 701,
  MisalignedAddress = 716,
  LaunchFailure = 719,
  CooperativeLaunchTooLarge = 720,
  Unknown = 999
};

CudaError cuda_error_of(const Failure& failure);

/// Makes it this thread's last error, and gives it back.
int record(CudaError error);

/// The same for a launch, which has no result. If the program never asks for the error, `message`
/// is printed as it ends.
void record_launch(CudaError error, const std::string& message);

/// Makes the program wait for its kernels as it ends, and report what went wrong unnoticed.
void check_at_exit();

/// Runs `work`, which may give a CudaError, and gives what a function of cudafor would.
template <class Work>
int cuda_call(const Work& work) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return Success;
    } else {
      const CudaError error = work();
      return error == Success || error == NotReady ? error : record(error);
    }
  } catch (const Failure& failure) {
    return record(cuda_error_of(failure));
  } catch (const std::exception&) {
    return record(MemoryAllocation);
  }
}

}  // namespace skr::cuf
