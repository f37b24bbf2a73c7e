#pragma once

#include <optional>
#include <vector>

#include "memory/pointer_info.hpp"
#include "memory/region.hpp"

/// Everything that starts from an address, over all pools and registered foreign memory.
/// Thread-safe.
namespace skr::registry {

/// The live or registered allocation around `pointer`.
std::optional<PointerInfo> find(const void* pointer);

/// Whether the address is in a pool, live or not.
bool is_pooled(const void* pointer);

/// Frees in stream order, with no driver call. Throws, and changes nothing, unless `base` starts a
/// live allocation of `owner`'s.
void free(const void* base, Owner owner);
/// The same when `others` use it as well as its associated stream.
void free_after(const void* base, Owner owner, std::vector<StreamUse> others);
/// For a destructor in which those have thrown: waits for the device, and then frees with no need
/// of host memory. It leaves the allocation alone if the device can't wait.
void free_when_idle(Device& device, const void* base) noexcept;

/// Orders `stream` after the allocation's old stream, and associates the two. Registers a pointer
/// that it doesn't know.
void set_stream(const void* pointer, Stream& stream, Owner owner);

void add_foreign(const PointerInfo& entry);
void remove_foreign(const void* base);

}  // namespace skr::registry
