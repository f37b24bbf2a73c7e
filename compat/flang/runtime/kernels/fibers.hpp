#pragma once

#include "kernel_abi.hpp"

namespace skr::cuf {

/// Runs a block whose threads wait for each other, each on a stack of its own, all on this thread
/// of the system's. Gives false if there is no memory for the stacks.
bool run_on_fibers(const KernelCode& code, const void* parameters, const Block& block) noexcept;

/// Called once for a block, when all its threads are at the grid's barrier.
void wait_for_other_blocks();

}  // namespace skr::cuf
