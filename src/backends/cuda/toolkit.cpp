#include "backends/cuda/toolkit.hpp"

#include <cstdlib>

namespace skr::cuda {

std::vector<std::string> toolkit_candidates(const std::string& library) {
  std::vector<std::string> folders{""};
  const char* const usual_root = "/usr/local/cuda";
  for (const char* root : {static_cast<const char*>(secure_getenv("CUDA_HOME")),
                           static_cast<const char*>(secure_getenv("CUDA_PATH")), usual_root}) {
    if (root != nullptr && *root != '\0') {
      folders.push_back(std::string(root) + "/lib64/");
      folders.push_back(std::string(root) + "/lib/");
    }
  }
  std::vector<std::string> candidates;
  for (const std::string& folder : folders) {
    for (const char* version : {".13", ".12"}) {
      candidates.push_back(folder + library + version);
    }
  }
  return candidates;
}

}  // namespace skr::cuda
