#include "ops/element.hpp"

#include <cstring>

#include "base/error.hpp"
#include "graph/pass.hpp"
#include "ops/exchange.hpp"
#include "schedule/evaluate.hpp"
#include "schedule/write.hpp"

namespace skr {
namespace {

Array as_array(const Element& element) { return {element.storage, {{}, {}, element.offset}}; }

void copy_element(void* target, const void* source, DType type) {
  with_width(size_of(type), [&]<class T>(T) { std::memcpy(target, source, sizeof(T)); });
}

bool read_directly(const Element& element, void* value) {
  const GraphLock lock;
  const Node& node = element.storage->current();
  const Buffer* memory = node.host_memory();
  if (memory == nullptr || node.revision % 2 != 0) {
    return false;
  }
  copy_element(value, memory->data() + element.offset * size_of(node.type), node.type);
  return true;
}

/// Only where the host has the one copy, and nothing is waiting to read the element.
bool write_directly(const Element& element, const void* value) {
  const std::scoped_lock writing(element.storage->write_mutex());
  const GraphLock lock;
  Node& node = element.storage->current();
  const Buffer* memory = node.host_memory();
  const bool may_be_read = node.readers.head != nullptr && element.offset >= node.lowest_read &&
                           element.offset <= node.highest_read;
  if (memory == nullptr || node.kind != Node::Kind::Data || may_be_read ||
      (node.home ? node.away != nullptr : !node.prefers_host()) || Pass::any_is_reading(node)) {
    return false;
  }
  std::byte* target = memory->data() + element.offset * size_of(node.type);
  copy_element(target, value, node.type);
  if (node.type == DType::Bool) {
    *target = static_cast<std::byte>(*target != std::byte{0});
  }
  node.revision += 2;
  return true;
}

/// Whether a write may be a boundary condition, and so had better join the pending pass.
bool follows_shifts(const Storage& storage) {
  const GraphLock lock;
  return storage.current().awaits_shifts();
}

}  // namespace

Element element_at(const Array& array, int64_t position) {
  const Layout& view = array.view;
  if (position < 0 || position >= view.count()) {
    fail(SKR_ERROR_INDEX, "position {} is out of range for the {} elements of shape {}", position,
         view.count(), to_string(view.shape));
  }
  if (view.is_dense()) {
    return {array.storage, view.offset + position};
  }
  int64_t offset = view.offset;
  for (size_t axis = view.rank(); axis-- > 0; position /= view.shape[axis]) {
    offset += position % view.shape[axis] * view.strides[axis];
  }
  return {array.storage, offset};
}

void read_element(const Element& element, void* value) {
  element.storage->backend().device().require_usable();
  if (!read_directly(element, value)) {
    const Array array = as_array(element);
    note_tiny_use(array);
    download(array.source(), value);
  }
}

void write_element(const Element& element, const void* value) {
  Backend& backend = element.storage->backend();
  backend.device().require_usable();
  if (write_directly(element, value)) {
    return;
  }
  if (backend.device().is_host() && !follows_shifts(*element.storage)) {
    evaluate(element.storage->node());
    if (write_directly(element, value)) {
      return;
    }
  }
  write(as_array(element),
        full({backend.host(), false}, element.storage->type(), {}, value).source());
}

}  // namespace skr
