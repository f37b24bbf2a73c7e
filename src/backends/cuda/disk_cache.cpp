#include "backends/cuda/disk_cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "base/arithmetic.hpp"
#include "base/file.hpp"

namespace skr::cuda {
namespace {

constexpr size_t checksum_length = 16;
constexpr off_t largest_entry = 256 * MiB;

bool is_private(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & S_IWOTH) == 0;
}

std::string checksum(std::string_view body) { return fmt::format("{:016x}", hash_bytes(body)); }

std::string heading(const std::string& key) { return fmt::format("\n{}\n{}", key.size(), key); }

}  // namespace

std::string DiskCache::path_for(const std::string& key) const {
  return folder_ + "/" + checksum(key) + ".kernel";
}

std::optional<std::string> DiskCache::load(const std::string& key) const {
  if (folder_.empty()) {
    return std::nullopt;
  }
  const Descriptor file(
      open(path_for(key).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat status{};
  if (file.get() < 0 || fstat(file.get(), &status) != 0 || !is_private(status) ||
      status.st_size < static_cast<off_t>(checksum_length) || status.st_size > largest_entry) {
    return std::nullopt;
  }
  std::string contents(static_cast<size_t>(status.st_size), '\0');
  if (read(file.get(), contents.data(), contents.size()) != status.st_size) {
    return std::nullopt;
  }
  const std::string_view body = std::string_view(contents).substr(checksum_length);
  const std::string expected = heading(key);
  if (!contents.starts_with(checksum(body)) || !body.starts_with(expected)) {
    return std::nullopt;
  }
  return std::string(body.substr(expected.size()));
}

void DiskCache::store(const std::string& key, const std::string& value) const {
  if (folder_.empty()) {
    return;
  }
  std::error_code ignored;
  if (std::filesystem::create_directories(folder_, ignored)) {
    std::filesystem::permissions(folder_, std::filesystem::perms::owner_all, ignored);
  }
  const std::string body = heading(key) + value;
  const std::string contents = checksum(body) + body;
  if (contents.size() > file_size_limit()) {
    return;
  }
  const std::string path = path_for(key);
  std::string temporary = path + ".XXXXXX";
  const Descriptor file(mkostemp(temporary.data(), O_CLOEXEC));
  if (file.get() >= 0 &&
      (write(file.get(), contents.data(), contents.size()) != std::ssize(contents) ||
       std::rename(temporary.c_str(), path.c_str()) != 0)) {
    unlink(temporary.c_str());
  }
}

}  // namespace skr::cuda
