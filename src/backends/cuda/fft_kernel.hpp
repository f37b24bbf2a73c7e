#pragma once

#include <vector>

#include "backends/cuda/fft_tiling.hpp"

namespace skr::cuda {

/// The launches that run a plan by FFT: the mask's spectrum, the tiles, the verdict on each, and
/// the direct kernel for those that failed it. The mask must be on the device.
std::vector<Launch> plan_fft(const CorrelationPlan& plan, const FftTiling& tiling,
                             const Scratch& scratch);

}  // namespace skr::cuda
