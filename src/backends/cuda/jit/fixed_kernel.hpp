#pragma once

#include "backends/cuda/jit/launch.hpp"

namespace skr::cuda {

/// A launch of a kernel that has no expression in it: `program::run(program::Arguments)`, where
/// `program` names a class of the embedded `file`. That may use jit/*.cuh and the sort keys.
/// `resident` blocks of `threads` must fit a multiprocessor's registers.
Launch fixed_kernel(std::string_view file, const std::string& program, int threads, int resident);

}  // namespace skr::cuda
