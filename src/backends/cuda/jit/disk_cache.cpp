#include "backends/cuda/jit/disk_cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "base/arithmetic.hpp"
#include "base/file.hpp"

namespace skr::cuda {
namespace {

constexpr size_t checksum_length = 16;
constexpr std::string_view suffix = ".kernel";
constexpr off_t largest_entry = 256 * MiB;

bool is_private(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & S_IWOTH) == 0;
}

std::string checksum(std::string_view body) { return fmt::format("{:016x}", hash_bytes(body)); }

std::string heading(const std::string& key) { return fmt::format("\n{}\n{}", key.size(), key); }

/// Whether it is the name of an entry, or of one that was being written. The folder may hold
/// anything else too.
bool is_ours(std::string_view name) {
  constexpr std::string_view draft = ".XXXXXX";
  if (name.find_first_not_of("0123456789abcdef") != checksum_length) {
    return false;
  }
  name.remove_prefix(checksum_length);
  return name == suffix || (name.starts_with(std::string(suffix) + '.') &&
                            name.size() == suffix.size() + draft.size());
}

struct Entry {
  std::pair<time_t, long> used;
  int64_t bytes;
  std::filesystem::path path;
};

std::vector<Entry> entries_in(const std::string& folder) {
  std::vector<Entry> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator file(folder, error), end; !error && file != end;
       file.increment(error)) {
    struct stat status{};
    if (is_ours(file->path().filename().native()) && lstat(file->path().c_str(), &status) == 0 &&
        S_ISREG(status.st_mode) && status.st_uid == geteuid()) {
      entries.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, status.st_size, *file});
    }
  }
  return entries;
}

/// The file system's own clock is too coarse to order uses.
void mark_used(const Descriptor& file) {
  std::array<timespec, 2> times{{{0, UTIME_OMIT}}};
  clock_gettime(CLOCK_REALTIME, &times[1]);
  futimens(file.get(), times.data());
}

}  // namespace

/// A process lists the folder at its first store, and then for each sixteenth of the limit.
void DiskCache::make_room(int64_t bytes) const {
  static std::atomic<uint64_t> listed = 0;
  static std::atomic<int64_t> room = 0;
  const uint64_t self = hash_bytes(folder_) ^ static_cast<uint64_t>(limit_);
  if (listed.exchange(self) == self && room.fetch_sub(bytes) >= bytes) {
    return;
  }
  room = std::min(limit_ / 16, limit_ - bytes);
  std::vector<Entry> entries = entries_in(folder_);
  std::ranges::sort(entries, std::greater(), &Entry::used);
  int64_t left = limit_ - bytes - room;
  for (const Entry& entry : entries) {
    if (left -= entry.bytes; left < 0) {
      unlink(entry.path.c_str());
    }
  }
}

std::string DiskCache::path_for(const std::string& key) const {
  return folder_ + "/" + checksum(key) + std::string(suffix);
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
  mark_used(file);
  return std::string(body.substr(expected.size()));
}

bool DiskCache::can_store() const {
  if (folder_.empty() || limit_ == 0) {
    return false;
  }
  std::error_code ignored;
  if (std::filesystem::create_directories(folder_, ignored)) {
    std::filesystem::permissions(folder_, std::filesystem::perms::owner_all, ignored);
  }
  return access(folder_.c_str(), W_OK) == 0;
}

void DiskCache::store(const std::string& key, const std::string& value) const {
  if (!can_store()) {
    return;
  }
  const std::string body = heading(key) + value;
  const std::string contents = checksum(body) + body;
  if (contents.size() > file_size_limit() || std::ssize(contents) > limit_) {
    return;
  }
  make_room(std::ssize(contents));
  const std::string path = path_for(key);
  std::string temporary = path + ".XXXXXX";
  const Descriptor file(mkostemp(temporary.data(), O_CLOEXEC));
  if (file.get() < 0) {
    return;
  }
  const bool is_whole = write(file.get(), contents.data(), contents.size()) == std::ssize(contents);
  mark_used(file);
  if (!is_whole || std::rename(temporary.c_str(), path.c_str()) != 0) {
    unlink(temporary.c_str());
  }
}

}  // namespace skr::cuda
