#include "backends/cuda/resample/resample_launch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/cuda/jit/fixed_kernel.hpp"
#include "backends/cuda/resample/resample_arguments.cuh"
#include "base/arithmetic.hpp"
#include "embedded/boundary.inc"
#include "embedded/interpolation.inc"
#include "embedded/resample.inc"
#include "embedded/resample_arguments.inc"

namespace skr::cuda {
namespace {

using ResampleArguments = portable::ResampleArguments<void, void>;

/// `rest` has the template's arguments after the types and the taps.
Launch resampling_kernel(const ResamplePlan& plan, std::string_view name, const std::string& rest,
                         int resident) {
  return fixed_kernel(
      {embedded::boundary, embedded::interpolation, embedded::resample_arguments,
       embedded::resample},
      fmt::format("{}<{}, {}, {}, {}, {}>", name, name_of(plan.input_type), name_of(plan.working),
                  name_of(plan.output_type), plan.taps, rest),
      portable::resample_threads, plan.taps == 4 ? 4 >> (plan.rank - 1) : resident);
}

/// Numbers the items through `batch`, the tiles or points, and `groups`.
void count_items(ResampleArguments& arguments, int64_t batch, int64_t groups, bool is_wide) {
  arguments.groups = divisor_of(groups, is_wide);
  arguments.items = batch * groups;
  for (size_t axis = 0; axis < 3; ++axis) {
    const int64_t count =
        divide_up(arguments.work.outputs[axis], int64_t{1} << arguments.tiles.side_bits);
    arguments.along[axis] = divisor_of(count, is_wide);
    arguments.items *= count;
  }
}

Launch plan_tiles(const ResamplePlan& plan, ResampleArguments& arguments) {
  count_items(arguments, plan.work.batch, 1, true);
  // An odd pitch spreads a column over the banks.
  arguments.pitch = divisor_of((arguments.tiles.box[1] * plan.work.channels) | 1);
  return resampling_kernel(plan, "TiledWarp", std::to_string(plan.work.channels), 4);
}

Launch plan_stretch(const ResamplePlan& plan, ResampleArguments& arguments) {
  constexpr int64_t lines = portable::stretched_lines;
  const portable::Resampling& work = plan.work;
  const bool by_batch = work.batch >= lines && work.channels < 32 * lines;
  count_items(arguments, divide_up(work.batch, by_batch ? lines : 1),
              divide_up(work.channels, by_batch ? 1 : lines), true);
  return resampling_kernel(plan, "StretchedAxis", by_batch ? "true" : "false", 4);
}

Launch plan_points(const ResamplePlan& plan, ResampleArguments& arguments) {
  const portable::Resampling& work = plan.work;
  const int64_t outputs = work.batch * plan.points() * work.channels;
  const bool is_wide = std::max(arguments.image_size, outputs) > INT32_MAX / 2;
  count_items(arguments, work.batch, divide_up(work.channels, portable::resample_channels),
              is_wide);
  const std::string_view coordinate =
      plan.kind == ResamplePlan::Kind::Points ? name_of(plan.coordinate_type) : "void";
  return resampling_kernel(
      plan, "PointwiseWarp",
      fmt::format("{}, {}, {}", plan.rank, coordinate, is_wide ? "i64" : "i32"),
      plan.rank < 3 ? 6 : 4);
}

}  // namespace

Launch plan_launch(const ResamplePlan& plan) {
  const portable::Resampling& work = plan.work;
  const std::optional<portable::WarpTiles> tiles =
      work.channels <= portable::resample_channels
          ? tiles_of(plan, 6, portable::resample_box_bytes / size_of(plan.working))
          : std::nullopt;
  ResampleArguments arguments{};
  arguments.work = work;
  arguments.input = plan.input;
  arguments.output = plan.output;
  std::ranges::copy(plan.coordinates, arguments.coordinates);
  arguments.stretch = plan.stretch;
  arguments.tiles = tiles.value_or(portable::WarpTiles{});
  arguments.image_size = work.extents[0] * work.extents[1] * work.extents[2] * work.channels;
  Launch launch = tiles                                      ? plan_tiles(plan, arguments)
                  : plan.kind == ResamplePlan::Kind::Stretch ? plan_stretch(plan, arguments)
                                                             : plan_points(plan, arguments);
  launch.blocks = tiles ? arguments.items : divide_up(arguments.items, portable::resample_threads);
  launch.arguments.add(arguments);
  return launch;
}

}  // namespace skr::cuda
