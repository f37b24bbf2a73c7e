#include "backends/cuda/toolkit.hpp"

#include <glob.h>

#include <cstdlib>
#include <memory>
#include <new>
#include <ranges>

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
  /// The file that it opens by name, and won't always look for beside itself. {} is the major.
  const char* companion;
  const char* package;  ///< on PyPI, after "nvidia-"
};

constexpr Definition nvrtc{"NVRTC", "libnvrtc", "libnvrtc-builtins.so.{}.*", "cuda-nvrtc"};
constexpr Definition cublas{"cuBLAS", "libcublas", "libcublasLt.so.{}", "cublas"};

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
  const std::string path = environment("PATH");
  for (const auto entry : std::views::split(path, ':')) {
    const std::string folder(entry.begin(), entry.end());
    if (folder.starts_with('/') && !matches(folder, "/python3").empty()) {
      add_environment(folder + "/..");
    }
  }
  add_python("/usr/local");
  return all;
}

/// A CUDA 12 driver runs nothing that CUDA 13 makes. Asking for its version doesn't start it.
int newest_usable_major() {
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

/// --target works where pip may not touch the system's packages, and needs no environment.
std::string install_command(const Definition& library, int major) {
  return fmt::format("python3 -m pip install --target ~/{0}/{1}-{2} 'nvidia-{1}{3}=={2}.*'",
                     own_folder, library.package, major, major == oldest_major ? "-cu12" : "");
}

}  // namespace

SharedLibrary open_toolkit_library(ToolkitLibrary which) {
  const Definition& library = which == ToolkitLibrary::Nvrtc ? nvrtc : cublas;
  const int newest = newest_usable_major();
  std::string first_fault;
  for (const std::string& folder : folders()) {
    for (int major = newest; major >= oldest_major; --major) {
      const std::string name = fmt::format("{}.so.{}", library.stem, major);
      try {
        if (!folder.empty() && !matches(folder, name).empty()) {
          for (const std::string& path :
               matches(folder, fmt::format(fmt::runtime(library.companion), major))) {
            const SharedLibrary kept_open({path}, "");
          }
        }
        return {{folder + name}, ""};
      } catch (const Error& error) {
        first_fault = first_fault.empty() ? error.what() : first_fault;
      }
    }
  }
  fail(SKR_ERROR_NO_DEVICE, "{} for CUDA {} was not found{}; install it with: {}", library.title,
       newest == oldest_major ? "12" : "13 or 12", first_fault, install_command(library, newest));
}

}  // namespace skr::cuda
