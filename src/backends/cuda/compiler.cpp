#include "backends/cuda/compiler.hpp"

#include <cstdlib>
#include <memory>

#include "backends/cuda/disk_cache.hpp"
#include "backends/cuda/toolkit.hpp"
#include "base/counters.hpp"
#include "base/error.hpp"
#include "base/settings.hpp"

namespace skr::cuda {
namespace {

void check(Result result, const char* doing) {
  if (result != constants::success) {
    fail(SKR_ERROR_COMPILE, "NVRTC could not {}: error {}", doing, result);
  }
}

}  // namespace

Compiler::Compiler()
    : library_(toolkit_candidates("libnvrtc.so"),
               "NVRTC (libnvrtc.so.13 or .12) was not found: install it with the CUDA toolkit, or "
               "put its folder on LD_LIBRARY_PATH") {
#define SKR_ROW(member, symbol, parameters) library_.bind(nvrtc_.member, #symbol);
  SKR_NVRTC_FUNCTIONS(SKR_ROW)
#undef SKR_ROW
  int major = 0;
  int minor = 0;
  check(nvrtc_.version(&major, &minor), "give its version");
  release_ = fmt::format("{}.{}", major, minor);
  has_minimal_ = std::pair(major, minor) >= std::pair(12, 4);
  int count = 0;
  check(nvrtc_.architecture_count(&count), "list its architectures");
  architectures_.resize(static_cast<size_t>(count));
  check(nvrtc_.architectures(architectures_.data()), "list its architectures");
}

std::string Compiler::cubin(const std::string& source, int architecture) const {
  // Without contraction, a fused expression rounds exactly as its operations do one at a time.
  // Kernels that may use a fused multiply-add call fma().
  std::vector<std::string> options{fmt::format("--gpu-architecture=sm_{}", architecture),
                                   "--std=c++17", "--device-as-default-execution-space",
                                   "--fmad=false", "--disable-warnings"};
  if (has_minimal_) {
    options.emplace_back("--minimal");  // it saves parsing the runtime API's declarations
  }
  std::string key = "nvrtc " + release_;
  for (const std::string& option : options) {
    key += " " + option;
  }
  key += "\n" + source;

  const DiskCache cache(settings::cache_dir());
  if (std::optional<std::string> cached = cache.load(key)) {
    return std::move(*cached);
  }
  std::string cubin = compile(source, options);
  counters::compiles.fetch_add(1, std::memory_order_relaxed);
  cache.store(key, cubin);
  return cubin;
}

std::string Compiler::compile(const std::string& source,
                              const std::vector<std::string>& options) const {
  _nvrtcProgram* created = nullptr;
  check(nvrtc_.create(&created, source.c_str(), "kernel.cu", 0, nullptr, nullptr), "start");
  const auto destroy = [this](_nvrtcProgram* done) { nvrtc_.destroy(&done); };
  const std::unique_ptr<_nvrtcProgram, decltype(destroy)> program(created, destroy);

  std::vector<const char*> words;
  words.reserve(options.size());
  for (const std::string& option : options) {
    words.push_back(option.c_str());
  }
  const Result result = nvrtc_.compile(created, static_cast<int>(words.size()), words.data());
  const auto fetch = [&](auto get_size, auto get) {
    size_t size = 0;
    check(get_size(created, &size), "give its output");
    std::string bytes(size, '\0');
    check(get(created, bytes.data()), "give its output");
    return bytes;
  };
  if (result != constants::success) {
    fail(SKR_ERROR_COMPILE, "NVRTC {} could not compile a kernel (error {}):\n{}", release_, result,
         fetch(nvrtc_.log_size, nvrtc_.log).c_str());
  }
  return fetch(nvrtc_.cubin_size, nvrtc_.cubin);
}

}  // namespace skr::cuda
