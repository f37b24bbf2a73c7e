#include "allocator.hpp"

#include <limits>
#include <stdexcept>
#include <string>

#include "hooks.hpp"
#include "shared_blocks.hpp"
#include "skerry/memory.h"

namespace {

void check(skr_status status) {
  if (status != SKR_OK) {
    // Programs that retry with a smaller batch look for PyTorch's own opening words.
    const std::string opening = status == SKR_ERROR_OUT_OF_MEMORY ? "CUDA out of memory. " : "";
    throw std::runtime_error(opening + "Skerry: " + skr_last_error());
  }
}

}  // namespace

void* skr_torch_allocate(ssize_t bytes, int device, void* stream) {
  // The numbers just below SKR_DEVICE_CUDA would quietly mean the CPU.
  if (device < 0 || device > std::numeric_limits<skr_device>::max() - SKR_DEVICE_CUDA) {
    throw std::runtime_error("Skerry: " + std::to_string(device) + " isn't a GPU's number");
  }
  [[maybe_unused]] static const bool has_hooks = (install_hooks(), true);
  SharedBlocks& shared = SharedBlocks::instance();
  shared.collect(false);
  void* pointer = nullptr;
  const auto allocate = [&] {
    return skr_memory_allocate_native(bytes, SKR_MEMORY_DEVICE, SKR_DEVICE_CUDA + device, stream,
                                      &pointer);
  };
  const skr_status status = allocate();
  check(status == SKR_ERROR_OUT_OF_MEMORY && shared.collect(true) ? allocate() : status);
  return pointer;
}

void skr_torch_free(void* pointer, size_t /*bytes*/, int /*device*/, void* /*stream*/) noexcept {
  if (!SharedBlocks::instance().release(pointer)) {
    free_block(pointer);
  }
}

void skr_torch_record_stream(void* pointer, void* stream) {
  SharedBlocks::instance().share(pointer, stream);
}

void skr_torch_empty_cache() {
  SharedBlocks::instance().collect(true);
  check(skr_memory_trim());
}
