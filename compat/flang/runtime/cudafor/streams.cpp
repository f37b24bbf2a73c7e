// Associated streams, each thread's default, and the streams that Fortran creates.
#include "cuda_error.hpp"
#include "cudafor/cudafor.hpp"
#include "device.hpp"
#include "entry_points.hpp"
#include "skerry/memory.h"

using namespace skr::cuf;

namespace {

thread_local intptr_t thread_stream = 0;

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
    check(skr_memory_set_native_stream(pointer, current_device(), stream));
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

int skr_cuf_stream_create(intptr_t* stream) { return skr_cuf_stream_create_with_flags(stream, 0); }

int skr_cuf_stream_create_with_flags(intptr_t* stream, int flags) {
  *stream = 0;
  if (flags != 0 && flags != 1) {
    return record(InvalidValue);
  }
  return cuda_call([&] { *stream = create_stream(flags == 0); });
}

int skr_cuf_stream_destroy(intptr_t stream) {
  if (thread_stream == stream) {
    thread_stream = 0;
  }
  return cuda_call([&] { return destroy_stream(stream) ? Success : InvalidResourceHandle; });
}

int skr_cuf_stream_synchronize(intptr_t stream) {
  return cuda_call([&] { wait_for_stream(stream); });
}

int skr_cuf_stream_query(intptr_t stream) {
  return cuda_call([&] {
    int32_t is_idle = 0;
    check(skr_stream_done(stream_for(stream), &is_idle));
    return is_idle != 0 ? Success : NotReady;
  });
}
