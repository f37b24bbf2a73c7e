// The one kernel that can stand in for any tuned one, by interpreting its plan.
#pragma once

#include "backends/cuda/general/general_accumulate.cuh"
#include "backends/cuda/general/general_window.cuh"

namespace skr::portable {

template <class Tables>
struct General {
  using Arguments = AccumulateArguments<GeneralProgram<Tables>>;

  // Each job is a function of its own, so that their stacks don't add up. Past a kibibyte, the
  // driver would stop the GPU to give every thread more.
  static __noinline__ void scan(const Arguments& arguments) {
    Scan<GeneralProgram<Tables>>::run(arguments);
  }
  static __noinline__ void scan_rows(const Arguments& arguments) {
    RowScan<GeneralProgram<Tables>>::scan_chunks(arguments);
  }

  static void run(const Arguments& arguments) {
    const GeneralFrame& frame = arguments.frame;
    if (frame.job == GeneralFrame::map) {
      if (const i64 own = i64(blockIdx.x) * blockDim.x + threadIdx.x; own < frame.positions) {
        interpret<Tables>(frame, 0, own, nullptr);
      }
    } else if (frame.job == GeneralFrame::reduction) {
      GeneralReduction<Tables>::reduce(arguments);
    } else if (frame.job == GeneralFrame::rows) {
      GeneralReduction<Tables>::sweep_rows(arguments);
    } else if (frame.job == GeneralFrame::window) {
      GeneralCorrelation<Tables>::run(frame);
    } else {
      GeneralReduction<Tables>::take_up(frame.sections[0]);
      frame.job == GeneralFrame::scan || arguments.earlier != nullptr ? scan(arguments)
                                                                      : scan_rows(arguments);
    }
  }
};

}  // namespace skr::portable
