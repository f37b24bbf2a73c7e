#include "backends/cuda/correlation_kernel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/arithmetic.hpp"
#include "embedded/correlate_direct.inc"
#include "embedded/numbers.inc"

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

  int rows() const { return thread_rows * rows_per_thread; }
  size_t shared_bytes() const {
    const int pitch = round_up(columns + mask_columns - 1, piece);
    return static_cast<size_t>(((rows() + mask_rows - 1) * pitch + mask_rows * mask_columns) *
                               element_bytes);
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

Tiling choose_tiling(const CorrelationPlan& plan) {
  Tiling tiling{static_cast<int>(size_of(plan.type)),
                plan.mask_on_host ? Tiling::Parameter : Tiling::Memory,
                static_cast<int>(std::min<int64_t>(plan.mask.rows, 32)),
                static_cast<int>(std::min<int64_t>(plan.mask.columns, 32))};
  if (!mask_fits_parameter(plan)) {
    tiling.mask_in = Tiling::Patches;
    tiling.mask_rows = std::min(tiling.mask_rows, 16);
    tiling.mask_columns = 32;
  }
  tiling.piece = widest_piece(plan);
  // Shorter tiles keep more copies in flight; taller ones read shared memory less for each output.
  const int taps = tiling.mask_rows * tiling.mask_columns;
  tiling.rows_per_thread = taps <= (plan.type == DType::F64 ? 49 : 24) ? 8 : 16;
  // What every supported GPU gives a block without being asked.
  constexpr size_t shared_limit = 48 * KiB;
  while (tiling.columns > 32 &&
         (tiling.columns / 2 >= plan.output.columns || tiling.shared_bytes() > shared_limit)) {
    tiling.columns /= 2;
  }
  return tiling;
}

std::string source(const Tiling& tiling) {
  constexpr std::array places{"parameter", "memory", "patches"};
  return fmt::format(
      "{}{}{}"
      "struct Tiling {{\n"
      "  using T = f{};\n"
      "  static constexpr MaskIn mask_in = MaskIn::{};\n"
      "  static constexpr int mask_rows = {}, mask_columns = {};\n"
      "  static constexpr int columns = {}, thread_rows = {}, rows_per_thread = {}, piece = {};\n"
      "}};\n"
      "extern \"C\" __global__ void __launch_bounds__(DirectCorrelation<Tiling>::threads)\n"
      "skerry_kernel(const __grid_constant__ CorrelationArguments<Tiling> arguments) {{\n"
      "  DirectCorrelation<Tiling>::run(arguments);\n"
      "}}\n",
      embedded::numbers, embedded::correlate_direct, program_start, tiling.element_bytes * 8,
      places[static_cast<size_t>(tiling.mask_in)], tiling.mask_rows, tiling.mask_columns,
      tiling.columns, tiling.thread_rows, tiling.rows_per_thread, tiling.piece);
}

}  // namespace

bool mask_fits_parameter(const CorrelationPlan& plan) {
  return plan.mask.rows <= 32 && plan.mask.columns <= 32 &&
         plan.mask.rows * plan.mask.columns <= 448;
}

Launch plan_launch(const CorrelationPlan& plan) {
  const Tiling tiling = choose_tiling(plan);
  Launch launch('c');
  launch.key.add(tiling);
  launch.source = [tiling] { return source(tiling); };

  Arguments& arguments = launch.arguments;
  for (const Planes& planes : {plan.image, plan.mask, plan.output}) {
    arguments.add(planes.data);
    for (const int64_t value : {planes.rows, planes.columns, planes.batch_stride, planes.row_stride,
                                planes.column_stride}) {
      arguments.add(value);
    }
  }
  const int64_t across = divide_up(plan.output.columns, tiling.columns);
  const int64_t down = divide_up(plan.output.rows, tiling.rows());
  arguments.add(across);
  arguments.add(down);
  if (tiling.mask_in == Tiling::Parameter) {
    plan.pack(plan.mask, arguments.add_bytes(static_cast<size_t>(
                             tiling.mask_rows * tiling.mask_columns * tiling.element_bytes)));
  } else {
    arguments.add_bytes(8);
  }
  launch.threads = tiling.columns * tiling.thread_rows;
  launch.blocks = across * down * plan.batch;
  return launch;
}

}  // namespace skr::cuda
