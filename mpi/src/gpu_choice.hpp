#pragma once

#include "channel.hpp"

namespace skr::mpi {

/// Collective. The first time in a process, it sets the "device" setting to a GPU for this rank,
/// unless the user has named a device.
void choose_gpu(Channel& channel);

}  // namespace skr::mpi
