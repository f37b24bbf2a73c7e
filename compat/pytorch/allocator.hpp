// What torch.cuda.memory.CUDAPluggableAllocator calls. It loads the first two functions, and the
// first allocation gives it the others. `stream` is a cudaStream_t, and `device` a GPU's number.
#pragma once

#include <sys/types.h>

extern "C" {

/// Throws std::runtime_error on failure, which PyTorch raises as RuntimeError. PyTorch doesn't
/// check the result, so a null pointer would become a tensor and fault in some later kernel.
void* skr_torch_allocate(ssize_t bytes, int device, void* stream);

/// Frees in the order of the stream that allocated, and after the work on any that were recorded.
/// Destructors call it, so a failure is only printed. It reads nothing but `pointer`.
void skr_torch_free(void* pointer, size_t bytes, int device, void* stream) noexcept;

/// Records that `stream` uses the block too.
void skr_torch_record_stream(void* pointer, void* stream);

/// Returns unused memory to the system. Throws std::runtime_error on failure.
void skr_torch_empty_cache();
}
