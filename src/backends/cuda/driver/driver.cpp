#include "backends/cuda/driver/driver.hpp"

#include <array>

#include "base/error.hpp"

namespace skr::cuda {

Driver::Driver() : library_({"libcuda.so.1"}, "the NVIDIA driver (libcuda.so.1) was not found") {
#define SKR_ROW(member, symbol, parameters) library_.bind(member, #symbol);
  SKR_DRIVER_FUNCTIONS(SKR_ROW)
#undef SKR_ROW
#define SKR_ROW(member, symbol, parameters) library_.bind_optional(member, #symbol);
  SKR_NEWER_DRIVER_FUNCTIONS(SKR_ROW)
#undef SKR_ROW
  check(init(0), "start");
  check(version(&version_), "give its version");
  constexpr int first_with_large_kernel_parameters = 12010;
  if (version_ < first_with_large_kernel_parameters) {
    fail(SKR_ERROR_NO_DEVICE, "the NVIDIA driver supports CUDA {}, but Skerry needs 12.1 or later",
         release());
  }
  check(device_count(&gpus_), "count its GPUs");
}

std::string Driver::release() const {
  return fmt::format("{}.{}", version_ / 1000, version_ % 1000 / 10);
}

GpuProperties Driver::properties(int ordinal) const {
  if (ordinal >= gpus_) {
    fail(SKR_ERROR_NO_DEVICE, "the driver sees {} GPU{}", gpus_, gpus_ == 1 ? "" : "s");
  }
  constexpr const char* doing = "describe a GPU";
  GpuProperties gpu;
  check(device_get(&gpu.handle, ordinal), doing);
  const auto attribute = [&](int which) {
    int value = 0;
    check(device_attribute(&value, which, gpu.handle), doing);
    return value;
  };
  std::array<char, 256> name{};
  check(device_name(name.data(), name.size() - 1, gpu.handle), doing);
  check(device_memory(&gpu.memory, gpu.handle), doing);
  gpu.name = name.data();
  gpu.architecture =
      attribute(constants::capability_major) * 10 + attribute(constants::capability_minor);
  gpu.shared_bytes = attribute(constants::shared_limit);
  gpu.multiprocessors = attribute(constants::multiprocessor_count);
  gpu.shares_managed_memory = attribute(constants::concurrent_managed) != 0;
  return gpu;
}

std::string Driver::explain(Result result) const {
  if (result == constants::deinitialized) {
    return "the process is exiting";  // and the driver no longer explains anything
  }
  const char* name = nullptr;
  const char* text = nullptr;
  if (error_name(result, &name) != constants::success ||
      error_text(result, &text) != constants::success) {
    return fmt::format("CUDA error {}", result);
  }
  return fmt::format("{} ({})", text, name);
}

void Driver::check(Result result, const char* doing) const {
  if (result != constants::success) {
    fail(SKR_ERROR_NO_DEVICE, "the NVIDIA driver could not {}: {}", doing, explain(result));
  }
}

}  // namespace skr::cuda
