#pragma once

#include "memory/device_memory.hpp"
#include "plan/fft_plan.hpp"

namespace skr::cpu {

/// Runs a plan that has one axis, whose output may be its input if both are complex. The room that
/// it works in comes from `memory`.
void transform_axis(const FftPlan& plan, DeviceMemory& memory, Stream& stream);

}  // namespace skr::cpu
