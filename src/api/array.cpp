#include "api/objects.hpp"
#include "ops/element.hpp"
#include "ops/elementwise.hpp"
#include "ops/exchange.hpp"
#include "ops/host_borrow.hpp"
#include "runtime/runtime.hpp"
#include "schedule/walk.hpp"
#include "schedule/write.hpp"

using namespace skr;
using namespace skr::api;

namespace {

Element find_element(skr_array array, int64_t position, const void* value, int64_t bytes,
                     bool writable) {
  Element element;
  Arrays::inspect(array, [&](const Array& found) {
    if (writable && (found.storage->read_only() || !found.view.is_dense())) {
      require_writable(found);
    }
    element = element_at(found, position);
  });
  require_address(value, "value");
  if (const DType type = element.storage->type(); bytes != size_of(type)) {
    fail(SKR_ERROR_ARGUMENT, "an element of {} takes {} bytes, but the value has {}", name_of(type),
         size_of(type), bytes);
  }
  return element;
}

Array wanted(skr_array array) {
  Array found = Arrays::get(array);
  send_if_elsewhere(found);
  return found;
}

}  // namespace

skr_status skr_array_upload(skr_dtype dtype, int32_t rank, const int64_t* shape, const void* data,
                            skr_device device, skr_array* array) {
  return returning_array(array, [&] {
    const Dims dims = to_shape(rank, shape, to_dtype(dtype));
    if (element_count(dims) > 0) {
      require_address(data, "data");
    }
    return upload(place_new(runtime(), device, element_count(dims)), to_dtype(dtype), dims, data);
  });
}

skr_status skr_array_full(skr_dtype dtype, int32_t rank, const int64_t* shape, const void* value,
                          skr_device device, skr_array* array) {
  return returning_array(array, [&] {
    const Dims dims = to_shape(rank, shape, to_dtype(dtype));
    require_address(value, "value");
    return full(place_new(runtime(), device, element_count(dims)), to_dtype(dtype), dims, value);
  });
}

skr_status skr_scalar(skr_dtype dtype, const void* value, skr_array* array) {
  return returning_array(array, [&] {
    require_address(value, "value");
    return full({runtime().host(), false}, to_dtype(dtype), {}, value);
  });
}

skr_status skr_array_wrap(skr_dtype dtype, int32_t rank, const int64_t* shape,
                          const int64_t* strides, void* data, skr_device device, skr_array* array) {
  return returning_array(array, [&] {
    const Dims dims = to_shape(rank, shape, to_dtype(dtype));
    if (element_count(dims) > 0) {
      require_address(data, "data");
    }
    return wrap(runtime().find(device), to_dtype(dtype), dims,
                strides != nullptr ? to_dims(rank, strides, "strides") : dense_strides(dims),
                static_cast<std::byte*>(data));
  });
}

skr_status skr_array_download(skr_array array, void* data, int64_t bytes) {
  return guarded([&] {
    const Array source = wanted(array);
    const int64_t size = source.view.count() * size_of(source.type());
    if (bytes != size) {
      fail(SKR_ERROR_ARGUMENT, "shape {} of {} takes {} bytes, but the buffer has {}",
           to_string(source.shape()), name_of(source.type()), size, bytes);
    }
    if (size > 0) {
      require_address(data, "data");
    }
    if (is_small(source.view)) {
      note_step({&source, 1});
    }
    note_tiny_use(source);
    download(source.source(), data);
  });
}

skr_status skr_array_get_element(skr_array array, int64_t position, void* value, int64_t bytes) {
  return guarded([&] { read_element(find_element(array, position, value, bytes, false), value); });
}

skr_status skr_array_set_element(skr_array array, int64_t position, const void* value,
                                 int64_t bytes) {
  return guarded([&] { write_element(find_element(array, position, value, bytes, true), value); });
}

skr_status skr_array_to_device(skr_array array, skr_device device, skr_array* copy) {
  return returning_array(copy, [&] {
    const Array source = Arrays::get(array);
    return copy_to(place_new(runtime(), device, source.view.count()), source, source.type());
  });
}

skr_status skr_array_share(skr_array array, skr_array* shared) {
  return returning_array(shared, [&] { return Arrays::get(array); });
}

skr_status skr_array_release(skr_array array) {
  return repaying([&] { Arrays::remove(array); });
}

skr_status skr_array_describe(skr_array array, skr_array_info* info) {
  return guarded([&] {
    Arrays::inspect(array, [&](const Array& found) {
      skr_array_info& value = cleared(info, "info");
      value.dtype = static_cast<skr_dtype>(found.type());
      value.rank = static_cast<int32_t>(found.view.rank());
      value.device = found.backend().device().id();
      value.writable = found.storage->read_only() || may_repeat(found.view) ? 0 : 1;
      value.count = found.view.count();
      for (size_t axis = 0; axis < found.view.rank(); ++axis) {
        value.shape[axis] = found.view.shape[axis];
        value.strides[axis] = found.view.strides[axis];
      }
    });
  });
}

skr_status skr_assign(skr_array target, skr_array source) {
  return guarded([&] {
    const Array from = Arrays::get(source);
    assign(Arrays::get(target), from);
  });
}

skr_status skr_eval(skr_array array) {
  return guarded([&] { materialize(wanted(array)); });
}

skr_status skr_eval_later(skr_array array) {
  return guarded([&] {
    const Array found = Arrays::get(array);
    found.backend().device().require_usable();
    hold_back(found, Hold::Variable);
  });
}

skr_status skr_array_get_stream(skr_array array, skr_stream* stream) {
  return guarded([&] {
    required(stream, "stream");
    const std::shared_ptr<Buffer> buffer = materialize(wanted(array));
    const std::shared_ptr<Stream> associated = buffer->stream();
    StreamLease lease = associated->retired() ? StreamLease() : StreamLease(associated);
    if (!lease) {
      Stream& fallback = associated->device().default_stream();
      buffer->hand_to(fallback);
      lease = StreamLease(fallback.shared_from_this());
    }
    *stream = Streams::add(std::move(lease));
  });
}

skr_status skr_array_set_stream(skr_array array, skr_stream stream) {
  return guarded([&] {
    const Array found = wanted(array);
    const StreamLease lease = usable_stream(stream);
    const Device& device = found.backend().device();
    if (&device == &lease->device()) {
      materialize(found)->hand_to(*lease);
    } else if (found.storage->by_hand()) {
      device.require_usable();
      fail(SKR_ERROR_ARGUMENT, "the array was placed on {}, but the stream is on {}", device.name(),
           lease->device().name());
    }
  });
}

skr_status skr_array_borrow(skr_array array, int32_t writable, void** data, skr_borrow* borrow) {
  return guarded([&] {
    required(data, "data");
    required(borrow, "borrow");
    send_held();
    const auto loan = std::make_shared<Borrow>(Arrays::get(array), writable != 0);
    *borrow = Borrows::add(loan);
    *data = loan->data();
  });
}

skr_status skr_array_borrow_host(skr_array array, int32_t writable, void** data,
                                 skr_borrow* borrow) {
  return guarded([&] {
    required(data, "data");
    required(borrow, "borrow");
    send_held();
    const auto visit = std::make_shared<HostBorrow>(Arrays::get(array), writable != 0);
    *borrow = Borrows::add({visit, &visit->loan()});
    *data = visit->loan().data();
  });
}

skr_status skr_borrow_release(skr_borrow borrow) {
  return repaying([&] { Borrows::remove(borrow); });
}
