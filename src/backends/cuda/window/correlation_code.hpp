#pragma once

#include "backends/cuda/jit/launch.hpp"
#include "backends/cuda/window/window_arguments.cuh"
#include "plan/window_plan.hpp"

/// What the correlation kernels' launches share. window/correlate.cuh is the other half.
namespace skr::cuda {

/// How the output is cut into tiles.
struct TileGrid {
  TileGrid(const CorrelationPlan& plan, int64_t tile_rows, int64_t tile_columns);

  int64_t rows;
  int64_t columns;
  int64_t across;
  int64_t down;
  int64_t count;  ///< over the whole batch
};

portable::Planes<uint64_t> argument_for(const Planes& planes);
portable::Correlation<uint64_t> argument_for(const CorrelationPlan& plan, const TileGrid& grid);

/// The embedded files up to correlate.cuh.
std::string correlation_prelude(bool with_operations = false);

/// A kernel that passes its `Program::Arguments` to `Program::function`. `bounds` are its launch
/// bounds.
std::string entry_point(std::string_view function, std::string_view bounds);

/// The type that the kernels work in: integers wrap, so theirs is unsigned.
std::string_view working_type(DType type);

}  // namespace skr::cuda
