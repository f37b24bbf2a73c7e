#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace skr::cuda {

/// Compiled kernels in a folder, shared by all of a user's processes.
///
/// A file is a checksum, the key's length, the whole key and the value, so neither damage nor a
/// collision of names can give a wrong kernel. It appears by a rename. Whatever goes wrong is only
/// a miss. Since the contents get executed, a file that isn't the user's alone is ignored.
/// A file's time of modification is that of its last use.
class DiskCache {
 public:
  /// An empty name turns the cache off. Past `limit` bytes, the entries used least recently go.
  DiskCache(std::string folder, int64_t limit) : folder_(std::move(folder)), limit_(limit) {}

  std::optional<std::string> load(const std::string& key) const;
  void store(const std::string& key, const std::string& value) const;
  /// Makes the folder if need be.
  bool can_store() const;

 private:
  std::string path_for(const std::string& key) const;
  void make_room(int64_t bytes) const;

  std::string folder_;
  int64_t limit_;
};

}  // namespace skr::cuda
