#pragma once

#include "backends/cuda/map/expression_code.hpp"
#include "plan/map_plan.hpp"

/// What the launches that are built on map/map.cuh share.
namespace skr::cuda {

/// The parts of a Program that differ between the kinds of map.
struct MapParts {
  SmallVector<uint16_t, 2> results;
  std::string stores;
  std::string surrounding = "void";
  /// Not empty for a transposed map.
  std::string tiling;
  /// What goes before the Program.
  std::string declarations;
};

MapParts parts_of(const MapPlan& plan);
std::string map_source(const ExpressionCode& code, int unroll, const MapParts& parts);

/// Enough groups to put 32 bytes in flight for each thread, within `positions`.
int unroll_for(const ExpressionCode& code, int positions);

/// How many runs of blocks take turns. Where a large operand repeats along the first axis, one run
/// for each repeat lets them share it while it is still in cache.
int64_t runs_for(const Expression& expression);

/// A launch with its key.
Launch start_launch(Family family, const MapPlan& plan, const ExpressionCode& code);
/// Gives a launch that isn't transposed its arguments and blocks.
void cover(Launch& launch, const ExpressionCode& code, int unroll, int64_t runs,
           const std::optional<Surround>& surround);
/// Returns how many thread blocks copy it.
int64_t add_surround(Arguments& arguments, const std::optional<Surround>& surround);

}  // namespace skr::cuda
