/* Preloaded, it makes the CPU's "device" memory fault when the host touches it, as a GPU's does.
 * The program gets addresses in which nothing is mapped, and Skerry gets the real ones back.
 * It also ends a program that makes so many copies that they must be going element by element. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "skerry/skerry.h"

#define REAL(name) ((__typeof__(name)*)dlsym(RTLD_NEXT, #name))

static const uintptr_t seal = (uintptr_t)1 << 62;
enum { most_copies = 100 };

static void* opened(const void* address) { return (void*)((uintptr_t)address & ~seal); }

static void seal_if_device(void** address, skr_memory_kind kind) {
  if (kind == SKR_MEMORY_DEVICE) {
    *address = (void*)((uintptr_t)*address | seal);
  }
}

skr_status skr_memory_allocate(int64_t bytes, skr_memory_kind kind, skr_stream stream,
                               void** pointer) {
  const skr_status status = REAL(skr_memory_allocate)(bytes, kind, stream, pointer);
  if (status == SKR_OK) {
    seal_if_device(pointer, kind);
  }
  return status;
}

skr_status skr_memory_allocate_native(int64_t bytes, skr_memory_kind kind, skr_device device,
                                      void* native, void** pointer) {
  const skr_status status = REAL(skr_memory_allocate_native)(bytes, kind, device, native, pointer);
  if (status == SKR_OK) {
    seal_if_device(pointer, kind);
  }
  return status;
}

skr_status skr_memory_free(void* pointer) { return REAL(skr_memory_free)(opened(pointer)); }

skr_status skr_memory_describe(const void* pointer, skr_memory_info* info) {
  const skr_status status = REAL(skr_memory_describe)(opened(pointer), info);
  if (status == SKR_OK) {
    seal_if_device(&info->base, info->kind);
  }
  return status;
}

skr_status skr_memory_set_native_stream(const void* pointer, skr_device device, void* native) {
  return REAL(skr_memory_set_native_stream)(opened(pointer), device, native);
}

skr_status skr_memory_copy(void* target, const void* source, int64_t bytes, skr_stream stream) {
  static int copies = 0;
  if (++copies > most_copies) {
    fputs("sealed_memory: too many copies\n", stderr);
    abort();
  }
  return REAL(skr_memory_copy)(opened(target), opened(source), bytes, stream);
}

skr_status skr_array_wrap(skr_dtype dtype, int32_t rank, const int64_t* shape,
                          const int64_t* strides, void* data, skr_device device, skr_array* array) {
  return REAL(skr_array_wrap)(dtype, rank, shape, strides, opened(data), device, array);
}
