// The device library is compiled to bitcode twice, for GPUs and for the CPU, and linked into every
// kernel. This is what differs between the two. A function whose name starts with skr_device_sync
// or skr_device_atomic is one across which other threads' writes may be seen.
#pragma once

#include "kernel_abi.hpp"

#define SKR_DEVICE extern "C" [[gnu::visibility("default")]]

namespace skr::cuf::device {

using Lanes = unsigned;
using Size = __SIZE_TYPE__;

struct Context;

// The linker makes both of these into the passing of one more argument.
extern "C" const Context* skr_device_context();
extern "C" void skr_device_enter(const Context* context, const void* parameters);

extern "C" void* malloc(Size bytes);
extern "C" void free(void* address);

extern "C" void* skr_cuf_allocate_managed(Word bytes, const char* file, int line);

/// Ends the program with `text`, which is a C string.
extern "C" [[noreturn]] void skr_device_fail(const char* text, const char* file, int line);

#ifdef __NVPTX__

constexpr bool is_gpu = true;

inline const char* parameters() { return reinterpret_cast<const char*>(skr_device_context()); }

#define SKR_AXES(name, special)                                \
  inline int name(int axis) {                                  \
    return axis == 0   ? __nvvm_read_ptx_sreg_##special##_x()  \
           : axis == 1 ? __nvvm_read_ptx_sreg_##special##_y()  \
                       : __nvvm_read_ptx_sreg_##special##_z(); \
  }
SKR_AXES(thread_index, tid)
SKR_AXES(block_threads, ntid)
SKR_AXES(block_index, ctaid)
SKR_AXES(grid_blocks, nctaid)
#undef SKR_AXES

[[noreturn]] inline void halt() { __builtin_trap(); }

#else

constexpr bool is_gpu = false;

struct Context {
  const char* parameters;
  Block block;
  int thread[3];
};

inline const char* parameters() { return skr_device_context()->parameters; }
inline int thread_index(int axis) { return skr_device_context()->thread[axis]; }
inline int block_threads(int axis) { return int(skr_device_context()->block.threads[axis]); }
inline int block_index(int axis) { return int(skr_device_context()->block.index[axis]); }
inline int grid_blocks(int axis) { return int(skr_device_context()->block.blocks[axis]); }

extern "C" [[noreturn]] void skr_cuf_halt();
[[noreturn]] inline void halt() { skr_cuf_halt(); }

#endif

inline const Services& services() { return *reinterpret_cast<const Services*>(parameters()); }

/// Counted from 0, as the indices above are.
inline int thread_rank() {
  return thread_index(0) +
         block_threads(0) * (thread_index(1) + block_threads(1) * thread_index(2));
}
inline Word block_rank() {
  return block_index(0) +
         Word{grid_blocks(0)} * (block_index(1) + Word{grid_blocks(1)} * block_index(2));
}
inline int block_size() { return block_threads(0) * block_threads(1) * block_threads(2); }
inline Word grid_size() { return Word{grid_blocks(0)} * grid_blocks(1) * grid_blocks(2); }

}  // namespace skr::cuf::device
