#pragma once

#include <vector>

#include "backends/cuda/window/fft_tiling.hpp"

namespace skr::cuda {

/// The launches that run a plan by FFT: the mask's spectrum, the tiles, the verdict on each, and
/// the audit of those that it left unsettled. The mask must be on the device.
std::vector<Launch> plan_fft(const CorrelationPlan& plan, const FftChoice& choice,
                             int multiprocessors, const Scratch& scratch);

}  // namespace skr::cuda
