#include "operand.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <functional>
#include <numeric>

#include "refusal.hpp"

namespace skr::vector {
namespace {

uintptr_t address(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

int64_t bytes_left(const skr_memory_info& allocation, const void* pointer) {
  return allocation.bytes - static_cast<int64_t>(address(pointer) - address(allocation.base));
}

// An asynchronous msync does nothing but fail on a range with unmapped pages.
bool is_mapped(const void* pointer, int64_t bytes) {
  const uintptr_t offset = address(pointer) % static_cast<uintptr_t>(getpagesize());
  void* page = reinterpret_cast<void*>(address(pointer) - offset);
  return msync(page, offset + bytes, MS_ASYNC) == 0 || errno != ENOMEM;
}

std::optional<skr_memory_info> find_allocation(const char* role, const void* pointer, Side side) {
  if (pointer == nullptr) {
    refuse(SKR_ERROR_NULL_POINTER, "the ", role, " is NULL");
  }
  skr_memory_info allocation{};
  allocation.size = sizeof allocation;
  const skr_status status = skr_memory_describe(pointer, &allocation);
  if (status == SKR_ERROR_UNKNOWN_POINTER) {
    if (side == Side::Device) {
      refuse(status, "the ", role, ", ", pointer, ", isn't in a live CudaMalloc allocation");
    }
    return std::nullopt;
  }
  check(status);
  if (side == Side::Host && allocation.kind == SKR_MEMORY_DEVICE) {
    refuse(SKR_ERROR_ARGUMENT, "the ", role, ", ", pointer,
           ", is device memory, but this kind of copy needs host memory there");
  }
  if (side == Side::Device && allocation.kind == SKR_MEMORY_HOST) {
    refuse(SKR_ERROR_ARGUMENT, "the ", role, ", ", pointer, ", is host memory, not device memory");
  }
  return allocation;
}

skr_stream_info describe(skr_stream stream) {
  skr_stream_info info{};
  info.size = sizeof info;
  check(skr_stream_describe(stream, &info));
  return info;
}

}  // namespace

std::optional<skr_memory_info> locate(const char* role, const void* pointer, int64_t bytes,
                                      Side side) {
  const auto allocation = find_allocation(role, pointer, side);
  if (allocation && bytes > bytes_left(*allocation, pointer)) {
    refuse(SKR_ERROR_ARGUMENT, "the ", role, " is too small: the call needs ", bytes, " bytes at ",
           pointer, ", where there are ", bytes_left(*allocation, pointer));
  }
  if (!allocation && !is_mapped(pointer, bytes)) {
    refuse(SKR_ERROR_UNKNOWN_POINTER, "the ", role, ", ", bytes, " bytes at ", pointer,
           ", is neither host memory nor in a live CudaMalloc allocation");
  }
  return allocation;
}

Stream working_stream(skr_device device) {
  skr_stream stream = 0;
  check(skr_stream_get_current(&stream));
  if (Stream current(stream); stream != 0 && describe(stream).device == device) {
    return current;
  }
  check(skr_stream_wrap(device, nullptr, &stream));
  return Stream(stream);
}

void hand_over(const skr_memory_info& allocation, const Stream& stream) {
  const skr_stream_info info = describe(stream.get());
  if (info.device == allocation.device && info.id != allocation.stream_id) {
    check(skr_memory_set_stream(allocation.base, stream.get()));
  }
}

Array wrap_doubles(const char* role, const double* pointer, std::initializer_list<int64_t> shape) {
  const void* start = pointer;
  const auto allocation = find_allocation(role, start, Side::Device).value_or(skr_memory_info{});
  if (address(start) % alignof(double) != 0) {
    refuse(SKR_ERROR_ARGUMENT, "the ", role, ", ", start, ", isn't aligned to 8 bytes");
  }
  // Counted in doubles, since the product of two ints can overflow 64 bits as bytes.
  const int64_t count = std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
  const int64_t room = bytes_left(allocation, start) / int64_t{sizeof(double)};
  if (count > room) {
    refuse(SKR_ERROR_ARGUMENT, "the ", role, " is too small: the call needs ", count,
           " doubles at ", start, ", where there are ", room);
  }
  hand_over(allocation, working_stream(allocation.device));
  skr_array array = 0;
  check(skr_array_wrap(SKR_F64, static_cast<int32_t>(shape.size()), shape.begin(), nullptr,
                       const_cast<void*>(start), allocation.device, &array));
  return Array(array);
}

}  // namespace skr::vector
