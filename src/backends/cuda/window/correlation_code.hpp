#pragma once

#include "backends/cuda/jit/launch.hpp"
#include "plan/correlation_plan.hpp"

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

void add_planes(Arguments& arguments, const Planes& planes);
void add_correlation(Arguments& arguments, const CorrelationPlan& plan, const TileGrid& grid);

/// The embedded files up to correlate.cuh.
std::string correlation_prelude();

/// A kernel that passes its `Program::Arguments` to `Program::function`. `bounds` are its launch
/// bounds.
std::string entry_point(std::string_view function, std::string_view bounds);

/// The type that the kernels work in: integers wrap, so theirs is unsigned.
std::string_view working_type(DType type);

}  // namespace skr::cuda
