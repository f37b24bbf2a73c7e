#include "allocator.hpp"

#include <cstdio>
#include <limits>
#include <stdexcept>
#include <string>

#include "skerry/memory.h"

void* skr_torch_allocate(ssize_t bytes, int device, void* stream) {
  // The numbers just below SKR_DEVICE_CUDA would quietly mean the CPU.
  if (device < 0 || device > std::numeric_limits<skr_device>::max() - SKR_DEVICE_CUDA) {
    throw std::runtime_error("Skerry: " + std::to_string(device) + " isn't a GPU's number");
  }
  void* pointer = nullptr;
  const skr_status status = skr_memory_allocate_native(bytes, SKR_MEMORY_DEVICE,
                                                       SKR_DEVICE_CUDA + device, stream, &pointer);
  if (status != SKR_OK) {
    // Programs that retry with a smaller batch look for PyTorch's own opening words.
    const std::string opening = status == SKR_ERROR_OUT_OF_MEMORY ? "CUDA out of memory. " : "";
    throw std::runtime_error(opening + "Skerry: " + skr_last_error());
  }
  return pointer;
}

void skr_torch_free(void* pointer, size_t /*bytes*/, int /*device*/, void* /*stream*/) noexcept {
  const skr_status status = skr_memory_free(pointer);
  // Memory of a lost context is gone already, and every live tensor would repeat the news.
  if (status != SKR_OK && status != SKR_ERROR_DEVICE_LOST) {
    std::fprintf(stderr, "skr_torch_free: %s\n", skr_last_error());
  }
}
