#pragma once

#include "backends/cuda/jit/launcher.hpp"
#include "backends/cuda/libraries/cusolver.hpp"
#include "plan/linalg_plan.hpp"

/// Plans that aren't tiny, by cuSOLVER and cuBLAS.
namespace skr::cuda {

bool library_can_run(const LinalgPlan& plan, const Cusolver& cusolver);

/// Whether it would be many small calls, which LAPACK and the host's threads do sooner.
bool host_is_faster(const LinalgPlan& plan, const Cusolver& cusolver);

struct SolverMeans {
  SolverSession& session;
  Launcher& launcher;
  const Scratch& scratch;
  Stream& stream;
  std::byte* fault;  ///< the word for note_fault
  int64_t capacity;  ///< the bytes that the device has
};

void enqueue_by_library(const LinalgPlan& plan, const SolverMeans& means);

}  // namespace skr::cuda
