#include "backends/cuda/window/separable_launch.hpp"

#include <fmt/format.h>

#include <array>

#include "backends/cuda/window/formula_code.hpp"
#include "base/arithmetic.hpp"
#include "embedded/correlate_separable.inc"

namespace skr::cuda {
namespace {

constexpr int tile_rows = 32;

/// The template arguments of the kernel.
struct SeparableTiling {
  int column_taps;
  int row_taps;
  int threads;
  int masks_in_parameter;
  int may_fill;
  int form;
  int blocks = 2;  ///< for each multiprocessor, which limits the registers
  int sum_bytes = 4;
  int channels = 1;

  int shared_bytes() const { return tile_rows * (threads + 1) * sum_bytes; }
  int halo() const { return (row_taps - 1) * channels; }
  int run() const { return (threads - halo()) / (threads / 32); }
  int columns() const { return threads / 32 * run(); }
};

SeparableTiling choose_separable_tiling(const CorrelationPlan& plan, int shared_limit) {
  const bool has_column = plan.method == CorrelationPlan::Method::Separable;
  SeparableTiling tiling{has_column ? static_cast<int>(plan.mask.rows) : 0,
                         static_cast<int>((has_column ? plan.row_mask : plan.mask).columns),
                         256,
                         plan.mask_on_host ? 1 : 0,
                         plan.boundary == Boundary::Fill ? 1 : 0,
                         plan.form.kind};
  tiling.sum_bytes = plan.form.kind == SumForm::WideMean ? 8 : static_cast<int>(size_of(plan.type));
  tiling.blocks = tiling.sum_bytes == 8 ? 2 : 4;
  tiling.channels = static_cast<int>(plan.channels);
  // A mean's order of sums depends on the run, which is therefore narrowed only to fit.
  const int64_t across =
      plan.form.kind < SumForm::Mean ? divide_up(plan.output.columns, tiling.columns()) : 1;
  for (SeparableTiling narrower = tiling; (narrower.threads -= 32) >= tiling.halo() + 32;) {
    if ((across * narrower.columns() >= plan.output.columns && narrower.run() >= tiling.channels) ||
        tiling.shared_bytes() + 2048 > shared_limit) {
      tiling = narrower;
    }
  }
  return tiling;
}

std::string source(DType type, const SeparableTiling& tiling, const FormulaCode& formulas) {
  constexpr std::array forms{"products", "steps", "mean", "mean"};
  return fmt::format(
      "{}struct Tiling {{\n"
      "  using Before = Producer;\n"
      "  using After = Consumer;\n"
      "  using T = {};\n"
      "  using Sum = {};\n"
      "  static constexpr Form form = Form::{};\n"
      "  static constexpr int column_taps = {}, row_taps = {}, channels = {};\n"
      "  static constexpr int threads = {}, run = {};\n"
      "  static constexpr bool masks_in_parameter = {}, may_fill = {};\n"
      "}};\n"
      "using Program = SeparableCorrelation<Tiling>;\n{}",
      formulas.source_around(embedded::correlate_separable), working_type(type),
      tiling.form == SumForm::WideMean ? "f64" : "T", forms[static_cast<size_t>(tiling.form)],
      tiling.column_taps, tiling.row_taps, tiling.channels, tiling.threads, tiling.run(),
      tiling.masks_in_parameter != 0, tiling.may_fill != 0,
      entry_point("compute", fmt::format("{}, {}", tiling.threads, tiling.blocks)));
}

}  // namespace

bool suits_separable(const CorrelationPlan& plan) {
  return plan.method == CorrelationPlan::Method::Separable ||
         (plan.method == CorrelationPlan::Method::Direct && plan.mask.rows == 1 &&
          plan.mask.columns > 12 &&
          plan.mask.columns <= 2 * CorrelationPlan::largest_separable_mask);
}

int separable_run(const CorrelationPlan& plan, int shared_limit) {
  return choose_separable_tiling(plan, shared_limit).run();
}

Launch plan_separable(const WindowPlan& window, int shared_limit) {
  const CorrelationPlan& plan = window.core;
  const bool has_column = plan.method == CorrelationPlan::Method::Separable;
  const Planes& row_mask = has_column ? plan.row_mask : plan.mask;
  const int64_t bytes = size_of(plan.type);
  const SeparableTiling tiling = choose_separable_tiling(plan, shared_limit);
  Launch launch(Family::SeparableCorrelation);
  launch.key.add(plan.type, tiling);
  const FormulaCode formulas(window);
  formulas.add_to_key(launch.key);
  launch.source = [type = plan.type, tiling, formulas] { return source(type, tiling, formulas); };
  const TileGrid grid(plan, tile_rows, tiling.columns());
  launch.threads = tiling.threads;
  launch.blocks = grid.count;
  launch.shared_bytes = tiling.shared_bytes();
  launch.arguments.add(argument_for(plan, grid));
  formulas.add_frames(launch.arguments);
  launch.arguments.add(argument_for(row_mask), plan.form.divisor);
  std::byte* weights = launch.arguments.add_bytes(
      static_cast<size_t>((tiling.column_taps + tiling.row_taps) * bytes));
  if (plan.mask_on_host) {
    if (has_column) {
      plan.pack(plan.mask, weights);
    }
    plan.pack(row_mask, weights + tiling.column_taps * bytes);
  }
  return launch;
}

}  // namespace skr::cuda
