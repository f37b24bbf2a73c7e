#include "base/host_copy.hpp"

#include <emmintrin.h>

#include <algorithm>
#include <cstring>

#include "base/arithmetic.hpp"
#include "base/parallel.hpp"

namespace skr {

bool ranges_overlap(const void* a, const void* b, size_t bytes) {
  return address_of(a) < address_of(b) + bytes && address_of(b) < address_of(a) + bytes;
}

void copy_on_host(void* target, const void* source, size_t bytes) {
  if (ranges_overlap(target, source, bytes)) {
    std::memmove(target, source, bytes);
    return;
  }
  parallel_for(static_cast<int64_t>(bytes), 2 * MiB, [&](int64_t begin, int64_t end) {
    std::memcpy(static_cast<std::byte*>(target) + begin,
                static_cast<const std::byte*>(source) + begin, static_cast<size_t>(end - begin));
  });
}

void copy_streaming(std::byte* target, const std::byte* source, size_t bytes) {
  constexpr size_t line = 64;
  size_t at = std::min(bytes, round_up(address_of(target), line) - address_of(target));
  std::memcpy(target, source, at);
  for (; at + line <= bytes; at += line) {
    const auto* from = reinterpret_cast<const __m128i*>(source + at);
    auto* to = reinterpret_cast<__m128i*>(target + at);
    for (size_t part = 0; part < line / sizeof(__m128i); ++part) {
      _mm_stream_si128(to + part, _mm_loadu_si128(from + part));
    }
  }
  std::memcpy(target + at, source + at, bytes - at);
}

void finish_streaming() { _mm_sfence(); }

}  // namespace skr
