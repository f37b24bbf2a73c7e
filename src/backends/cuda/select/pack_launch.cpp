#include "backends/cuda/select/pack_launch.hpp"

#include <fmt/format.h>

#include "backends/cuda/jit/fixed_kernel.hpp"
#include "base/arithmetic.hpp"
#include "embedded/pack.inc"

namespace skr::cuda {

Launch plan_launch(const PackPlan& plan) {
  Launch launch = fixed_kernel(
      {embedded::pack}, fmt::format("Packing<u{}, {}>", 8 * plan.element_bytes, PackPlan::tile),
      PackPlan::tile / 16, 4);
  launch.blocks = divide_up(plan.count, PackPlan::tile);
  launch.arguments.add(
      portable::PackArguments<void>{plan.mask, plan.count, plan.tallies, plan.output, plan.values});
  return launch;
}

}  // namespace skr::cuda
