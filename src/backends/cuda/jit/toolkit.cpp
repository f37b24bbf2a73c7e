#include "backends/cuda/jit/toolkit.hpp"

#include <glob.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <new>
#include <optional>
#include <sstream>

#include "backends/cuda/jit/compiler.hpp"
#include "base/error.hpp"

namespace skr::cuda {
namespace {

using Strings = std::vector<std::string>;

constexpr int oldest_major = 12;
constexpr int newest_major = 13;
/// Under the home folder. It is where the suggested command installs.
constexpr std::string_view own_folder = ".local/share/skerry";

struct Definition {
  const char* title;
  const char* stem;
  /// Any file that it opens by name, and won't always look for beside itself. {} is the major.
  const char* companion;
  /// On PyPI, after "nvidia-". Those after the first have headers, for users' kernels.
  std::array<const char*, 3> packages;
  /// How far its own major version is behind CUDA's.
  int lag = 0;
};

constexpr Definition nvrtc{
    "NVRTC", "libnvrtc", "libnvrtc-builtins.so.{}.*", {"cuda-nvrtc", "cuda-runtime", "cuda-cccl"}};
constexpr Definition cublas{"cuBLAS", "libcublas", "libcublasLt.so.{}", {"cublas"}};
constexpr Definition cufft{"cuFFT", "libcufft", nullptr, {"cufft"}, 1};
constexpr Definition cusolver{"cuSOLVER", "libcusolver", nullptr, {"cusolver"}, 1};

/// The paths that match `pattern` after the literal `root`, in descending order.
Strings matches(const std::string& root, const std::string& pattern) {
  std::string escaped;
  for (const char letter : root) {
    escaped += std::string_view("*?[\\").find(letter) == std::string_view::npos ? "" : "\\";
    escaped += letter;
  }
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
  if (glob((escaped + pattern).c_str(), 0, nullptr, &found) == GLOB_NOSPACE) {
    throw std::bad_alloc();
  }
  return {std::reverse_iterator(found.gl_pathv + found.gl_pathc),
          std::reverse_iterator(found.gl_pathv)};
}

std::string environment(const char* variable) {
  const char* value = secure_getenv(variable);
  return value != nullptr ? value : "";
}

/// Best first, each ending in a slash. The empty one stands for the loader's path.
Strings folders() {
  Strings all{""};
  const auto add = [&](const std::string& root, const std::string& pattern) {
    if (!root.empty()) {
      const Strings found = matches(root, pattern);
      all.insert(all.end(), found.begin(), found.end());
    }
  };
  const auto add_toolkit = [&](const std::string& root, const std::string& pattern = "") {
    for (const char* folder : {"/lib64/", "/lib/", "/targets/x86_64-linux/lib/"}) {
      add(root, pattern + folder);
    }
  };
  const auto add_python = [&](const std::string& prefix) {
    add(prefix, "/lib*/python3*/*-packages/nvidia/*/lib/");
  };
  const auto add_environment = [&](const std::string& prefix) {
    add_toolkit(prefix);
    add_python(prefix);
  };

  add_toolkit(environment("CUDA_HOME"));
  add_toolkit(environment("CUDA_PATH"));
  add_python(environment("VIRTUAL_ENV"));
  add_environment(environment("CONDA_PREFIX"));
  add_toolkit("/usr/local/cuda");
  add_toolkit("/usr/local", "/cuda-*");
  add_toolkit("/opt/cuda");
  if (const std::string home = environment("HOME"); !home.empty()) {
    add(home, fmt::format("/{}/*/nvidia/*/lib/", own_folder));
    add_python(home + "/.local");
  }
  std::istringstream path(environment("PATH"));
  for (std::string folder; std::getline(path, folder, ':');) {
    if (folder.starts_with('/') && !matches(folder, "/python3").empty()) {
      add_environment(folder + "/..");
    }
  }
  add_python("/usr/local");
  return all;
}

/// CUDA 13 starts at sm_75, and a CUDA 12 driver runs nothing that it makes. Asking for the
/// driver's version doesn't start it.
int newest_usable_major(int architecture) {
  if (architecture < 75) {
    return oldest_major;
  }
  int version = 0;
  try {
    int (*get_version)(int*) = nullptr;
    SharedLibrary({"libcuda.so.1"}, "").bind(get_version, "cuDriverGetVersion");
    get_version(&version);
  } catch (const Error&) {
    return newest_major;
  }
  return version / 1000 == oldest_major ? oldest_major : newest_major;
}

const Definition& definition_of(ToolkitLibrary which) {
  static constexpr std::array all{nvrtc, cublas, cufft, cusolver};
  return all[static_cast<size_t>(which)];
}

/// Nothing if the folder has no copy. Throws if it has one that won't load.
std::optional<SharedLibrary> open_copy(const Definition& library, const std::string& folder,
                                       int major) {
  const std::string name = fmt::format("{}.so.{}", library.stem, major - library.lag);
  if (!folder.empty() && matches(folder, name).empty()) {
    return std::nullopt;
  }
  for (const std::string& path :
       folder.empty() || library.companion == nullptr
           ? Strings()
           : matches(folder, fmt::format(fmt::runtime(library.companion), major))) {
    const SharedLibrary kept_open({path}, "");
  }
  return SharedLibrary({folder + name}, "");
}

}  // namespace

// --target works where pip may not touch the system's packages, and needs no environment.
std::string install_command(ToolkitLibrary which, int architecture) {
  const Definition& library = definition_of(which);
  const int major = newest_usable_major(architecture);
  std::string command = fmt::format("python3 -m pip install --upgrade --target ~/{}/{}-{}",
                                    own_folder, library.packages[0], major);
  for (const char* package : library.packages) {
    if (package != nullptr) {
      command += fmt::format(" 'nvidia-{}{}=={}.*'", package, major == oldest_major ? "-cu12" : "",
                             major - library.lag);
    }
  }
  return command;
}

void visit_toolkit_library(ToolkitLibrary which, int architecture, size_t first_place,
                           const CopyVisitor& visit) {
  const Definition& library = definition_of(which);
  const int newest = newest_usable_major(architecture);
  const Strings places = folders();
  bool has_visited = false;
  std::string first_fault;
  for (size_t i = 0; i < places.size(); ++i) {
    const size_t place = (first_place + i) % places.size();
    for (int major = newest; major >= oldest_major; --major) {
      try {
        const std::optional<SharedLibrary> copy = open_copy(library, places[place], major);
        if (copy && visit(*copy, place)) {
          return;
        }
        has_visited = has_visited || copy;
      } catch (const Error& error) {
        if (error.status() != SKR_ERROR_NO_DEVICE) {
          throw;
        }
        // A library that won't load gives its reason in brackets already.
        const std::string reason = error.what();
        if (first_fault.empty() && !reason.empty()) {
          first_fault = reason.starts_with(" (") ? reason : " (" + reason + ")";
        }
      }
    }
  }
  if (!has_visited) {
    fail(SKR_ERROR_NO_DEVICE, "{} for CUDA {} was not found{}; install it with: {}", library.title,
         newest == oldest_major ? "12" : "13 or 12", first_fault,
         install_command(which, architecture));
  }
}

SharedLibrary first_toolkit_library(ToolkitLibrary which, int architecture,
                                    const Compiler& compiler) {
  std::optional<SharedLibrary> first;
  visit_toolkit_library(which, architecture, architecture < 100 ? 0 : compiler.place(),
                        [&](const SharedLibrary& library, size_t /*place*/) {
                          first = library;
                          return true;
                        });
  return first.value();  // NOLINT(bugprone-unchecked-optional-access): or the search has thrown
}

}  // namespace skr::cuda
