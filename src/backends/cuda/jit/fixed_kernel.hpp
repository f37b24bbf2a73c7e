#pragma once

#include <array>

#include "backends/cuda/jit/launch.hpp"

namespace skr::cuda {

/// Embedded files, in the order in which they are to be compiled.
using KernelFiles = std::array<std::string_view, 6>;

/// A launch of a kernel that has no expression in it: `program::run(program::Arguments)`, where
/// `program` names a class of `files`. They may use jit/*.cuh and the sort keys.
/// `resident` blocks of `threads` must fit a multiprocessor's registers.
Launch fixed_kernel(const KernelFiles& files, const std::string& program, int threads,
                    int resident);

}  // namespace skr::cuda
