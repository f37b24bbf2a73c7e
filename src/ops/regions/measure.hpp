#pragma once

#include <optional>

#include "plan/region_plans.hpp"
#include "schedule/placement.hpp"

namespace skr {

/// As skr_measure_labels. With no count, it waits for the greatest label.
Array measure_labels(Backends& backends, Measure measure, const Array& labels,
                     std::optional<int64_t> count, const std::optional<Array>& values);

}  // namespace skr
