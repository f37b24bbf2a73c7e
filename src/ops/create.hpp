#pragma once

#include "schedule/placement.hpp"

/// Arrays made from a rule, as skerry/create.h defines them.
namespace skr {

/// Each element is where `view` says that it lies, as i64. Only for use as an operand.
Array positions(const Place& place, const Layout& view);

Array sequence(Backends& backends, const Place& place, DType type, const Dims& shape,
               const void* start, const void* step);
Array linspace(Backends& backends, const Place& place, DType type, double first, double last,
               int64_t count);
Array eye(Backends& backends, const Place& place, DType type, const Dims& shape, int64_t offset);

/// Which random numbers an array holds: those from `skip` on, in the sequence that `seed` names.
struct Draw {
  uint64_t seed;
  uint64_t skip;
};
Array uniform(Backends& backends, const Place& place, DType type, const Dims& shape, Draw draw);
Array normal(Backends& backends, const Place& place, DType type, const Dims& shape, Draw draw);

}  // namespace skr
