// The two functions that torch.cuda.memory.CUDAPluggableAllocator loads. `stream` is a
// cudaStream_t, and `device` a GPU's number.
#pragma once

#include <sys/types.h>

extern "C" {

/// Throws std::runtime_error on failure, which PyTorch raises as RuntimeError. PyTorch doesn't
/// check the result, so a null pointer would become a tensor and fault in some later kernel.
void* skr_torch_allocate(ssize_t bytes, int device, void* stream);

/// Frees in the order of the stream that allocated. Destructors call it, so a failure is only
/// printed. It reads nothing but `pointer`.
void skr_torch_free(void* pointer, size_t bytes, int device, void* stream) noexcept;
}
