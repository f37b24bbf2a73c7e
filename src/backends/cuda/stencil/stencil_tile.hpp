#pragma once

#include "plan/stencil_plan.hpp"

namespace skr::cuda {

/// How the threads of stencil/stencil.cuh divide up a plan. It doesn't depend on addresses.
struct StencilTile {
  explicit StencilTile(const StencilPlan& plan);

  /// As Backend::strain, on a GPU whose blocks can have this much shared memory.
  double strain(int shared_limit) const;

  int stored_rows() const { return is_coupled ? warps * rows - above - below : 1; }
  int stored_columns() const { return 32 * width - left - right; }

  /// Rows depend on each other. If not, a block is one warp, so that the compiler can see that its
  /// threads never part.
  bool is_coupled;
  int warps;
  /// A thread's positions in a plane.
  int rows;
  int width;
  /// The halo, whose columns are in whole threads.
  int above;
  int below;
  int left = 0;
  int right = 0;
  int unroll = 1;
  int run_up;
  /// The values that the block trades, each as what it is when it is read, and their bytes.
  std::vector<StencilPlan::Tap> traded;
  int shared_bytes = 0;

 private:
  int reach_;  ///< of the halo along a row, in columns
  int kept_words_ = 0;
  int loaded_words_ = 0;
  int cost_;
};

}  // namespace skr::cuda
