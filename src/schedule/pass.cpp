#include "schedule/pass.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/error.hpp"
#include "base/recycler.hpp"
#include "device/current_stream.hpp"
#include "schedule/evaluate.hpp"

#ifdef __SANITIZE_THREAD__
extern "C" void AnnotateIgnoreReadsBegin(const char* file, int line);
extern "C" void AnnotateIgnoreReadsEnd(const char* file, int line);
#endif

namespace skr {
namespace {

// Under the GraphLock.
IntrusiveList<Pass> passes;
uint64_t passes_made = 0;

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

/// A host copy of what lies between the view's first and last elements.
std::shared_ptr<Buffer> download_span(const Source& source) {
  Node& node = *source.node;
  const int64_t width = size_of(node.type);
  const int64_t lowest = source.view.lowest();
  return transfer(*resident(node, node.backend), static_cast<size_t>(lowest * width),
                  static_cast<size_t>((source.view.highest() + 1 - lowest) * width),
                  node.backend.host().memory());
}

/// A later write sees that the node is being read, and leaves that part of it alone.
void wait_for_write(const Node& node) {
  const auto revision = [&] {
    const GraphLock lock;
    return node.revision;
  };
  for (const uint64_t first = revision(); first % 2 != 0 && revision() == first;) {
    std::this_thread::sleep_for(std::chrono::microseconds(10));
  }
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

NodePtr make_output(Pass& pass, DType type, const Dims& shape) {
  check_shape(shape, type);
  const auto bytes = static_cast<size_t>(element_count(shape) * size_of(type));
  return make_data(pass.backend(), type, shape, pass.allocate(bytes));
}

Pass::Pass(Backend& backend) : backend_(backend), stream_(current_stream_on(backend.device())) {
  backend.device().require_usable();
  const GraphLock lock;
  passes.push(*this);
  ++passes_made;
}

uint64_t Pass::count() { return passes_made; }

Pass::~Pass() {
  const GraphLock lock;
  passes.remove(*this);
  reads_.clear();
}

size_t Pass::declare(const Source& source) {
  Node& node = *source.node;
  if (node.tiny_uses > 0 && &node.backend == &backend_ && !is_tiny(source.view)) {
    node.tiny_uses = 0;
  }
  reads_.emplace_back(source).must_wait = node.revision % 2 != 0;
  return reads_.size() - 1;
}

std::byte* Pass::locate(size_t read, Backend& where) {
  const Source& source = reads_[read].source;
  if (reads_[read].must_wait) [[unlikely]] {
    wait_for_write(*source.node);
  }
  std::shared_ptr<Buffer>& buffer = reads_[read].buffer;
  for (size_t earlier = 0; earlier < read && !buffer; ++earlier) {
    const Read& other = reads_[earlier];
    if (other.source.node == source.node && other.buffer && !other.is_part &&
        &other.buffer->memory() == &where.memory()) {
      buffer = other.buffer;
    }
  }
  Node& node = *source.node;
  if (!buffer && &where != &node.backend && where.device().is_host() &&
      node.bytes() > largest_host_copy && source.view.count() > 0 && is_tiny(source.view)) {
    buffer = host_copy_of(node);
    if (!buffer) {
      buffer = download_span(source);
      reads_[read].is_part = true;
      return buffer->data() + (source.view.offset - source.view.lowest()) * size_of(node.type);
    }
  }
  if (!buffer) {
    buffer = resident(node, where);
  }
  return buffer->data() + source.view.offset * size_of(node.type);
}

std::byte* Pass::read(const Source& source, Backend& where) {
  evaluate(source.node);
  size_t number = 0;
  {
    const GraphLock lock;
    number = declare(source);
  }
  return locate(number, where);
}

std::shared_ptr<Buffer> Pass::allocate(size_t bytes) {
  return writes_.emplace_back(make_recycled<Buffer>(backend_.memory(), bytes, stream_));
}

void Pass::begin() {
  for (const Read& read : reads_) {
    if (read.buffer) {
      read.buffer->begin_read(stream_);
    }
  }
  for (const auto& buffer : writes_) {
    buffer->begin_write(stream_);
  }
}

void Pass::end() {
  for (const Read& read : reads_) {
    if (read.buffer) {
      read.buffer->end_read(stream_);
    }
  }
  for (const auto& buffer : writes_) {
    buffer->end_write(stream_);
  }
}

bool Pass::reads_from(const Buffer& buffer) const {
  const uintptr_t begin = address_of(buffer.data());
  return std::ranges::any_of(reads_, [&](const Read& read) {
    return read.buffer && address_of(read.buffer->data()) < begin + buffer.bytes() &&
           begin < address_of(read.buffer->data()) + read.buffer->bytes();
  });
}

bool Pass::any_is_reading(const Node& node) {
  for (const Pass* pass = passes.head; pass != nullptr; pass = pass->next) {
    if (std::ranges::any_of(pass->reads_,
                            [&](const Read& read) { return read.source.node.get() == &node; })) {
      return true;
    }
  }
  return false;
}

bool Pass::others_are_reading(const Source& region) const {
  for (const Pass* pass = passes.head; pass != nullptr; pass = pass->next) {
    for (size_t i = 0; pass != this && i < pass->reads_.size(); ++i) {
      const Source& read = pass->reads_[i].source;
      if (read.node == region.node && may_overlap(read.view, region.view)) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace skr
