// What compiled programs call in libskerry_cuf.so. cudafor/ and libraries/ have what its modules
// call.
//
// The CUF functions have the signatures that flang 22 calls, and are thread-safe. One that takes
// `has_stat` returns a Fortran stat and writes `errmsg` only on an error. Any other error, and one
// without `has_stat`, ends the program with `file` and `line`.
#pragma once

#include <flang/ISO_Fortran_binding.h>

#include <cstddef>
#include <cstdint>

#include "kernel_abi.hpp"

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

/// Descriptors are in host memory, since a launch takes copies of those that it needs.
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

// These two are MemAlloc and GetDeviceAddress, under names that flang's code generator doesn't
// act on. `memory` is as in data/descriptor.hpp's Slot.
void* skr_cuf_allocate_local(int64_t bytes, int memory, const char* file, int line);
void* skr_cuf_find_variable(void* host, const char* file, int line);

/// Says what kind of memory the object is next to be given.
void skr_cuf_set_memory(CFI_cdesc_t* object, int memory);

// For plain allocatables that are to be managed. Programs call __wrap_free in place of free.
void* skr_cuf_allocate_managed(int64_t bytes, const char* file, int line);
void skr_cuf_prefer_managed(CFI_cdesc_t* object);
/// Between these, whatever flang's runtime allocates for this thread is managed. They nest.
void skr_cuf_begin_managing();
void skr_cuf_end_managing();
void __wrap_free(void* base);

/// Intrinsic assignment of a derived type that has device components.
void skr_cuf_assign_structure(CFI_cdesc_t* target, const CFI_cdesc_t* source, const char* file,
                              int line);

/// Makes the descriptor describe a contiguous copy of its data, where `how` needs one: see
/// skr::cuf::Borrowing. The result, which may be null, is for skr_cuf_give_back.
void* skr_cuf_borrow(CFI_cdesc_t* data, int how, const char* file, int line);
void skr_cuf_give_back(void* handle);

/// Waits for the device, if the program has left work on it.
void skr_cuf_wait();

/// memmove, where either may be in device memory. Only then does it wait.
void skr_cuf_move(void* target, const void* source, int64_t bytes);

void skr_cuf_register_kernels(skr::cuf::KernelCode* const* kernels, skr::cuf::Word count);
void skr_cuf_launch(skr::cuf::KernelCode* code, const skr::cuf::Launch* launch,
                    const void* arguments);
void skr_cuf_run_loop(skr::cuf::KernelCode* code, const skr::cuf::Loop* loop,
                      const void* arguments);
void skr_cuf_refuse_call(const char* procedure);

// For kernels on the CPU.
/// Gives how many of the block's threads said that it `holds`.
int skr_cuf_wait_for_block(int holds);
void skr_cuf_wait_for_grid();
/// Gives the lanes that came, whose values are in `*values` until the next wait. With no `lanes`
/// those are all that reach this call together.
unsigned skr_cuf_wait_for_warp(unsigned lanes, skr::cuf::Word value, const skr::cuf::Word** values);
void skr_cuf_take_turns();
/// Ends the kernel, whose mailbox says why.
[[noreturn]] void skr_cuf_halt();
}
// NOLINTEND(bugprone-reserved-identifier)
