#include "backends/cpu/window/lines.hpp"

#include <emmintrin.h>

namespace skr::cpu {

LineWriter::LineWriter(const WindowPlan& window)
    : output_(window.core.output),
      streams_(window.core.batch * output_.rows * output_.columns * size_of(window.core.type) >
               static_cast<int64_t>(16 * MiB)),
      consumer_(window.has_consumer() ? std::make_unique<Consumer>(window) : nullptr) {}

void LineWriter::flush() const {
  if (consumer_) {
    consumer_->flush();
  }
  _mm_sfence();
}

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
