#include "backends/cuda/jit/compiler.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>

#include "backends/cuda/jit/disk_cache.hpp"
#include "backends/cuda/jit/toolkit.hpp"
#include "base/counters.hpp"
#include "base/error.hpp"
#include "base/exit.hpp"
#include "base/lists.hpp"
#include "base/settings.hpp"

namespace skr::cuda {
namespace {

void check(Result result, const char* doing) {
  if (result != constants::success) {
    fail(SKR_ERROR_COMPILE, "NVRTC could not {}: error {}", doing, result);
  }
}

DiskCache chosen_cache() { return {settings::cache_dir(), settings::cache_limit()}; }

}  // namespace

Compiler Compiler::for_gpu(int architecture) {
  if (architecture < 70) {
    fail(SKR_ERROR_NO_DEVICE, "Skerry's kernels need compute capability 7.0, and the GPU has {}.{}",
         architecture / 10, architecture % 10);
  }
  std::optional<Compiler> best;
  visit_toolkit_library(
      ToolkitLibrary::Nvrtc, architecture, 0, [&](const SharedLibrary& library, size_t place) {
        Compiler copy(library, place);
        if (!best || copy.nearest_to(architecture) > best->nearest_to(architecture)) {
          best = std::move(copy);
        }
        return best->knows(architecture);
      });
  if (!best || best->nearest_to(architecture) == 0) {
    fail(SKR_ERROR_NO_DEVICE, "no NVRTC here can compile for sm_{}; install one with: {}",
         architecture, install_command(ToolkitLibrary::Nvrtc, architecture));
  }
  return std::move(*best);
}

Compiler::Compiler(SharedLibrary library, size_t place)
    : library_(std::move(library)), place_(place) {
#define SKR_ROW(member, symbol, parameters) library_.bind(nvrtc_.member, #symbol);
  SKR_NVRTC_FUNCTIONS(SKR_ROW)
#undef SKR_ROW
  int major = 0;
  int minor = 0;
  check(nvrtc_.version(&major, &minor), "give its version");
  release_ = fmt::format("{}.{}", major, minor);
  version_ = {major, minor};
  int count = 0;
  check(nvrtc_.architecture_count(&count), "list its architectures");
  architectures_.resize(static_cast<size_t>(count));
  check(nvrtc_.architectures(architectures_.data()), "list its architectures");
}

int Compiler::nearest_to(int architecture) const {
  int nearest = 0;
  for (const int known : architectures_) {
    nearest = known <= architecture ? std::max(nearest, known) : nearest;
  }
  return nearest;
}

bool Compiler::knows(int architecture) const { return nearest_to(architecture) == architecture; }

std::string Compiler::target_option(int architecture) const {
  return fmt::format("--gpu-architecture={}_{}", knows(architecture) ? "sm" : "compute",
                     nearest_to(architecture));
}

Compiler::Job Compiler::job_for(const std::string& source, int architecture, bool is_hasty) const {
  // Without contraction, a fused expression rounds exactly as its operations do one at a time.
  // Kernels that may use a fused multiply-add call fma().
  Job job{source, "kernel.cu",
          vector_of<std::string>(target_option(architecture), "--std=c++17",
                                 "--device-as-default-execution-space", "--fmad=false",
                                 "--disable-warnings")};
  if (version_ >= std::pair(12, 4)) {
    job.options.emplace_back("--minimal");  // it saves parsing the runtime API's declarations
  }
  if (is_hasty && version_ >= std::pair(12, 9)) {
    job.options.emplace_back("--Ofast-compile=mid");
  }
  return job;
}

bool Compiler::has_cache() { return chosen_cache().can_store(); }

std::optional<std::string> Compiler::cached_image(const std::string& source, int architecture,
                                                  bool is_hasty) const {
  return chosen_cache().load(key_of(job_for(source, architecture, is_hasty)));
}

std::string Compiler::image(const std::string& source, int architecture, bool is_hasty) const {
  const Job job = job_for(source, architecture, is_hasty);
  const std::string key = key_of(job);
  const DiskCache cache = chosen_cache();
  if (std::optional<std::string> cached = cache.load(key)) {
    return std::move(*cached);
  }
  Product product = compile(job);
  std::string made = std::move(knows(architecture) ? product.cubin : product.ptx);
  cache.store(key, made);
  return made;
}

std::string Compiler::key_of(const Job& job) const {
  std::string key = "nvrtc " + release_;
  const auto add = [&](const char* what, const std::string& text) {
    key += fmt::format("\n{} {} {}", what, text.size(), text);
  };
  for (const std::string& option : job.options) {
    add("option", option);
  }
  for (const std::string& instantiation : job.instantiations) {
    add("instantiation", instantiation);
  }
  for (const auto& [name, text] : job.headers) {
    add(name.c_str(), text);
  }
  add("file", job.file_name);
  add("source", job.source);
  return key;
}

Compiler::Product Compiler::compile(const Job& job) const {
  static NoExit::Site site;
  const NoExit no_exit(site);
  no_exit.require("NVRTC");
  std::vector<const char*> header_names;
  std::vector<const char*> headers;
  for (const auto& [name, text] : job.headers) {
    header_names.push_back(name.c_str());
    headers.push_back(text.c_str());
  }
  _nvrtcProgram* created = nullptr;
  check(nvrtc_.create(&created, job.source.c_str(), job.file_name.c_str(),
                      static_cast<int>(headers.size()), headers.data(), header_names.data()),
        "start");
  const auto destroy = [this](_nvrtcProgram* done) { nvrtc_.destroy(&done); };
  const std::unique_ptr<_nvrtcProgram, decltype(destroy)> program(created, destroy);
  for (const std::string& instantiation : job.instantiations) {
    check(nvrtc_.add_name(created, instantiation.c_str()), "take an instantiation");
  }

  std::vector<const char*> words;
  words.reserve(job.options.size());
  for (const std::string& option : job.options) {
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
    fail(SKR_ERROR_COMPILE, "NVRTC {} could not compile {}:\n{}", release_, job.file_name,
         fetch(nvrtc_.log_size, nvrtc_.log).c_str());
  }
  counters::compiles.fetch_add(1, std::memory_order_relaxed);
  Product product{fetch(nvrtc_.cubin_size, nvrtc_.cubin), fetch(nvrtc_.ptx_size, nvrtc_.ptx), {}};
  for (const std::string& instantiation : job.instantiations) {
    const char* mangled = "";
    check(nvrtc_.mangled_name(created, instantiation.c_str(), &mangled), "name an instantiation");
    product.mangled[instantiation] = mangled;
  }
  return product;
}

}  // namespace skr::cuda
