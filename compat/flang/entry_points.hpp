// Everything that libskerry_cuf.so exports.
//
// The CUF functions have the signatures that flang 22 calls, and are thread-safe. One that takes
// `has_stat` returns a Fortran stat and writes `errmsg` only on an error. Any other error, and one
// without `has_stat`, ends the program with `file` and `line`.
#pragma once

#include <flang/ISO_Fortran_binding.h>

#include <cstddef>
#include <cstdint>

#define SKR_CUF(name) _FortranACUF##name

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

/// Lets flang's own runtime allocate and free CUDA arrays. Loading the library calls it too.
void SKR_CUF(RegisterAllocator)();
void SKR_CUF(Init)();

/// The cudaStream_t of the allocation around `pointer`; null for the default stream, or if unknown.
void* SKR_CUF(GetAssociatedStream)(void* pointer);

/// Gives stat 11 for null, and registers an unknown pointer. `stream` waits for the old one's work.
int SKR_CUF(SetAssociatedStream)(void* pointer, void* stream, bool has_stat = false,
                                 const CFI_cdesc_t* errmsg = nullptr, const char* file = nullptr,
                                 int line = 0);

/// A null `stream` means the thread's default.
using skr_cuf_allocate = int(CFI_cdesc_t* object, const int64_t* stream, bool* pinned,
                             bool has_stat, const CFI_cdesc_t* errmsg, const char* file, int line,
                             bool on_device);
skr_cuf_allocate SKR_CUF(AllocatableAllocate), SKR_CUF(AllocatableAllocateSync),
    SKR_CUF(PointerAllocate), SKR_CUF(PointerAllocateSync);

using skr_cuf_allocate_source = int(CFI_cdesc_t* object, const CFI_cdesc_t* source,
                                    const int64_t* stream, bool* pinned, bool has_stat,
                                    const CFI_cdesc_t* errmsg, const char* file, int line,
                                    bool source_on_device);
skr_cuf_allocate_source SKR_CUF(AllocatableAllocateSource), SKR_CUF(AllocatableAllocateSourceSync),
    SKR_CUF(PointerAllocateSource), SKR_CUF(PointerAllocateSourceSync);

/// Takes pointers too.
int SKR_CUF(AllocatableDeallocate)(CFI_cdesc_t* object, bool has_stat, const CFI_cdesc_t* errmsg,
                                   const char* file, int line);

/// `type` is 0 for device memory, 1 for managed, 2 for unified and 3 for pinned.
void* SKR_CUF(MemAlloc)(size_t bytes, unsigned type, const char* file, int line);
void SKR_CUF(MemFree)(void* base, unsigned type, const char* file, int line);

/// Descriptors are in host memory, since no kernel that reads one can be compiled.
CFI_cdesc_t* SKR_CUF(AllocDescriptor)(size_t bytes, const char* file, int line);
void SKR_CUF(FreeDescriptor)(CFI_cdesc_t* descriptor, const char* file, int line);
void SKR_CUF(DescriptorSync)(CFI_cdesc_t* target, const CFI_cdesc_t* source, const char* file,
                             int line);
void SKR_CUF(SyncGlobalDescriptor)(void* descriptor, const char* file, int line);
void SKR_CUF(DescriptorCheckSection)(const CFI_cdesc_t* array, const char* file, int line);

/// Where a module variable lives. One that wasn't registered stays at `host`.
void* SKR_CUF(GetDeviceAddress)(void* host, const char* file, int line);

/// `mode` is 0 to the device, 1 to the host and 2 within the device. A transfer starts after all
/// the work on the device, and has finished when it returns.
void SKR_CUF(DataTransferPtrPtr)(void* target, void* source, size_t bytes, unsigned mode,
                                 const char* file, int line);
void SKR_CUF(DataTransferPtrDesc)(void* target, CFI_cdesc_t* source, size_t bytes, unsigned mode,
                                  const char* file, int line);
void SKR_CUF(MemsetDescriptor)(CFI_cdesc_t* target, void* value, const char* file, int line);
using skr_cuf_transfer = void(CFI_cdesc_t* target, CFI_cdesc_t* source, unsigned mode,
                              const char* file, int line);
skr_cuf_transfer SKR_CUF(DataTransferDescDesc), SKR_CUF(DataTransferDescDescNoRealloc),
    SKR_CUF(DataTransferGlobalDescDesc), SKR_CUF(DataTransferCstDesc);

/// The major version of LLVM whose flang the library serves.
int skr_cuf_llvm_version();

/// Gives the module variable in [begin, end) memory of MemAlloc's `type` from its first use.
/// Objects from skerry-cuf call this as they load, perhaps several times for one variable.
void skr_cuf_register_variable(void* begin, void* end, unsigned type);

// The procedures of the module skerry_cudafor.
intptr_t skr_cuf_get_thread_stream();
int skr_cuf_set_thread_stream(intptr_t stream);
intptr_t skr_cuf_get_array_stream(const CFI_cdesc_t* array);
int skr_cuf_set_array_stream(const CFI_cdesc_t* array, intptr_t stream);
int skr_cuf_stream_create(intptr_t* stream);
int skr_cuf_stream_destroy(intptr_t stream);
int skr_cuf_stream_synchronize(intptr_t stream);
int skr_cuf_device_synchronize();
}
// NOLINTEND(bugprone-reserved-identifier)
