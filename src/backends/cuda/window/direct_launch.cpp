#include "backends/cuda/window/direct_launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "backends/cuda/window/formula_code.hpp"
#include "base/arithmetic.hpp"
#include "embedded/correlate_direct.inc"
#include "embedded/correlate_thin.inc"

namespace skr::cuda {
namespace {

/// The template arguments of the kernel.
struct Tiling {
  enum MaskIn : int { Parameter, Memory, Patches };

  int element_bytes;
  MaskIn mask_in;
  int mask_rows;
  int mask_columns;
  int columns = 128;
  int thread_rows = 2;
  int rows_per_thread = 16;
  int piece = 1;
  int skew = 0;
  int padded = 0;
  int unroll = 1;

  int rows() const { return thread_rows * rows_per_thread; }
  int shared_bytes() const {
    const int pitch = round_up(skew + columns + mask_columns - 1, piece);
    return ((rows() + mask_rows - 1) * pitch + mask_rows * mask_columns) * element_bytes;
  }
};

/// The most elements that can be copied at once without an unaligned or partial piece.
int widest_piece(const CorrelationPlan& plan) {
  const Planes& image = plan.image;
  auto piece = 16 / size_of(plan.type);
  while (piece > 1 &&
         (address_of(image.data) % static_cast<size_t>(piece * size_of(plan.type)) != 0 ||
          (image.columns | image.row_stride | image.batch_stride) % piece != 0)) {
    piece /= 2;
  }
  return static_cast<int>(piece);
}

Tiling choose_tiling(const CorrelationPlan& plan, bool produces = false) {
  Tiling tiling{static_cast<int>(size_of(plan.type)),
                plan.mask_on_host ? Tiling::Parameter : Tiling::Memory,
                static_cast<int>(std::min<int64_t>(plan.mask.rows, 32)),
                static_cast<int>(std::min<int64_t>(plan.mask.columns, 32))};
  if (plan.mask.rows > 32 || plan.mask.columns > 32) {
    tiling.mask_in = Tiling::Patches;
    tiling.mask_rows = std::min(tiling.mask_rows, tiling.mask_columns < 8 ? 32 : 16);
  }
  tiling.piece = produces ? 1 : widest_piece(plan);
  tiling.skew = static_cast<int>(-plan.left & (tiling.piece - 1));
  tiling.padded = plan.is_padded() || plan.top != 0 || plan.left != 0 ? 1 : 0;
  // Shorter tiles keep more copies in flight; taller ones read shared memory less for each output.
  const int taps = tiling.mask_rows * tiling.mask_columns;
  tiling.rows_per_thread = taps <= (tiling.element_bytes == 8 ? 49 : 24) ? 8 : 16;
  if (taps > 49 && tiling.element_bytes == 4 && tiling.mask_in != Tiling::Patches) {
    tiling.thread_rows = 1;
    tiling.rows_per_thread = 32;
  }
  tiling.unroll = taps <= 64 && tiling.mask_in != Tiling::Patches ? tiling.mask_columns : 1;
  // What every supported GPU gives a block without being asked, less a producer's indices.
  const int shared_limit = static_cast<int>((produces ? 46 : 48) * KiB);
  while (tiling.columns > 32 &&
         (tiling.columns / 2 >= plan.output.columns || tiling.shared_bytes() > shared_limit)) {
    tiling.columns /= 2;
  }
  // More threads on a tile so narrow, where its halo leaves room for them.
  for (Tiling taller = tiling; taller.columns * ++taller.thread_rows <= 128;) {
    if (taller.shared_bytes() <= shared_limit && taller.rows() <= plan.output.rows) {
      tiling = taller;
    }
  }
  return tiling;
}

std::string source(DType type, const Tiling& tiling, const FormulaCode& formulas) {
  constexpr std::array places{"parameter", "memory", "patches"};
  return fmt::format(
      "{}struct Tiling {{\n"
      "  using Before = Producer;\n"
      "  using After = Consumer;\n"
      "  using T = {};\n"
      "  static constexpr MaskIn mask_in = MaskIn::{};\n"
      "  static constexpr int mask_rows = {}, mask_columns = {}, unroll = {};\n"
      "  static constexpr int columns = {}, thread_rows = {}, rows_per_thread = {};\n"
      "  static constexpr int piece = {}, skew = {};\n"
      "  static constexpr bool padded = {};\n"
      "}};\n"
      "using Program = DirectCorrelation<Tiling>;\n{}",
      formulas.source_around(embedded::correlate_direct), working_type(type),
      places[static_cast<size_t>(tiling.mask_in)], tiling.mask_rows, tiling.mask_columns,
      tiling.unroll, tiling.columns, tiling.thread_rows, tiling.rows_per_thread, tiling.piece,
      tiling.skew, tiling.padded != 0, entry_point("compute", "Program::threads"));
}

bool is_too_thin(const WindowPlan& window, const Tiling& tiling) {
  const CorrelationPlan& plan = window.core;
  const TileGrid grid(plan, tiling.rows(), tiling.columns);
  const int64_t outputs = plan.batch * plan.output.rows * plan.output.columns;
  const int64_t reach = std::max(
      {outputs, plan.image.rows, plan.image.columns, std::abs(plan.top), std::abs(plan.left)});
  return !window.has_producer() && !window.has_consumer() && plan.mask.rows <= 7 &&
         plan.mask.columns <= 7 && outputs >= 1 << 16 && reach < 1 << 30 &&
         4 * outputs < grid.count * grid.rows * grid.columns;
}

Launch plan_thin(const CorrelationPlan& plan) {
  Launch launch(Family::ThinCorrelation);
  launch.key.add(plan.type, plan.mask.rows, plan.mask.columns, plan.mask_on_host);
  launch.source = [plan] {
    return fmt::format("{}{}{}using Program = ThinCorrelation<{}, {}, {}, {}>;\n{}",
                       correlation_prelude(), embedded::correlate_thin, program_start,
                       working_type(plan.type), plan.mask.rows, plan.mask.columns,
                       plan.mask_on_host, entry_point("compute", "256"));
  };
  const TileGrid grid(plan, 1, 1);
  launch.blocks = divide_up(grid.count, launch.threads);
  launch.arguments.add(argument_for(plan, grid), grid.count);
  const int64_t bytes = plan.mask.rows * plan.mask.columns * size_of(plan.type);
  std::byte* weights = launch.arguments.add_bytes(static_cast<size_t>(bytes));
  if (plan.mask_on_host) {
    plan.pack(plan.mask, weights);
  }
  return launch;
}

}  // namespace

bool mask_fits_parameter(const CorrelationPlan& plan) {
  // A larger one would overflow the first level of the constant cache.
  return plan.mask.rows <= 32 && plan.mask.columns <= 32 &&
         plan.mask.rows * plan.mask.columns * size_of(plan.type) <= 1920;
}

int direct_patch_rows(const CorrelationPlan& plan) { return choose_tiling(plan).mask_rows; }

Launch plan_direct(const WindowPlan& window) {
  const CorrelationPlan& plan = window.core;
  const Tiling tiling = choose_tiling(plan, window.has_producer());
  if (is_too_thin(window, tiling)) {
    return plan_thin(plan);
  }
  Launch launch(Family::Correlation);
  launch.key.add(plan.type, tiling);
  const FormulaCode formulas(window);
  formulas.add_to_key(launch.key);
  launch.source = [type = plan.type, tiling, formulas] { return source(type, tiling, formulas); };
  const TileGrid grid(plan, tiling.rows(), tiling.columns);
  launch.threads = tiling.columns * tiling.thread_rows;
  launch.blocks = grid.count;

  Arguments& arguments = launch.arguments;
  arguments.add(argument_for(plan, grid));
  formulas.add_frames(arguments);
  if (tiling.mask_in == Tiling::Parameter) {
    const int64_t bytes = plan.mask.rows * plan.mask.columns * size_of(plan.type);
    plan.pack(plan.mask, arguments.add_bytes(static_cast<size_t>(bytes)));
  } else {
    arguments.add_bytes(8);
  }
  return launch;
}

double direct_cost(const CorrelationPlan& plan) {
  const Tiling tiling = choose_tiling(plan);
  const TileGrid grid(plan, tiling.rows(), tiling.columns);
  // A value read from shared memory costs what several multiply-adds do.
  const double reads = 1 + (tiling.mask_rows - 1.0) / tiling.rows_per_thread;
  const double each = static_cast<double>(plan.mask.columns) *
                      static_cast<double>(divide_up(plan.mask.rows, tiling.mask_rows)) *
                      std::max(tiling.mask_rows + reads, 4 * reads);
  // Too few blocks to fill the GPU take as long as enough would.
  const auto outputs =
      static_cast<double>(std::max<int64_t>(grid.count * grid.rows * grid.columns, 1 << 19));
  return 4 + outputs * std::max(each, 80.0) * tiling.element_bytes * 8.5e-9;
}

}  // namespace skr::cuda
