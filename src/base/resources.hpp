#pragma once

#include <cstdint>

/// What the machine has left for this process, within the limits of its control groups.
namespace skr {

/// The bytes that could be allocated without swapping or being killed.
int64_t available_memory();

}  // namespace skr
