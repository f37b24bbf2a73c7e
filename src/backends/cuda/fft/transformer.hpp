#pragma once

#include "backends/cuda/fft/line_launch.hpp"
#include "backends/cuda/fft/route.hpp"
#include "backends/cuda/jit/launcher.hpp"
#include "backends/cuda/libraries/cufft.hpp"
#include "memory/buffer.hpp"
#include "plan/backend.hpp"

namespace skr::cuda {

/// Runs FftPlans one axis at a time, each by its Route, which depends only on the plan's core and
/// the GPU. Thread-safe.
class Transformer {
 public:
  Transformer(Backend& backend, CudaDevice& gpu, Launcher& launcher,
              std::function<const Compiler&()> compiler)
      : backend_(backend),
        gpu_(gpu),
        launcher_(launcher),
        cufft_(gpu, backend.memory(), std::move(compiler)) {}

  // As Backend's.
  bool takes_formulas(const Fourier& transform) const;
  bool can_run(const Fourier& transform);
  std::string source_of(const FftPlan& plan) const;
  void run(const FftPlan& plan, Stream& stream);

 private:
  int shared_limit() const { return gpu_.properties().shared_bytes; }

  /// Memory that is freed in the stream's order.
  Buffer room_for(const Dims& shape, DType type, Stream& stream) const;
  void launch(const LinePass& pass, Stream& stream);

  // These take a plan of one axis.
  void run_axis(const FftPlan& plan, Stream& stream);
  void run_on_chip(const FftPlan& plan, const Route& route, Stream& stream);
  void run_split(const FftPlan& plan, const Route& route, Stream& stream);
  void run_transposed(const FftPlan& plan, Stream& stream);
  void run_widened(const FftPlan& plan, Stream& stream);
  void run_by_library(const FftPlan& plan, const Route& route, Stream& stream);

  Backend& backend_;
  CudaDevice& gpu_;
  Launcher& launcher_;
  Cufft cufft_;
};

/// For a plan of one axis whose lines fit on chip.
LinePass line_pass_of(const FftPlan& plan, const Route& route);

}  // namespace skr::cuda
