#pragma once

#include <cstddef>

namespace skr {

bool ranges_overlap(const void* a, const void* b, size_t bytes);

/// memmove, on several threads where that helps.
void copy_on_host(void* target, const void* source, size_t bytes);

/// memcpy that bypasses the cache, and so doesn't first read the lines that it overwrites. Call
/// finish_streaming() before another thread or a device reads the target.
void copy_streaming(std::byte* target, const std::byte* source, size_t bytes);
void finish_streaming();

}  // namespace skr
