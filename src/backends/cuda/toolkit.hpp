#pragma once

#include <string>
#include <vector>

namespace skr::cuda {

/// Where to look for a library of the CUDA toolkit, such as "libnvrtc.so", best first: the loader's
/// path, CUDA_HOME, CUDA_PATH and /usr/local/cuda, each for CUDA 13 and then 12.
std::vector<std::string> toolkit_candidates(const std::string& library);

}  // namespace skr::cuda
