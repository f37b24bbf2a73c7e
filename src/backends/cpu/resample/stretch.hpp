#pragma once

#include "plan/resample_plan.hpp"

namespace skr::cpu {

/// Runs a plan of the kind Stretch.
void stretch_axis(const ResamplePlan& plan);

}  // namespace skr::cpu
