// Running a kernel's blocks on the CPU's cores. Each has finished when it returns.
#pragma once

#include "kernels/kernel.hpp"

namespace skr::cuf {

/// Each block of a cooperative kernel needs a thread of the system's.
constexpr Word most_cooperative_blocks = 256;

void run_grid_on_cpu(Kernel& kernel, const Geometry& geometry, const Parameters& parameters);

/// Each axis of `trips` is divided into that many `pieces`.
void run_loop_on_cpu(Kernel& kernel, const Extents& pieces, const Extents& trips,
                     const Parameters& parameters);

/// Whether this thread is running a kernel, which has called a procedure with a loop of its own.
bool is_in_kernel();

}  // namespace skr::cuf
