#pragma once

#include <map>
#include <string>

#include "backends/cuda/jit/compiler.hpp"
#include "plan/gpu_backend.hpp"

namespace skr::cuda {

/// A user's module as the driver loads it, with what the driver can't tell of it. Making one needs
/// no GPU.
struct ModuleImage {
  /// Through the disk cache.
  static ModuleImage compile(const Compiler& compiler, const ModuleSource& source,
                             int architecture);
  /// Throws unless `bytes` look like the whole of some PTX, a cubin or a fatbin. The driver takes
  /// no length, and would read past the end of a part.
  static ModuleImage check(std::string bytes);

  std::string bytes;
  /// The mangled name of each instantiation.
  std::map<std::string, std::string> mangled;
  /// For each mangled kernel, a digit for each parameter's skr_parameter_kind.
  std::map<std::string, std::string> kinds;
};

}  // namespace skr::cuda
