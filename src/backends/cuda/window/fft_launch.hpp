#pragma once

#include <vector>

#include "backends/cuda/window/fft_tiling.hpp"

namespace skr::cuda {

/// The embedded files up to fft.cuh.
std::string fft_prelude();

/// The source of the table that fft.cuh's Stages describe, and of such Stages.
std::string twiddle_table(const char* name, const FftTiling::Radices& radices, bool twisted);
std::string stages_of(const char* name, const FftTiling::Radices& radices, bool twisted,
                      const char* table);

/// The launches that run a plan by FFT: the mask's spectrum, the tiles, the verdict on each, and
/// the audit of those that it left unsettled. The mask must be on the device.
std::vector<Launch> plan_fft(const CorrelationPlan& plan, const FftChoice& choice,
                             int multiprocessors, const Scratch& scratch);

}  // namespace skr::cuda
