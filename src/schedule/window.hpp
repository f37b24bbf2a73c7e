#pragma once

#include "graph/array.hpp"
#include "schedule/planner.hpp"

namespace skr {

/// Forms the pass of a Window item and the formula of its image. `after` is a job of the Window's
/// shape that reads it, or null to store the Window alone.
Decision decide_window(const Subgraph& graph, int32_t window, const Job* after);

/// Before a new Window reads `image`: evaluates the pending ones under it, since a pass holds only
/// one. The formulas from them to the image share their pass, unless others read them too.
void settle_windows_under(const Source& image);

/// Computes a pending Window straight into `into`, if the kernel can write there: it is lent, so it
/// has no second copy to keep up and no pending readers, and it is apart from the inputs.
bool try_to_write_window(const NodePtr& window, const Array& into);

}  // namespace skr
