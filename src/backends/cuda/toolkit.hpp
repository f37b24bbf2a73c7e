#pragma once

#include <cstdint>

#include "base/shared_library.hpp"

namespace skr::cuda {

enum class ToolkitLibrary : uint8_t { Nvrtc, Cublas };

/// Opens the first copy, for CUDA 13 or 12, in the places that docs/install.md lists. It passes
/// over any that is too new for the driver. With none, it throws SKR_ERROR_NO_DEVICE with a command
/// that installs one.
SharedLibrary open_toolkit_library(ToolkitLibrary which);

}  // namespace skr::cuda
