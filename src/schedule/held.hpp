#pragma once

#include "graph/array.hpp"

/// Work that its call would have enqueued, held back so that it can share a pass with what follows.
namespace skr {

/// Has send_held evaluate the array as it is now, on the stream that is current now.
void hold_back(const Array& array, Hold hold);

/// A new array of a pending node that has its inputs, held back as Hold::Result.
Array held_result(NodePtr node, bool by_hand);

/// Enqueues what is held back: everything, or only what is for one stream. A result that can't be
/// evaluated stays as it is, for its next use to report. It throws only if it is interrupted,
/// and what it hasn't sent is then still held back.
void send_held(const Stream* only = nullptr);

/// Sends a core that is held back for the back end's current stream, unless a pending result
/// reads it. The storage may be null.
void send_if_unread(const std::shared_ptr<Storage>& storage, Backend& backend);

/// Before the array is evaluated by name: sends its held-back work, if that is for another stream
/// than the current one.
void send_if_elsewhere(const Array& array);

}  // namespace skr
