#include "runtime/report.hpp"

#include "backends/cpu/loops.hpp"
#include "backends/cuda/compiler.hpp"
#include "backends/cuda/driver.hpp"
#include "backends/cuda/toolkit.hpp"
#include "base/error.hpp"
#include "base/settings.hpp"
#include "runtime/runtime.hpp"

namespace skr {
namespace {

/// A line that shows the error, if there is one, in place of its value.
template <class Value>
std::string line(std::string_view label, const Value& value) {
  try {
    return fmt::format("{:<14}{}\n", label, value());
  } catch (const Error& error) {
    return fmt::format("{:<14}{}\n", label, error.what());
  }
}

std::string gpu_lines() {
  std::string lines;
  try {
    const cuda::Driver& driver = runtime().driver();
    for (int ordinal = 0; ordinal < driver.gpus(); ++ordinal) {
      lines += line(device_name(SKR_DEVICE_CUDA + ordinal), [&] {
        const cuda::GpuProperties gpu = driver.properties(ordinal);
        return fmt::format("{}, sm_{}, {} multiprocessors, {} MiB", gpu.name, gpu.architecture,
                           gpu.multiprocessors, gpu.memory / MiB);
      });
    }
  } catch (const Error&) {
    return "";  // the driver's line has the reason
  }
  return lines;
}

std::string device_in_use() {
  const skr_device chosen = settings::device();
  if (chosen == SKR_DEVICE_CPU) {
    return "cpu; no GPU is in use because the device setting is cpu";
  }
  try {
    if (chosen == SKR_DEVICE_DEFAULT) {
      runtime().require_automatic_gpu();
      return "cuda:0 for large arrays, cpu for small ones";
    }
    runtime().find(chosen);
    runtime().compiler();
    return device_name(chosen);
  } catch (const Error& error) {
    return fmt::format("{}; no GPU is in use because {}",
                       chosen == SKR_DEVICE_DEFAULT ? "cpu" : "none", error.what());
  }
}

std::string setting_or(std::string_view name, const char* when_empty) {
  const std::string value = settings::get(name);
  return value.empty() ? when_empty : value;
}

}  // namespace

std::string describe_runtime() {
  std::string text = line("Skerry", [] { return SKERRY_VERSION; });
  text += line("setting", [] { return settings::get("device"); });
  text += line("in use", device_in_use);
  text += line("cpu", [] {
    return fmt::format("{}, {} thread{}", cpu::simd_target(), settings::threads(),
                       settings::threads() == 1 ? "" : "s");
  });
  const std::string gpus = gpu_lines();
  text += gpus;
  text += line("driver", [] {
    const cuda::Driver& driver = runtime().driver();
    return fmt::format("CUDA {}, {}", driver.release(), driver.path());
  });
  text += line("NVRTC", [] {
    const cuda::Compiler& compiler = runtime().compiler();
    return fmt::format("{}, {}", compiler.release(), compiler.path());
  });
  if (!gpus.empty()) {
    text += line("cuBLAS",
                 [] { return cuda::open_toolkit_library(cuda::ToolkitLibrary::Cublas).path(); });
  }
  text += line("kernel cache", [] { return setting_or("cache_dir", "off: HOME is not set"); });
  text += line("cache limit", [] { return settings::get("cache_limit"); });
  return text + line("memory limit", [] { return setting_or("memory_limit", "none"); });
}

}  // namespace skr
