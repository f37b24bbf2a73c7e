#pragma once

#include <span>

#include "graph/array.hpp"

/// A walk is a thread's run of calls on rows, columns or other strips of matrices that "auto" put
/// on a GPU, with no large work there in between. Each such call costs a launch or a round trip.
/// Once they have cost about what moving the matrices does, the walk goes on on the host.
///
/// It goes by the calls alone, and never by what has been evaluated, so fusion can't change where
/// an operation runs.
namespace skr {

/// Whether "auto" put the array on a GPU, and so may move its contents.
bool is_movable(const Array& array);

/// Counts a call with these operands. Returns whether the walk is on the host, and they are all
/// small enough to go along.
bool note_step(std::span<const Array> operands);

/// Whether this thread's walk is on the host, and has the movable array with it.
bool walks_on_host(const Array& array);

/// For large work on a GPU.
void end_walk();

}  // namespace skr
