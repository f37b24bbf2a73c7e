#pragma once

#include <cstdint>
#include <functional>

#include "base/shared_library.hpp"

namespace skr::cuda {

class Compiler;

enum class ToolkitLibrary : uint8_t { Nvrtc, Cublas, Cufft, Cusolver };

/// Is given a copy and the number of its place. True ends the search. If it throws
/// SKR_ERROR_NO_DEVICE, the copy counts as damaged.
using CopyVisitor = std::function<bool(const SharedLibrary& library, size_t place)>;

/// Opens each copy in the places that docs/install.md lists, from number `first_place` on and then
/// round. It passes over any of a CUDA that is too new for the driver or for a GPU of
/// `architecture`. If it visits none, it throws SKR_ERROR_NO_DEVICE with the install command.
void visit_toolkit_library(ToolkitLibrary which, int architecture, size_t first_place,
                           const CopyVisitor& visit);

/// The copy of a library other than NVRTC for a GPU. For one newer than CUDA 12.0 the search starts
/// where its NVRTC is, since any NVRTC before that was too old, and what is beside it will be too.
SharedLibrary first_toolkit_library(ToolkitLibrary which, int architecture,
                                    const Compiler& compiler);

/// Installs the newest copy that suits the driver and the GPU, where the search finds it.
std::string install_command(ToolkitLibrary which, int architecture);

}  // namespace skr::cuda
