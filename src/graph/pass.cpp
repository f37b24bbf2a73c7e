#include "graph/pass.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/recycler.hpp"
#include "device/current_stream.hpp"

namespace skr {
namespace {

// Under the GraphLock.
IntrusiveList<Pass> passes;
uint64_t passes_made = 0;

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

size_t Pass::declare(Source source) {
  Node& node = *source.node;
  if (node.tiny_uses > 0 && &node.backend == &backend_ && !is_tiny(source.view) &&
      !is_strip(source.view, node)) {
    node.tiny_uses = 0;
  }
  reads_.emplace_back(std::move(source)).must_wait = node.revision % 2 != 0;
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
