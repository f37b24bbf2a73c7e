#include "backends/cuda/volume/volume_launch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/cuda/volume/volume_arguments.cuh"
#include "backends/cuda/window/correlation_code.hpp"
#include "base/arithmetic.hpp"
#include "embedded/correlate_volume.inc"
#include "embedded/volume_arguments.inc"

namespace skr::cuda {
namespace {

constexpr int volume_columns = 64;
constexpr int volume_thread_rows = 4;

/// A tile reads `depth - 1` planes more than it writes, but too few tiles leave the GPU idle.
int64_t planes_per_tile(const VolumePlan& plan, int64_t sweeps, int64_t at_once) {
  constexpr int64_t most = 1024;
  const int64_t all = plan.output_shape[0];
  const auto time = [&](int64_t planes) {
    return divide_up(sweeps * divide_up(all, planes), at_once) * (planes + plan.mask_shape[0] + 1);
  };
  int64_t best = std::min(all, most);
  for (int64_t parts = divide_up(all, best) + 1, last = parts + 64; parts < last; ++parts) {
    const int64_t planes = divide_up(all, parts);
    best = time(planes) < time(best) ? planes : best;
  }
  return best;
}

}  // namespace

bool suits_volume_kernel(const VolumePlan& plan) {
  const auto [planes, rows, columns] = plan.output_shape;
  const int64_t span = plan.image_shape[1] * std::abs(plan.image_strides[1]) +
                       plan.image_shape[2] * std::abs(plan.image_strides[2]);
  return std::ranges::max(plan.mask_shape) <= 9 && span < INT32_MAX && columns >= 16 &&
         plan.batch * planes * rows * columns >= 1 << 16;
}

Launch plan_launch(const VolumePlan& plan, int multiprocessors) {
  const auto [depth, mask_rows, mask_columns] = plan.mask_shape;
  // The sums take up to half of a thread's registers.
  const int64_t words = depth * size_of(plan.type) / 4;
  const int run = words <= 7 && size_of(plan.type) == 4 ? 8 : 4;
  const int resident = words * run <= 24 && mask_rows * mask_columns <= 16 ? 3 : 2;
  Launch launch(Family::Volume);
  launch.key.add(plan.type, plan.image_type, plan.mask_shape);
  launch.source = [plan, run, resident] {
    return fmt::format(
        "{}{}{}{}struct Tiling {{\n"
        "  using Element = {};\n"
        "  using T = {};\n"
        "  static constexpr int depth = {}, mask_rows = {}, mask_columns = {};\n"
        "  static constexpr int columns = {}, thread_rows = {}, run = {};\n"
        "}};\n"
        "using Program = VolumeCorrelation<Tiling>;\n{}",
        correlation_prelude(), embedded::volume_arguments, embedded::correlate_volume,
        program_start, name_of(plan.image_type == DType::Bool ? DType::U8 : plan.image_type),
        working_type(plan.type), plan.mask_shape[0], plan.mask_shape[1], plan.mask_shape[2],
        volume_columns, volume_thread_rows, run,
        entry_point("compute", fmt::format("Program::threads, {}", resident)));
  };
  const int64_t down = divide_up(plan.output_shape[1], int64_t{volume_thread_rows} * run);
  const int64_t across = divide_up(plan.output_shape[2], volume_columns);
  const int64_t planes =
      planes_per_tile(plan, plan.batch * down * across, int64_t{multiprocessors} * resident);
  const int64_t deep = divide_up(plan.output_shape[0], planes);
  portable::VolumeArguments<uint64_t, uint64_t> arguments{};
  arguments.image = plan.image;
  arguments.mask = plan.mask;
  arguments.output = plan.output;
  arguments.batch_stride = plan.batch_stride;
  std::ranges::copy(plan.image_shape, arguments.image_shape);
  std::ranges::copy(plan.image_strides, arguments.image_strides);
  std::ranges::copy(plan.output_shape, arguments.output_shape);
  std::ranges::copy(plan.before, arguments.before);
  arguments.boundary = plan.boundary;
  arguments.fill = plan.fill;
  arguments.planes = planes;
  std::ranges::copy(std::array{divisor_of(deep), divisor_of(down), divisor_of(across)},
                    arguments.tiles);
  launch.threads = volume_columns * volume_thread_rows;
  launch.blocks = plan.batch * deep * down * across;
  launch.arguments.add(arguments);
  return launch;
}

}  // namespace skr::cuda
