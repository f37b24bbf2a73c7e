#pragma once

#include <vector>

#include "backends/cuda/jit/launch.hpp"
#include "plan/correlation_plan.hpp"

/// Method::LineFft, on a GPU with `shared_limit` bytes of shared memory a block.
namespace skr::cuda {

int64_t longest_signal_mask(DType type, int shared_limit);

std::vector<Launch> plan_signal_fft(const CorrelationPlan& plan, int shared_limit,
                                    const Scratch& scratch);

/// About how long they take, in microseconds on an H100.
double signal_fft_cost(const CorrelationPlan& plan, int shared_limit);

}  // namespace skr::cuda
