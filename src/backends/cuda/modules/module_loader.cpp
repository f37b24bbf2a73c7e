#include "backends/cuda/modules/module_loader.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <array>

#include "backends/cuda/modules/user_kernel.hpp"
#include "base/error.hpp"
#include "device/drain.hpp"

namespace skr::cuda {
namespace {

using Scope = CudaDevice::Scope;

/// "void image::blur<float>(float*)" for a mangled name; any other stays as it is.
std::string signature_of(const std::string& mangled) {
  const std::unique_ptr<char, decltype(&std::free)> text(
      mangled.starts_with("_Z") ? abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr)
                                : nullptr,
      std::free);
  return text ? text.get() : mangled;
}

/// "image::blur<float>" for that signature, without its spaces.
std::string bare_name(std::string signature) {
  for (int depth = 0; !signature.empty() && (depth > 0 || signature.back() == ')');) {
    depth += signature.back() == ')' ? 1 : signature.back() == '(' ? -1 : 0;
    signature.pop_back();
    if (depth == 0) {
      break;
    }
  }
  for (const std::string_view noise : {"void ", "(anonymous namespace)::"}) {
    signature.erase(0, signature.starts_with(noise) ? noise.size() : 0);
  }
  std::erase(signature, ' ');
  return signature;
}

/// A variable's name is mangled only inside a namespace.
std::string mangle_variable(const std::string& name) {
  if (name.find("::") == std::string::npos) {
    return name;
  }
  std::string mangled = "_ZN";
  for (size_t start = 0, end = 0; start < name.size(); start = end + 2) {
    end = std::min(name.find("::", start), name.size());
    mangled += fmt::format("{}{}", end - start, name.substr(start, end - start));
  }
  return mangled + "E";
}

std::string listing(const std::vector<std::string>& kernels) {
  std::string text;
  for (const std::string& kernel : kernels) {
    text += (text.empty() ? "" : "; ") + signature_of(kernel);
  }
  return text.empty() ? "none" : text;
}

}  // namespace

class ModuleLoader::Module final : public LoadedModule {
 public:
  Module(ModuleLoader& loader, CUmod_st* module, ModuleImage image)
      : loader_(loader), gpu_(loader.gpu_), module_(module), image_(std::move(image)) {}

  ~Module() override {
    gpu_.release_if_alive([&](const Scope& cuda) {
      try {
        const std::scoped_lock lock(loader_.mutex_);
        loader_.dropped_.push_back({module_, gpu_.record_everything()});
      } catch (const std::exception&) {
        drain(gpu_);
        cuda->module_unload(module_);
      }
    });
  }

  std::unique_ptr<LoadedKernel> find_kernel(const std::string& name) const override {
    const Scope cuda(gpu_);
    const std::vector<std::string> all = kernels(cuda);
    std::vector<std::string> matches{instantiated(name, name)};
    if (std::ranges::count(all, matches[0]) == 0) {
      matches.clear();
      std::ranges::copy_if(all, std::back_inserter(matches), [&](const std::string& kernel) {
        return bare_name(signature_of(kernel)) == bare_name(name);
      });
    }
    if (matches.empty()) {
      fail(SKR_ERROR_ARGUMENT, "the module has no kernel called {}; it has: {}", name,
           listing(all));
    }
    if (matches.size() > 1) {
      fail(SKR_ERROR_ARGUMENT, "the kernel {} is overloaded, so use a mangled name such as {}: {}",
           name, matches[0], listing(matches));
    }
    CUfunc_st* function = nullptr;
    cuda.check(cuda->module_function(&function, module_, matches[0].c_str()), "load a kernel");
    const auto kinds = image_.kinds.find(matches[0]);
    return std::make_unique<CudaKernel>(gpu_, function, name,
                                        kinds != image_.kinds.end() ? kinds->second : "");
  }

  Variable find_variable(const std::string& name) const override {
    const Scope cuda(gpu_);
    Address address = 0;
    size_t bytes = 0;
    const std::string mangled = instantiated("&" + name, mangle_variable(name));
    const Result result = cuda->module_variable(&address, &bytes, module_, mangled.c_str());
    if (result == constants::not_found || result == constants::invalid_value) {
      fail(SKR_ERROR_ARGUMENT, "the module has no __device__ or __constant__ variable called {}",
           name);
    }
    cuda.check(result, "find a variable");
    return {reinterpret_cast<std::byte*>(address), bytes};
  }

 private:
  std::string instantiated(const std::string& expression, const std::string& otherwise) const {
    const auto found = image_.mangled.find(expression);
    return found != image_.mangled.end() ? found->second : otherwise;
  }

  std::vector<std::string> kernels(const Scope& cuda) const {
    constexpr const char* doing = "list a module's kernels";
    unsigned count = 0;
    cuda.check(cuda->module_function_count(&count, module_), doing);
    std::vector<CUfunc_st*> functions(count);
    if (count > 0) {
      cuda.check(cuda->module_functions(functions.data(), count, module_), doing);
    }
    std::vector<std::string> names;
    for (CUfunc_st* function : functions) {
      const char* name = "";
      cuda.check(cuda->function_name(&name, function), doing);
      names.emplace_back(name);
    }
    std::ranges::sort(names);
    return names;
  }

  ModuleLoader& loader_;
  CudaDevice& gpu_;
  CUmod_st* const module_;
  const ModuleImage image_;
};

std::unique_ptr<LoadedModule> ModuleLoader::load(ModuleImage image) {
  const Scope cuda(gpu_);
  if (cuda->function_parameter == nullptr) {
    fail(SKR_ERROR_NO_DEVICE, "modules need a driver for CUDA 12.4 or later, and this is for {}",
         cuda->release());
  }
  std::vector<Dropped> done;
  {
    const std::scoped_lock lock(mutex_);
    const auto idle =
        std::ranges::partition(dropped_, [](const Dropped& old) { return !old.idle->done(); });
    done.assign(idle.begin(), idle.end());
    dropped_.erase(idle.begin(), idle.end());
  }
  for (const Dropped& old : done) {
    cuda->module_unload(old.module);  // a failure mustn't cost the others their turn
  }

  std::array<char, 4096> log{};
  std::array options{constants::error_log, constants::error_log_bytes};
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  CUmod_st* module = nullptr;
  const Result result =
      cuda->module_load_logged(&module, image.bytes.c_str(), 2, options.data(), values.data());
  if (result != constants::success) {
    try {
      cuda.check(result, "load the module");
    } catch (const Error& error) {
      if (error.status() != SKR_ERROR_DEVICE) {
        throw;
      }
      fail(SKR_ERROR_ARGUMENT, "the module is damaged, or isn't for sm_{}: {}{}{}",
           gpu_.properties().architecture, cuda->explain(result), log[0] != '\0' ? "\n" : "",
           log.data());
    }
  }
  try {
    return std::make_unique<Module>(*this, module, std::move(image));
  } catch (...) {
    cuda->module_unload(module);
    throw;
  }
}

}  // namespace skr::cuda
