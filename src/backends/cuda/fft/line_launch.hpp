#pragma once

#include "backends/cuda/fft/line_tiling.hpp"
#include "backends/cuda/jit/launch.hpp"

namespace skr::cuda {

/// A transform of lines that fit on chip. It always has both of an FftPlan's formulas, whose last
/// axis runs along the line.
struct LinePass {
  LineTransform transform;
  LineTiling tiling;
  double scale = 1;
  Expression producer{};
  uint16_t input_value = 0;
  Expression consumer{};

  int64_t line_count() const { return element_count(producer.shape) / producer.shape.back(); }
};

Launch plan_launch(const LinePass& pass, int shared_limit);

/// The general kernel for the formulas, and line_step.cuh between them. `memory` has
/// stand_in_bytes(), and starts with the tiling's twiddles.
StandIn stand_in_for(const LinePass& pass, std::byte* memory);
int64_t stand_in_bytes(const LinePass& pass);

}  // namespace skr::cuda
