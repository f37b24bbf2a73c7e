#include "graph/residency.hpp"

#include "base/error.hpp"
#include "base/recycler.hpp"
#include "device/current_stream.hpp"

#ifdef __SANITIZE_THREAD__
extern "C" void AnnotateIgnoreReadsBegin(const char* file, int line);
extern "C" void AnnotateIgnoreReadsEnd(const char* file, int line);
#endif

namespace skr {
namespace {

/// Larger arrays keep a copy on a second device only while they prefer the host.
constexpr size_t largest_kept_copy = 1 * MiB;

std::shared_ptr<Buffer> transfer(Buffer& source, size_t first, size_t bytes, DeviceMemory& memory) {
  const std::byte* data = source.data() + first;
  Stream& stream = current_stream_on(memory.device());
  auto copy = make_recycled<Buffer>(memory, bytes, stream);
  if (memory.device().is_host()) {
    Stream& from = current_stream_on(source.memory().device());
    source.begin_read(from);
    source.memory().download(copy->data(), data, bytes, from);
    return copy;
  }
  source.begin_read(stream);
  if (source.memory().device().is_host()) {
    memory.upload(copy->data(), data, bytes, stream);
  } else {
    memory.device().enqueue_copy(copy->data(), data, bytes, stream);
    source.end_read(stream);
  }
  copy->end_write(stream);
  return copy;
}

/// Copies a whole buffer as a sequence lock's reader does. Another thread may be writing a part
/// that the caller's pass doesn't read; the node's revision then changes, and the copy isn't kept.
std::shared_ptr<Buffer> transfer_optimistically(Buffer& source, DeviceMemory& memory) {
#ifdef __SANITIZE_THREAD__
  struct UncheckedReads {
    UncheckedReads() { AnnotateIgnoreReadsBegin(__FILE__, __LINE__); }
    ~UncheckedReads() { AnnotateIgnoreReadsEnd(__FILE__, __LINE__); }
  } const unchecked;
#endif
  return transfer(source, 0, source.bytes(), memory);
}

}  // namespace

std::shared_ptr<Buffer> resident(Node& node, Backend& backend) {
  const bool at_home = &backend == &node.backend;
  std::shared_ptr<Buffer> source;
  uint64_t revision = 0;
  {
    const GraphLock lock;
    const std::shared_ptr<Buffer>& there = at_home ? node.home : node.away;
    if (there && &there->memory() == &backend.memory()) {
      return there;
    }
    source = node.home ? node.home : node.away;
    revision = node.revision;
    if (at_home) {
      node.tiny_uses = 0;  // which stops writes on the host, so that the copy can catch up
    }
  }
  std::shared_ptr<Buffer> copy = transfer_optimistically(*source, backend.memory());
  const GraphLock lock;
  const bool is_current = node.revision == revision && revision % 2 == 0;
  if (at_home) {
    if (!node.home && is_current) {
      node.home = copy;
      if (node.bytes() > largest_kept_copy) {
        node.away.reset();
      }
    }
    return node.home ? node.home : copy;
  }
  if (node.home && is_current && node.borrows == 0 &&
      (node.bytes() <= largest_kept_copy || (backend.device().is_host() && node.prefers_host()))) {
    node.away = copy;
  }
  return copy;
}

std::shared_ptr<Buffer> host_copy_of(Node& node) {
  {
    const GraphLock lock;
    if (node.host_memory() != nullptr) {
      return node.away;
    }
    if (!node.prefers_host()) {
      return nullptr;
    }
  }
  try {
    return resident(node, node.backend.host());
  } catch (const Error& error) {
    if (error.status() != SKR_ERROR_OUT_OF_MEMORY) {
      throw;
    }
    const GraphLock lock;
    node.tiny_uses = 0;
    return nullptr;
  }
}

std::shared_ptr<Buffer> download_span(const Source& source) {
  Node& node = *source.node;
  const int64_t width = size_of(node.type);
  const int64_t lowest = source.view.lowest();
  return transfer(*resident(node, node.backend), static_cast<size_t>(lowest * width),
                  static_cast<size_t>((source.view.highest() + 1 - lowest) * width),
                  node.backend.host().memory());
}

}  // namespace skr
