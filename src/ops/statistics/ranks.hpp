#pragma once

#include <optional>

#include "schedule/placement.hpp"
#include "skerry/statistics.h"

/// Medians and percentiles, as skerry/statistics.h defines them.
namespace skr {

enum class NanRule : uint8_t {
  Spreads = SKR_NAN_SPREADS,
  Skipped = SKR_NAN_SKIPPED,
  Last = SKR_NAN_LAST,
};

struct RankOptions {
  std::optional<Dims> axes;  ///< all of them by default
  bool keepdims = false;
  NanRule nan = NanRule::Spreads;
};

Array median(Backends& backends, const Array& array, DType type, const RankOptions& options);
Array percentile(Backends& backends, const Array& array, std::span<const double> percents,
                 DType type, const RankOptions& options);

}  // namespace skr
