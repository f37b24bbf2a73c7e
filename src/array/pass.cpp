#include "array/pass.hpp"

#include <algorithm>

#include "array/evaluate.hpp"
#include "base/recycler.hpp"
#include "device/current_stream.hpp"

namespace skr {
namespace {

IntrusiveList<Pass> passes;  // under the GraphLock

/// Larger arrays don't keep a copy on a second device.
constexpr size_t largest_kept_copy = 1 * MiB;

std::shared_ptr<Buffer> transfer(Buffer& source, DeviceMemory& memory) {
  Stream& stream = current_stream_on(memory.device());
  auto copy = make_recycled<Buffer>(memory, source.bytes(), stream);
  if (memory.device().is_host()) {
    Stream& from = current_stream_on(source.memory().device());
    source.begin_read(from);
    source.memory().download(copy->data(), source.data(), source.bytes(), from);
    return copy;
  }
  source.begin_read(stream);
  if (source.memory().device().is_host()) {
    memory.upload(copy->data(), source.data(), source.bytes(), stream);
  } else {
    memory.device().enqueue_copy(copy->data(), source.data(), source.bytes(), stream);
    source.end_read(stream);
  }
  copy->end_write(stream);
  return copy;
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
  }
  std::shared_ptr<Buffer> copy = transfer(*source, backend.memory());
  const GraphLock lock;
  if (at_home) {
    // Nothing writes to a node until it has a home, so the first one to arrive is up to date.
    return node.home ? node.home : node.home = copy;
  }
  if (node.home && node.revision == revision && revision % 2 == 0 && node.borrows == 0 &&
      node.bytes() <= largest_kept_copy) {
    node.away = copy;
  }
  return copy;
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
}

Pass::~Pass() {
  const GraphLock lock;
  passes.remove(*this);
  reads_.clear();
}

size_t Pass::declare(const Source& source) {
  reads_.emplace_back(source);
  return reads_.size() - 1;
}

std::byte* Pass::locate(size_t read, Backend& where) {
  const Source& source = reads_[read].source;
  std::shared_ptr<Buffer>& buffer = reads_[read].buffer;
  for (size_t earlier = 0; earlier < read && !buffer; ++earlier) {
    const Read& other = reads_[earlier];
    if (other.source.node == source.node && other.buffer &&
        &other.buffer->memory() == &where.memory()) {
      buffer = other.buffer;
    }
  }
  if (!buffer) {
    buffer = resident(*source.node, where);
  }
  return buffer->data() + source.view.offset * size_of(source.node->type);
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
