#pragma once

#include <optional>
#include <string>

#include "plan/gpu_backend.hpp"

namespace skr::cuda {

/// The path and a hash of every file that the source could include, for a cache key. NVRTC doesn't
/// report them, so this follows each directive whatever conditions are around it. Nothing if a
/// directive names its file by a macro.
std::optional<std::string> included_files(const ModuleSource& source);

}  // namespace skr::cuda
