// The device that a thread works on, its streams, and waiting for it.
#pragma once

#include <cstdint>

#include "skerry/device.h"

namespace skr::cuf {

/// The one that this thread chose with cudaSetDevice, or else Skerry's default.
skr_device current_device();
bool has_chosen_device();
void set_current_device(skr_device device);

/// Skerry's handle for a cudaStream_t of the current device. It lasts as long as the stream does.
skr_stream stream_for(intptr_t native);

intptr_t create_stream(bool blocking);
/// Gives false if create_stream didn't make it.
bool destroy_stream(intptr_t native);

/// Says that work has been left on the stream, with nothing waiting for it.
void note_work(intptr_t native);

/// Waits for all work on every stream, and prints what kernels have printed. It throws if one
/// faulted, and ends the program if one stopped.
void wait_for_device();

/// The same, for at least that stream.
void wait_for_stream(intptr_t native);

/// wait_for_device(), if any work was noted since it was last called.
void wait_for_noted_work();

/// The same for work that isn't on the legacy stream, in whose order memory is freed.
void wait_before_freeing();

}  // namespace skr::cuf
