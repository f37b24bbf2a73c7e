#include "backends/cuda/window/correlation_code.hpp"

#include <fmt/format.h>

#include "backends/cuda/map/expression_code.hpp"
#include "base/arithmetic.hpp"
#include "embedded/boundary.inc"
#include "embedded/correlate.inc"
#include "embedded/divisor.inc"
#include "embedded/numbers.inc"

namespace skr::cuda {

TileGrid::TileGrid(const CorrelationPlan& plan, int64_t tile_rows, int64_t tile_columns)
    : rows(tile_rows),
      columns(tile_columns),
      across(divide_up(plan.output.columns, columns)),
      down(divide_up(plan.output.rows, rows)),
      count(across * down * plan.batch) {}

void add_planes(Arguments& arguments, const Planes& planes) {
  arguments.add(planes.data, planes.rows, planes.columns, planes.batch_stride, planes.row_stride,
                planes.column_stride);
}

void add_correlation(Arguments& arguments, const CorrelationPlan& plan, const TileGrid& grid) {
  for (const Planes& planes : {plan.image, plan.mask, plan.output}) {
    add_planes(arguments, planes);
  }
  arguments.add(plan.top, plan.left, plan.boundary, plan.fill);
  add_divisor(arguments, grid.across, false);
  add_divisor(arguments, grid.down, false);
}

std::string correlation_prelude() {
  return fmt::format("{}{}{}{}", embedded::numbers, embedded::divisor, embedded::boundary,
                     embedded::correlate);
}

std::string entry_point(std::string_view function, std::string_view bounds) {
  return fmt::format(
      "extern \"C\" __global__ void __launch_bounds__({})\n"
      "skerry_kernel(const __grid_constant__ Program::Arguments arguments) {{\n"
      "  Program::{}(arguments);\n"
      "}}\n",
      bounds, function);
}

std::string_view working_type(DType type) { return name_of(is_float(type) ? type : DType::U64); }

}  // namespace skr::cuda
