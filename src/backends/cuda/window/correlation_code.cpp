#include "backends/cuda/window/correlation_code.hpp"

#include <fmt/format.h>

#include "backends/cuda/map/expression_code.hpp"
#include "base/arithmetic.hpp"
#include "embedded/arguments.inc"
#include "embedded/boundary.inc"
#include "embedded/complex.inc"
#include "embedded/correlate.inc"
#include "embedded/numbers.inc"
#include "embedded/window_arguments.inc"

namespace skr::cuda {

TileGrid::TileGrid(const CorrelationPlan& plan, int64_t tile_rows, int64_t tile_columns)
    : rows(tile_rows),
      columns(tile_columns),
      across(divide_up(plan.output.columns, columns)),
      down(divide_up(plan.output.rows, rows)),
      count(across * down * plan.batch) {}

portable::Planes<uint64_t> argument_for(const Planes& planes) {
  return {planes.data,         planes.rows,       planes.columns,
          planes.batch_stride, planes.row_stride, planes.column_stride};
}

portable::Correlation<uint64_t> argument_for(const CorrelationPlan& plan, const TileGrid& grid) {
  return {.image = argument_for(plan.image),
          .mask = argument_for(plan.mask),
          .output = argument_for(plan.output),
          .top = plan.top,
          .left = plan.left,
          .boundary = plan.boundary,
          .fill = plan.fill,
          .tiles_across = divisor_of(grid.across),
          .tiles_down = divisor_of(grid.down)};
}

std::string correlation_prelude(bool with_operations) {
  return fmt::format("{}{}{}{}",
                     with_operations ? ExpressionCode::prelude()
                                     : fmt::format("{}{}{}", embedded::numbers, embedded::complex,
                                                   embedded::arguments),
                     embedded::boundary, embedded::window_arguments, embedded::correlate);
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
