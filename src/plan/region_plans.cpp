#include "plan/region_plans.hpp"

#include <fmt/format.h>

#include <cmath>

#include "plan/portable/distances.hpp"

namespace skr {
namespace {

std::string extents_of(const Volume& volume) {
  return fmt::format("[{}, {}, {}]", volume.planes, volume.rows, volume.columns);
}

}  // namespace

bool DistancePlan::has_whole_squares() const {
  const double diagonal =
      std::hypot(static_cast<double>(volume.planes), static_cast<double>(volume.rows),
                 static_cast<double>(volume.columns));
  return weights == std::array<double, 3>{1, 1, 1} &&
         diagonal * diagonal < portable::beyond<int32_t>();
}

std::string summary(const LabelPlan& plan) {
  return fmt::format("{} of {}, with connectivity {}\n",
                     plan.fills_holes ? "filling of the holes" : "labelling",
                     extents_of(plan.volume), plan.connectivity);
}

std::string summary(const DistancePlan& plan) {
  return fmt::format("distance transform of {} to {}\n", extents_of(plan.volume),
                     name_of(plan.type));
}

std::string summary(const MeasurePlan& plan) {
  return fmt::format("measure of {} labels in {}\n", plan.count, extents_of(plan.volume));
}

}  // namespace skr
