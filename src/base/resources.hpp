#pragma once

#include <cstdint>
#include <optional>

/// What the machine has for this process, within the limits of its control groups. The limits are
/// read once.
namespace skr {

/// The cores' worth of time that the process may use, rounded up.
std::optional<int> cpu_quota();

/// The smallest limit on memory, if there is one below what the machine has.
std::optional<int64_t> group_memory_limit();
/// That limit, or what the machine has.
int64_t memory_capacity();

/// The bytes that could be allocated without swapping or being killed.
int64_t available_memory();

/// Whether using this many more bytes would leave the control groups a little room. The system
/// would grant them anyway, and then kill the process.
bool groups_have_room(int64_t bytes);

/// Whether `ulimit` would let this many more bytes be mapped.
bool can_map(int64_t bytes);

}  // namespace skr
