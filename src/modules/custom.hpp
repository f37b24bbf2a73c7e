#pragma once

#include "graph/array.hpp"
#include "plan/gpu_backend.hpp"

namespace skr {

/// As skr_apply_custom.
Array apply_custom(GpuBackend& gpu, std::string_view parameters, std::string_view expression,
                   std::span<const Array> operands, DType type);

}  // namespace skr
