#pragma once

#include "graph/array.hpp"
#include "schedule/planner.hpp"

/// Passes around a core, which is a Window or an Fft: one formula computes its first input, and
/// another takes its outputs.
namespace skr {

/// Forms the pass of a core and the formula of its input. `after` is a job of the core's shape that
/// reads it, or null to store the core alone.
Decision decide_core(const Subgraph& graph, int32_t core, const Job* after);

/// The source, or a pending copy of it, as something that has or will have memory of the type.
Source as_elements(Backend& backend, DType type, Source source, bool needs_copy = false);

/// Before a new core reads `input`, since a pass holds only one: sends the thread's latest if
/// nothing reads it, and evaluates those under the input. The formulas from them to the input share
/// their pass, unless others read them too.
void make_way_for_core(Backend& backend, const Source& input);

/// As held_result, for the core that is now the thread's latest.
Array held_core(NodePtr node, bool by_hand);

/// Computes a pending Window straight into `into`, if the kernel can write there: it is lent, so it
/// has no second copy to keep up and no pending readers, and it is apart from the inputs.
bool try_to_write_window(const NodePtr& window, const Array& into);

}  // namespace skr
