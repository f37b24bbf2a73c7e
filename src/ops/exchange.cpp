#include "ops/exchange.hpp"

#include <cstring>

#include "base/error.hpp"
#include "device/current_stream.hpp"
#include "device/drain.hpp"
#include "graph/pass.hpp"
#include "memory/registry.hpp"
#include "ops/small_pick.hpp"
#include "schedule/evaluate.hpp"
#include "schedule/walk.hpp"
#include "schedule/write.hpp"

namespace skr {
namespace {

/// The layout of wrapped memory, from its lowest element.
Layout check_strides(const Dims& shape, const Dims& strides, DType type) {
  int64_t span = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    constexpr int64_t max_span = int64_t{1} << 56;
    int64_t reach = 0;
    if (strides[axis] < -max_span || strides[axis] > max_span ||
        __builtin_mul_overflow(std::abs(strides[axis]), std::max<int64_t>(shape[axis], 1),
                               &reach) ||
        reach > max_span || span + reach > max_span) {
      fail(SKR_ERROR_SHAPE, "shape {} with strides {} of {} is too large: its size overflows",
           to_string(shape), to_string(strides), name_of(type));
    }
    span += reach;
  }
  Layout view{shape, strides, 0};
  view.offset = view.count() == 0 ? 0 : -view.lowest();
  return view;
}

void check_reachable(Device& device, const std::byte* first, size_t bytes) {
  const std::optional<PointerInfo> known = registry::find(first);
  const void* address = first;
  if (known && known->bytes != 0 && first + bytes > known->base + known->bytes) {
    fail(SKR_ERROR_ARGUMENT, "the array needs {} bytes at {}, but the allocation has only {}",
         bytes, address, known->base + known->bytes - first);
  }
  if (!known && registry::is_pooled(first)) {
    fail(SKR_ERROR_UNKNOWN_POINTER, "the memory at {} isn't allocated", address);
  }
  const bool reachable = device.is_host() ? !known || known->stream->device().is_host() ||
                                                known->kind != MemoryKind::Device
                                          : device.classify(first) != MemoryKind::Host;
  if (!reachable) {
    fail(SKR_ERROR_ARGUMENT, "{} can't address the memory at {}", device.name(), address);
  }
}

}  // namespace

Array upload(const Place& place, DType type, const Dims& shape, const void* data) {
  const auto bytes = static_cast<size_t>(element_count(shape) * size_of(type));
  Pass pass(bytes <= largest_host_copy ? place.backend.host() : place.backend);
  std::shared_ptr<Buffer> buffer = pass.allocate(bytes);
  if (bytes > 0) {
    pass.order([&] { buffer->memory().upload(buffer->data(), data, bytes, pass.stream()); });
  }
  const auto* values = static_cast<const uint8_t*>(data);
  if (type == DType::Bool && std::any_of(values, values + bytes, [](uint8_t x) { return x > 1; })) {
    const NodePtr raw = make_data(place.backend, DType::U8, shape, std::move(buffer));
    return Array::of(make_copy(place.backend, type, whole(raw)), place.by_hand);
  }
  return Array::of(make_data(place.backend, type, shape, std::move(buffer)), place.by_hand);
}

Array full(const Place& place, DType type, const Dims& shape, const void* value) {
  ScalarBits bits{};
  std::memcpy(bits.data(), value, static_cast<size_t>(size_of(type)));
  if (type == DType::Bool) {
    bits[0] = bits[0] != 0 ? 1 : 0;
  }
  return Array::of(make_constant(place.backend, type, shape, bits), place.by_hand);
}

Array zeros(const Place& place, DType type, const Dims& shape) {
  check_shape(shape, type);
  return Array::of(make_constant(place.backend, type, shape, {}), place.by_hand);
}

Array wrap(Backend& backend, DType type, const Dims& shape, const Dims& strides, std::byte* data,
           bool read_only) {
  const Layout view = check_strides(shape, strides, type);
  const int64_t alignment = std::min<int64_t>(size_of(type), backend.device().is_host() ? 8 : 16);
  if (address_of(data) % static_cast<size_t>(alignment) != 0) {
    fail(SKR_ERROR_ARGUMENT, "the address {} isn't aligned for {}, which needs a multiple of {}",
         static_cast<void*>(data), name_of(type), alignment);
  }
  const int64_t span = view.count() == 0 ? 0 : view.highest() + 1;
  const auto bytes = static_cast<size_t>(span * size_of(type));
  std::byte* first = data - view.offset * size_of(type);
  if (bytes > 0) {
    check_reachable(backend.device(), first, bytes);
  }
  NodePtr node = make_data(backend, type, {span},
                           std::make_shared<Buffer>(backend.memory(), first, bytes,
                                                    current_stream_on(backend.device())));
  node->borrows = 1;
  return {std::make_shared<Storage>(std::move(node), true, read_only), view};
}

