#include "backends/cpu/window/lines.hpp"

#include <emmintrin.h>

namespace skr::cpu {

LineWriter::LineWriter(const CorrelationPlan& plan)
    : output_(plan.output),
      streams_(plan.batch * output_.rows * output_.columns * size_of(plan.type) >
               static_cast<int64_t>(16 * MiB)) {}

LineWriter::~LineWriter() { _mm_sfence(); }

// Only whole cache lines are streamed: part of one costs far more than an ordinary store.
void LineWriter::stream(std::byte* target, const std::byte* source, size_t bytes) {
  size_t done = -address_of(target) % 64;
  std::memcpy(target, source, done);
  for (; done + 64 <= bytes; done += 64) {
    for (size_t i = 0; i < 64; i += 16) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(target + done + i),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(source + done + i)));
    }
  }
  std::memcpy(target + done, source + done, bytes - done);
}

}  // namespace skr::cpu
