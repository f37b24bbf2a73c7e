#include "api/objects.hpp"
#include "device/current_stream.hpp"
#include "ops/exchange.hpp"
#include "runtime/runtime.hpp"

using namespace skr;
using namespace skr::api;

namespace {

constexpr uint32_t major_version = 1;
constexpr uint64_t read_only_flag = 1;
constexpr uintptr_t no_hand_over = ~uintptr_t{0};
enum DeviceType : int32_t { Cpu = 1, Cuda = 2, CudaHost = 3, CudaManaged = 13 };

DType type_of(const skr_dlpack_tensor& tensor) {
  for (const TypeInfo& each : type_table) {
    if (tensor.type_code == each.kind.dlpack_code && tensor.type_bits == 8 * each.bytes &&
        tensor.type_lanes == 1) {
      return each.type;
    }
  }
  fail(SKR_ERROR_TYPE,
       "Skerry has no type like the tensor's (DLPack code {}, bits {}, lanes {}): it takes bool, "
       "integers of 8 to 64 bits, and real and complex f32 and f64",
       tensor.type_code, tensor.type_bits, tensor.type_lanes);
}

skr_device device_of(const skr_dlpack_tensor& tensor) {
  if (tensor.device_type == Cpu || tensor.device_type == CudaHost) {
    return SKR_DEVICE_CPU;
  }
  if (tensor.device_type != Cuda && tensor.device_type != CudaManaged) {
    fail(SKR_ERROR_NOT_SUPPORTED, "DLPack device type {} is neither the CPU's nor CUDA's",
         tensor.device_type);
  }
  if (tensor.device_id < 0 || tensor.device_id > INT32_MAX - SKR_DEVICE_CUDA) {
    fail(SKR_ERROR_ARGUMENT, "the tensor's device, {}, is not the number of a GPU",
         tensor.device_id);
  }
  return SKR_DEVICE_CUDA + tensor.device_id;
}

/// CuPy divides a negative stride's bytes by the element's size as if they were unsigned. Such a
/// stride would span over 2^63 bytes, so it can mean nothing else.
Dims strides_of(const skr_dlpack_tensor& tensor, const Dims& shape, DType type) {
  if (tensor.strides == nullptr) {
    return dense_strides(shape);
  }
  Dims strides = to_dims(tensor.rank, tensor.strides, "strides");
  for (int64_t& stride : strides) {
    uint64_t bytes = 0;
    if (!__builtin_mul_overflow(stride, size_of(type), &bytes)) {
      stride = static_cast<int64_t>(bytes) / size_of(type);
    }
  }
  return strides;
}

/// Null for an empty tensor, whose address may be anything.
std::byte* first_element(const skr_dlpack_tensor& tensor, const Dims& shape) {
  if (element_count(shape) == 0) {
    return nullptr;
  }
  require_address(tensor.data, "tensor->data");
  uintptr_t address = 0;
  if (__builtin_add_overflow(address_of(tensor.data), tensor.byte_offset, &address)) {
    fail(SKR_ERROR_ARGUMENT, "the tensor's byte_offset, {}, overflows its address",
         tensor.byte_offset);
  }
  return reinterpret_cast<std::byte*>(address);
}

/// The stream that the other library works on.
std::shared_ptr<Stream> their_stream(Device& device, void* native) {
  device.require_usable();
  return device.is_host() || address_of(native) == no_hand_over
             ? current_stream_on(device).shared_from_this()
             : device.find_stream(native);
}

void call_deleter(void* tensor) {
  if (const auto deleter = static_cast<skr_dlpack_tensor*>(tensor)->deleter) {
    deleter(static_cast<DLManagedTensorVersioned*>(tensor));
  }
}

/// A tensor, with everything that it points to.
class Export {
 public:
  Export(const Array& array, bool writable, void* native_stream)
      : loan_(array, writable, their_stream(array.backend().device(), native_stream)),
        view_(array.view) {
    const Device& device = array.backend().device();
    tensor_ = {.major_version = major_version,
               .minor_version = 0,
               .manager_context = this,
               .deleter = destroy,
               .flags = writable ? 0 : read_only_flag,
               .data = view_.count() > 0 ? loan_.data() : nullptr,
               .device_type = device.is_host() ? Cpu : Cuda,
               .device_id = device.is_host() ? 0 : device.id() - SKR_DEVICE_CUDA,
               .rank = static_cast<int32_t>(view_.rank()),
               .type_code = info_of(array.type()).kind.dlpack_code,
               .type_bits = static_cast<uint8_t>(8 * size_of(array.type())),
               .type_lanes = 1,
               .shape = view_.shape.data(),
               .strides = view_.strides.data(),
               .byte_offset = 0};
  }

  DLManagedTensorVersioned* tensor() {
    return reinterpret_cast<DLManagedTensorVersioned*>(&tensor_);
  }

 private:
  static void destroy(DLManagedTensorVersioned* tensor) noexcept {
    if (tensor != nullptr) {
      delete static_cast<Export*>(reinterpret_cast<skr_dlpack_tensor*>(tensor)->manager_context);
      repay_lenders();
    }
  }

  Borrow loan_;
  Layout view_;
  skr_dlpack_tensor tensor_{};
};

}  // namespace

skr_status skr_dlpack_import(DLManagedTensorVersioned* tensor, void* native_stream,
                             skr_array* array) {
  return guarded([&] {
    required(array, "array");
    const auto& given = required(reinterpret_cast<const skr_dlpack_tensor*>(tensor), "tensor");
    if (given.major_version != major_version) {
      fail(SKR_ERROR_NOT_SUPPORTED, "the tensor is of DLPack {}.{}, but Skerry takes {}.x",
           given.major_version, given.minor_version, major_version);
    }
    const DType type = type_of(given);
    const Dims shape = to_shape(given.rank, given.shape, type);
    const Dims strides = strides_of(given, shape, type);
    Backend& backend = runtime().find(device_of(given));

    const std::shared_ptr<Stream> producer = their_stream(backend.device(), native_stream);
    if (Stream& current = current_stream_on(backend.device()); &current != producer.get()) {
      current.wait_for(*producer->record(false));
    }
    const Array imported = wrap(backend, type, shape, strides, first_element(given, shape),
                                (given.flags & read_only_flag) != 0);
    const std::shared_ptr<Buffer> buffer = materialize(imported);
    auto lender = std::make_unique<Lender>();
    lender->give_back = call_deleter;
    lender->context = tensor;
    *array = Arrays::add(imported);
    buffer->set_lender(std::move(lender));  // only now that nothing can fail
  });
}

skr_status skr_dlpack_export(skr_array array, int32_t writable, void* native_stream,
                             DLManagedTensorVersioned** tensor) {
  return guarded([&] {
    required(tensor, "tensor");
    send_held();
    *tensor = (new Export(Arrays::get(array), writable != 0, native_stream))->tensor();
  });
}
