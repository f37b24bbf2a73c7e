#include "plan/resample_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/layout.hpp"

namespace skr {

std::optional<portable::WarpTiles> tiles_of(const ResamplePlan& plan, int side_bits,
                                            int64_t capacity) {
  if (plan.kind != ResamplePlan::Kind::Affine || plan.rank != 2) {
    return std::nullopt;
  }
  const portable::Resampling& work = plan.work;
  for (int bits = side_bits; bits >= 4; --bits) {
    const int64_t side = int64_t{1} << bits;
    portable::WarpTiles tiles{.side_bits = bits};
    for (int axis = 0; axis < 2; ++axis) {
      const double span = (std::abs(work.matrix[axis][0]) + std::abs(work.matrix[axis][1])) *
                          static_cast<double>(side - 1);
      tiles.box[axis] = static_cast<int64_t>(
          std::min(std::ceil(span) + plan.taps + 1, static_cast<double>(work.extents[axis])));
    }
    const int64_t points = std::min(side, work.outputs[0]) * std::min(side, work.outputs[1]);
    if (tiles.box[0] * (tiles.box[1] * work.channels + 1) <= capacity &&
        tiles.box[0] * tiles.box[1] <= 16 * points) {
      return tiles;
    }
  }
  return std::nullopt;
}

std::string summary(const ResamplePlan& plan) {
  const auto shape = [&](const auto& extents, int rank) {
    Dims dims{plan.work.batch};
    std::copy_n(extents, rank, std::back_inserter(dims));
    dims.push_back(plan.work.channels);
    return to_string(dims);
  };
  const bool is_of_points = plan.kind == ResamplePlan::Kind::Points;
  return fmt::format("{} {} of {} {} to {} {}\n",
                     plan.taps == 1   ? "nearest"
                     : plan.taps == 2 ? "linear"
                                      : "cubic",
                     is_of_points                              ? "sampling"
                     : plan.kind == ResamplePlan::Kind::Affine ? "warp"
                                                               : "resize",
                     name_of(plan.input_type), shape(plan.work.extents, plan.rank),
                     name_of(plan.output_type),
                     shape(plan.work.outputs, is_of_points ? 1 : plan.rank));
}

}  // namespace skr
