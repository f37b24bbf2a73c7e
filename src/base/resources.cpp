#include "base/resources.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

namespace skr {
namespace {

namespace fs = std::filesystem;

/// The number after the word `name` in a file, or with no name its first word.
std::optional<int64_t> number_in(const fs::path& path, std::string_view name = {}) {
  std::ifstream file(path);
  for (std::string word; !name.empty() && file >> word && word != name;) {
  }
  int64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

/// The folders of this process's control group and of those above it, in both versions of the
/// hierarchy. Inside a container the first few may not exist.
std::vector<fs::path> groups_for(const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream file("/proc/self/cgroup");
  for (std::string number, controllers, group; std::getline(file, number, ':') &&
                                               std::getline(file, controllers, ':') &&
                                               std::getline(file, group);) {
    if (controllers.empty() ||
        ("," + controllers + ",").find("," + controller + ",") != std::string::npos) {
      const fs::path root = fs::path("/sys/fs/cgroup") / (controllers.empty() ? "" : controller);
      for (fs::path path = fs::path(group).relative_path(); !path.empty();) {
        folders.push_back(root / path);
        path = path.parent_path();
      }
      folders.push_back(root);
    }
  }
  return folders;
}

}  // namespace

int64_t available_memory() {
  const std::optional<int64_t> kibibytes = number_in("/proc/meminfo", "MemAvailable:");
  int64_t bytes = kibibytes ? *kibibytes * 1024 : sysconf(_SC_AVPHYS_PAGES) * getpagesize();
  for (const fs::path& group : groups_for("memory")) {
    for (const auto& [most, used] : {std::pair("memory.max", "memory.current"),
                                     {"memory.limit_in_bytes", "memory.usage_in_bytes"}}) {
      if (const std::optional<int64_t> limit = number_in(group / most)) {
        // The system drops cached files before it runs out.
        const int64_t in_use = number_in(group / used).value_or(0) -
                               number_in(group / "memory.stat", "inactive_file").value_or(0);
        bytes = std::min(bytes, *limit - std::clamp<int64_t>(in_use, 0, *limit));
      }
    }
  }
  return bytes;
}

}  // namespace skr
