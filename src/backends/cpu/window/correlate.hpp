// The CPU's methods of correlation. Neither's values depend on the number of threads.
#pragma once

#include <vector>

#include "plan/window_plan.hpp"

namespace skr::cpu {

/// Runs a direct or separable plan.
void correlate_directly(const WindowPlan& window);
void correlate_by_fft(const WindowPlan& window);

/// Estimates for floats, from the plan's type and extents, in nanoseconds of one AVX2 core.
double direct_cost(const CorrelationPlan& plan);
double fft_cost(const CorrelationPlan& plan);

template <class T>
std::vector<T> packed(const CorrelationPlan& plan, const Planes& mask) {
  std::vector<T> weights(static_cast<size_t>(mask.rows * mask.columns));
  plan.pack(mask, reinterpret_cast<std::byte*>(weights.data()));
  return weights;
}

}  // namespace skr::cpu
