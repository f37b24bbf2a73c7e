#include "plan/volume_plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace skr {

std::string summary(const VolumePlan& plan) {
  return fmt::format("correlation of {} [{}] with [{}] by the direct method, for a batch of {}\n",
                     name_of(plan.type), fmt::join(plan.image_shape, ", "),
                     fmt::join(plan.mask_shape, ", "), plan.batch);
}

}  // namespace skr