void download(const Source& source, void* data) {
  Node& node = *source.node;
  node.backend.device().require_usable();
  const auto bytes = static_cast<size_t>(source.view.count() * size_of(node.type));
  if (bytes == 0 || try_to_copy_out(source, data)) {
    return;
  }
  if (const Source part = narrowed(source); part.node != source.node) {
    return download(part, data);
  }
  bool is_constant = false;
  bool prefers_host = false;
  {
    const GraphLock lock;
    is_constant = node.kind == Node::Kind::Constant;
    prefers_host = node.prefers_host();
  }
  if (!source.view.is_dense() || (is_constant && source.view.count() < node.count)) {
    download(whole(make_copy(prefers_host ? node.backend.host() : node.backend, node.type, source)),
             data);
    return;
  }
  Pass pass(prefers_host || node.bytes() <= largest_host_copy ? node.backend.host() : node.backend);
  const std::byte* from = read(pass, source);
  pass.order([&] { pass.backend().memory().download(data, from, bytes, pass.stream()); });
}

std::shared_ptr<Buffer> materialize(const Array& array) {
  const NodePtr node = array.storage->node();
  node->backend.device().require_usable();
  if (is_movable(array) && !is_small(Layout::dense(node->shape))) {
    end_walk();
  }
  evaluate_in_company(node);
  for (;;) {
    std::shared_ptr<Buffer> buffer = resident(*node, node->backend);
    const GraphLock lock;
    if (buffer == node->home) {
      return buffer;
    }
  }
}

Borrow::Borrow(const Array& array, bool writable, std::shared_ptr<Stream> stream)
    : writable_(writable), stream_(std::move(stream)) {
  if (writable) {
    require_writable(array);
  }
  {
    const std::scoped_lock writing(array.storage->write_mutex());
    const GraphLock lock;
    if (writable) {
      leave_costly_readers(array);
    }
    node_ = array.storage->node();
    ++node_->borrows;
  }
  try {
    buffer_ = materialize(array);
    for (bool settled = !writable; !settled;) {
      std::vector<NodePtr> readers;
      {
        const Pass observer(node_->backend);
        const GraphLock lock;
        readers = pending_readers({node_, array.view});
        settled = readers.empty() && !observer.others_are_reading({node_, array.view});
        if (settled) {
          node_->kind = Node::Kind::Data;
          node_->away.reset();
          node_->tiny_uses = 0;
          node_->revision += 2;
        }
      }
      for (const NodePtr& reader : readers) {
        evaluate(reader, "what it reads is about to be lent for writing");
      }
      if (!settled && readers.empty()) {
        std::this_thread::yield();
      }
    }
    Stream& user = stream_ ? *stream_ : current_stream_on(node_->backend.device());
    writable ? buffer_->begin_write(user) : buffer_->begin_read(user);
  } catch (...) {
    end_loan();
    throw;
  }
  data_ =
      buffer_->data() + (array.view.count() > 0 ? array.view.offset * size_of(array.type()) : 0);
}

Borrow::~Borrow() {
  try {
    record_use();
  } catch (const std::exception&) {
    drain(node_->backend.device());
  }
  end_loan();
}

void Borrow::record_use() {
  Stream& current = current_stream_on(node_->backend.device());
  Stream& user = stream_ ? *stream_ : current;
  // As a reader too, so that the use stays on record whoever writes next.
  buffer_->end_read(user);
  // The user's stream may have been destroyed, so the current one stands in as the writer. That
  // holds it up, which is of no use once no array is left to read what was written.
  if (writable_ && (&user == &current || node_->named)) {
    current.wait_for(user, user.mark());
    buffer_->begin_read(current);
    buffer_->end_write(current);
  }
}

void Borrow::end_loan() noexcept {
  const GraphLock lock;
  --node_->borrows;
  node_->revision += 2;
}

}  // namespace skr
