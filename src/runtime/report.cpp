#include "runtime/report.hpp"

#include "backends/cpu/libraries/blas.hpp"
#include "backends/cpu/libraries/lapack.hpp"
#include "backends/cpu/map/loops.hpp"
#include "backends/cuda/driver/driver.hpp"
#include "backends/cuda/jit/compiler.hpp"
#include "backends/cuda/jit/toolkit.hpp"
#include "base/error.hpp"
#include "base/parallel.hpp"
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

/// Nothing if there is no driver, whose line has the reason.
int gpu_count() {
  try {
    return runtime().driver().gpus();
  } catch (const Error&) {
    return 0;
  }
}

/// What `attempt` throws, or nothing.
template <class Attempt>
std::string obstacle_to(const Attempt& attempt) {
  try {
    attempt();
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

int architecture_of(int ordinal) { return runtime().driver().properties(ordinal).architecture; }

/// What is in use, and the GPU that the lines of the toolkit are about.
struct Choice {
  std::string text;
  int ordinal = 0;
  int tried = 0;  ///< how many GPUs "auto" passed over
};

Choice choose() {
  const skr_device chosen = settings::device();
  const int gpus = gpu_count();
  if (chosen == SKR_DEVICE_CPU) {
    return {"cpu; no GPU is in use because the device setting is cpu"};
  }
  skr_device automatic = SKR_DEVICE_CPU;
  const auto try_automatic = [&] { automatic = runtime().require_automatic_gpu().device().id(); };
  if (chosen == SKR_DEVICE_DEFAULT) {
    const std::string reason = obstacle_to(try_automatic);
    return reason.empty() ? Choice{device_name(automatic) + " for large arrays, cpu for small ones",
                                   automatic - SKR_DEVICE_CUDA, automatic - SKR_DEVICE_CUDA}
                          : Choice{"cpu; no GPU is in use because " + reason, 0, gpus};
  }
  const int ordinal = chosen - SKR_DEVICE_CUDA;
  const std::string reason = obstacle_to([&] {
    runtime().find(chosen);
    runtime().require_usable_gpu(ordinal);
  });
  if (reason.empty()) {
    return {device_name(chosen), ordinal};
  }
  const bool has_another = obstacle_to(try_automatic).empty();
  return {fmt::format("none; {}no GPU is in use because {}",
                      has_another
                          ? fmt::format("SKERRY_DEVICE={} would work, but ", device_name(automatic))
                          : "",
                      reason),
          ordinal < gpus ? ordinal : 0};
}

/// Only a GPU that "auto" has tried is started, since a context takes its memory.
std::string describe_gpu(int ordinal, bool was_tried) {
  const cuda::GpuProperties gpu = runtime().driver().properties(ordinal);
  const std::string reason = obstacle_to([&] {
    runtime().compiler(gpu.architecture);
    if (was_tried) {
      runtime().require_usable_gpu(ordinal);
    }
  });
  return fmt::format("{}, sm_{}, {} multiprocessors, {} MiB{}", gpu.name, gpu.architecture,
                     gpu.multiprocessors, gpu.memory / MiB,
                     reason.empty() ? "" : "; passed over because " + reason);
}

std::string describe_nvrtc(int architecture) {
  const cuda::Compiler& compiler = runtime().compiler(architecture);
  const std::string text = fmt::format("{}, {}", compiler.release(), compiler.path());
  return compiler.knows(architecture)
             ? text
             : fmt::format(
                   "{}; it is older than the GPU, so the driver finishes each kernel from "
                   "PTX; look for a newer one with: {}",
                   text, cuda::install_command(cuda::ToolkitLibrary::Nvrtc, architecture));
}

std::string setting_or(std::string_view name, const char* when_empty) {
  const std::string value = settings::get(name);
  return value.empty() ? when_empty : value;
}

}  // namespace

std::string describe_runtime() {
  std::string text = line("Skerry", [] { return SKERRY_VERSION; });
  text += line("setting", [] { return settings::get("device"); });
  Choice choice;
  text += line("in use", [&] { return (choice = choose()).text; });
  text += line("cpu", [] {
    return fmt::format("{}, {} thread{}", cpu::simd_target(), thread_count(),
                       thread_count() == 1 ? "" : "s");
  });
  text += line("BLAS", cpu::Blas::describe);
  text += line("LAPACK", cpu::Lapack::describe);
  const int gpus = gpu_count();
  for (int ordinal = 0; ordinal < gpus; ++ordinal) {
    text += line(device_name(SKR_DEVICE_CUDA + ordinal),
                 [&] { return describe_gpu(ordinal, ordinal < choice.tried); });
  }
  text += line("driver", [] {
    const cuda::Driver& driver = runtime().driver();
    return fmt::format("CUDA {}, {}", driver.release(), driver.path());
  });
  constexpr int without_a_gpu = 90;
  text += line("NVRTC", [&] {
    return describe_nvrtc(gpus > 0 ? architecture_of(choice.ordinal) : without_a_gpu);
  });
  if (gpus > 0) {
    const auto library_line = [&](std::string_view label, cuda::ToolkitLibrary which) {
      return line(label, [&] {
        const int architecture = architecture_of(choice.ordinal);
        return cuda::first_toolkit_library(which, architecture, runtime().compiler(architecture))
            .path();
      });
    };
    text += library_line("cuBLAS", cuda::ToolkitLibrary::Cublas);
    text += library_line("cuFFT", cuda::ToolkitLibrary::Cufft);
    text += library_line("cuSOLVER", cuda::ToolkitLibrary::Cusolver);
  }
  text += line("kernel cache", [] { return setting_or("cache_dir", "off: HOME is not set"); });
  text += line("cache limit", [] { return settings::get("cache_limit"); });
  text += line("tuning", [] { return settings::get("tuning"); });
  return text + line("memory limit", [] { return setting_or("memory_limit", "none"); });
}

}  // namespace skr
