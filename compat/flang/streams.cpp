// Associated streams, each thread's default, and the streams that Fortran creates.
#include <mutex>
#include <tuple>
#include <unordered_map>

#include "entry_points.hpp"
#include "failure.hpp"
#include "skerry/memory.h"

using namespace skr::cuf;

namespace {

/// The values of cudaError_t that the module returns.
enum CudaError {
  Success = 0,
  InvalidValue = 1,
  MemoryAllocation = 2,
  NoDevice = 100,
  InvalidResourceHandle = 400,
  Unknown = 999
};

CudaError to_cuda(skr_status status) {
  switch (status) {
    case SKR_OK: return Success;
    case SKR_ERROR_ARGUMENT:
    case SKR_ERROR_UNKNOWN_POINTER: return InvalidValue;
    case SKR_ERROR_OUT_OF_MEMORY: return MemoryAllocation;
    case SKR_ERROR_NO_DEVICE: return NoDevice;
    default: return Unknown;
  }
}

thread_local intptr_t thread_stream = 0;

struct Created {
  std::mutex mutex;
  std::unordered_map<intptr_t, skr_stream> by_native;
};

/// Never destroyed, since a program may destroy its streams while it exits.
Created& created() {
  static auto* all = new Created;
  return *all;
}

}  // namespace

void* SKR_CUF(GetAssociatedStream)(void* pointer) {
  skr_memory_info info{};
  info.size = sizeof info;
  return skr_memory_describe(pointer, &info) == SKR_OK ? info.native_stream : nullptr;
}

int SKR_CUF(SetAssociatedStream)(void* pointer, void* stream, bool has_stat,
                                 const CFI_cdesc_t* errmsg, const char* file, int line) {
  return Statement{file, line, has_stat, errmsg}.run([&] {
    if (pointer == nullptr) {
      throw Failure("Base address is null", CFI_ERROR_BASE_ADDR_NULL);
    }
    check(skr_memory_set_native_stream(pointer, SKR_DEVICE_DEFAULT, stream));
  });
}

intptr_t skr_cuf_get_thread_stream() { return thread_stream; }

int skr_cuf_set_thread_stream(intptr_t stream) {
  thread_stream = stream;
  return Success;
}

intptr_t skr_cuf_get_array_stream(const CFI_cdesc_t* array) {
  return reinterpret_cast<intptr_t>(SKR_CUF(GetAssociatedStream)(array->base_addr));
}

int skr_cuf_set_array_stream(const CFI_cdesc_t* array, intptr_t stream) {
  return SKR_CUF(SetAssociatedStream)(array->base_addr, reinterpret_cast<void*>(stream), true);
}

int skr_cuf_stream_create(intptr_t* stream) {
  *stream = 0;
  skr_stream handle = 0;
  skr_stream_info info{};
  info.size = sizeof info;
  skr_status status = skr_stream_create(SKR_DEVICE_DEFAULT, &handle);
  if (status == SKR_OK) {
    status = skr_stream_describe(handle, &info);
  }
  if (status == SKR_OK) {
    *stream = reinterpret_cast<intptr_t>(info.native);
    const std::scoped_lock lock(created().mutex);
    created().by_native[*stream] = handle;
  }
  return to_cuda(status);
}

int skr_cuf_stream_destroy(intptr_t stream) {
  const std::scoped_lock lock(created().mutex);
  const auto entry = created().by_native.extract(stream);
  if (entry.empty()) {
    return InvalidResourceHandle;
  }
  if (thread_stream == stream) {
    thread_stream = 0;
  }
  return to_cuda(skr_stream_release(entry.mapped()));
}

int skr_cuf_stream_synchronize(intptr_t stream) {
  skr_stream handle = 0;
  skr_status status = skr_stream_wrap(SKR_DEVICE_DEFAULT, reinterpret_cast<void*>(stream), &handle);
  if (status == SKR_OK) {
    status = skr_stream_synchronize(handle);
    std::ignore = skr_stream_release(handle);
  }
  return to_cuda(status);
}

int skr_cuf_device_synchronize() { return to_cuda(skr_synchronize()); }
