#include <algorithm>
#include <cstring>

#include "cuda_error.hpp"
#include "cudafor/cudafor.hpp"
#include "device.hpp"
#include "kernels/kernel.hpp"
#include "skerry/memory.h"

using namespace skr::cuf;

namespace {

int device_count() {
  int32_t gpus = 1;
  if (current_device() != SKR_DEVICE_CPU) {
    check(skr_device_count(&gpus));
  }
  return gpus;
}

/// Runs `work` on the device that has that number.
template <class Work>
int with_device(int ordinal, const Work& work) {
  return cuda_call([&] {
    if (ordinal < 0 || ordinal >= device_count()) {
      return InvalidDevice;
    }
    work(current_device() == SKR_DEVICE_CPU ? SKR_DEVICE_CPU : SKR_DEVICE_CUDA + ordinal);
    return Success;
  });
}

/// The CPU has the limits of a recent GPU, and the least compute capability that is supported.
int attribute_of_cpu(int attribute) {
  switch (attribute) {
    case 1:
    case 2:
    case 3:
    case 39: return most_threads;  // in a block, along x and y, and on a multiprocessor
    case 4: return static_cast<int>(largest_block[2]);
    case 5:
    case 6:
    case 7: return static_cast<int>(largest_grid[attribute - 5]);
    case 8: return 48 << 10;  // shared memory, without asking for more
    case 9:
    case 12:
    case 82: return 64 << 10;  // constant memory, and registers
    case 10: return warp_size;
    case 16: return static_cast<int>(describe_device(SKR_DEVICE_CPU).processors);
    case 18:            // integrated
    case 19:            // maps host memory
    case 41:            // unified addressing
    case 83:            // managed memory
    case 89:            // concurrent managed access
    case 95: return 1;  // cooperative launches
    case 75: return 7;
    case 81:
    case 97: return most_shared_bytes_on_cpu;
    case 87: return 2;   // the ratio of single to double speed
    case 106: return 1;  // blocks on a multiprocessor
    default: return 0;
  }
}

}  // namespace

int skr_cuf_device_count(int* count) {
  *count = 0;
  return cuda_call([&] { *count = device_count(); });
}

int skr_cuf_set_device(int ordinal) {
  return with_device(ordinal, [](skr_device device) {
    describe_device(device);
    set_current_device(device);
  });
}

int skr_cuf_get_device(int* ordinal) {
  return cuda_call([&] { *ordinal = std::max(current_device() - SKR_DEVICE_CUDA, 0); });
}

int skr_cuf_device_attribute(int* value, int attribute, int ordinal) {
  return with_device(ordinal, [&](skr_device device) {
    if (device == SKR_DEVICE_CPU) {
      *value = attribute_of_cpu(attribute);
    } else {
      check(skr_device_attribute(device, attribute, value));
    }
  });
}

int skr_cuf_device_describe(char* name, int64_t* memory_bytes, int ordinal) {
  return with_device(ordinal, [&](skr_device device) {
    const skr_device_info info = describe_device(device);
    std::fill_n(name, sizeof info.name, ' ');
    std::copy_n(info.name, std::strlen(info.name), name);
    *memory_bytes = info.memory_bytes;
  });
}

int skr_cuf_driver_version(int* version) {
  return cuda_call(
      [&] { *version = static_cast<int>(describe_device(current_device()).driver_version); });
}

// What the pool holds unused is free too, as far as the program can tell.
int skr_cuf_memory_info(int64_t* free_bytes, int64_t* bytes) {
  return cuda_call([&] {
    const skr_device_info info = describe_device(current_device());
    skr_memory_usage usage{};
    usage.size = sizeof usage;
    check(skr_memory_get_usage(current_device(), SKR_MEMORY_DEVICE, &usage));
    *free_bytes =
        std::min(info.free_bytes + usage.reserved_bytes - usage.live_bytes, info.memory_bytes);
    *bytes = info.memory_bytes;
  });
}

int skr_cuf_device_synchronize() { return cuda_call(wait_for_device); }

int skr_cuf_kernel_describe(skr_kernel_info* info, const void* kernel, int threads,
                            int shared_bytes) {
  return cuda_call([&] {
    KernelCode* code = find_kernel(kernel);
    if (code == nullptr) {
      return InvalidDeviceFunction;
    }
    *info = Kernel::of(*code).describe(threads, shared_bytes);
    return Success;
  });
}
