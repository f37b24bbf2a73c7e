#pragma once

#include <optional>
#include <string>

namespace skr::cuda {

/// Compiled kernels in a folder, shared by all of a user's processes.
///
/// A file is a checksum, the key's length, the whole key and the value, so neither damage nor a
/// collision of names can give a wrong kernel. It appears by a rename. Whatever goes wrong is only
/// a miss. Since the contents get executed, a file that isn't the user's alone is ignored.
class DiskCache {
 public:
  /// An empty name turns the cache off.
  explicit DiskCache(std::string folder) : folder_(std::move(folder)) {}

  std::optional<std::string> load(const std::string& key) const;
  void store(const std::string& key, const std::string& value) const;

 private:
  std::string path_for(const std::string& key) const;

  std::string folder_;
};

}  // namespace skr::cuda
