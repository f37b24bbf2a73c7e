#pragma once

#include "backends/cuda/general/general_arguments.cuh"
#include "backends/cuda/jit/launch.hpp"
#include "plan/reduce_plan.hpp"

namespace skr::cuda {

portable::Format format_of(DType type);
/// As Section::accumulator.
uint8_t accumulator_number(Reduction reduction, DType type);

/// A launch of general/general.cuh, as yet with one block.
Launch general_launch(const portable::GeneralFrame& frame,
                      const portable::AccumulatePhase<void, void>& phase = {});

}  // namespace skr::cuda
