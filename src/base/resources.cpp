#include "base/resources.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>
#include <vector>

#include "base/immortal.hpp"

namespace skr {
namespace {

constexpr int64_t unlimited = std::numeric_limits<int64_t>::max();

/// The number after the word `name` in a file, or with no name its first word.
std::optional<int64_t> number_in(const std::string& path, std::string_view name = {}) {
  std::ifstream file(path);
  for (std::string word; !name.empty() && file >> word && word != name;) {
  }
  int64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

/// The folders of this process's control group and of those above it, in both versions of the
/// hierarchy. Inside a container the first few may not exist. Each ends in a slash. They are
/// strings because libstdc++ can crash if it runs out of memory while it joins two paths.
std::vector<std::string> groups_for(const std::string& controller) {
  std::vector<std::string> folders;
  std::ifstream file("/proc/self/cgroup");
  for (std::string number, controllers, group; std::getline(file, number, ':') &&
                                               std::getline(file, controllers, ':') &&
                                               std::getline(file, group);) {
    if (controllers.empty() ||
        ("," + controllers + ",").find("," + controller + ",") != std::string::npos) {
      const std::string root = "/sys/fs/cgroup" + (controllers.empty() ? "" : "/" + controller);
      for (; group.size() > 1 && group[0] == '/'; group.erase(group.rfind('/'))) {
        folders.push_back(root + group + "/");
      }
      folders.push_back(root + "/");
    }
  }
  return folders;
}

int64_t machine_memory() { return sysconf(_SC_PHYS_PAGES) * getpagesize(); }

struct LimitedGroup {
  std::string folder;
  int64_t limit;
  int64_t swap_limit;
  bool is_version_1;

  /// The system drops cached files before it runs out.
  int64_t room() const {
    const auto cached = [&](const std::string& name) {
      return number_in(folder + "memory.stat", is_version_1 ? "total_" + name : name).value_or(0);
    };
    const int64_t in_use =
        number_in(folder + (is_version_1 ? "memory.usage_in_bytes" : "memory.current")).value_or(0);
    return limit -
           std::clamp<int64_t>(in_use - cached("inactive_file") - cached("active_file"), 0, limit);
  }
};

struct LimitedGroups : std::vector<LimitedGroup> {
  LimitedGroups() {
    for (const std::string& folder : groups_for("memory")) {
      const std::optional<int64_t> old = number_in(folder + "memory.limit_in_bytes");
      const int64_t limit = old ? *old : number_in(folder + "memory.max").value_or(unlimited);
      if (limit < machine_memory()) {
        const int64_t swap =
            old ? number_in(folder + "memory.memsw.limit_in_bytes").value_or(unlimited) - limit
                : number_in(folder + "memory.swap.max").value_or(unlimited);
        push_back({folder, limit, swap, old.has_value()});
      }
    }
  }
};

}  // namespace

std::optional<int> cpu_quota() {
  std::optional<int> least;
  for (const std::string& folder : groups_for("cpu")) {
    int64_t quota = number_in(folder + "cpu.cfs_quota_us").value_or(0);
    int64_t period = number_in(folder + "cpu.cfs_period_us").value_or(0);
    std::ifstream(folder + "cpu.max") >> quota >> period;
    if (quota > 0 && period > 0) {
      const auto cores = static_cast<int>(std::min<int64_t>((quota - 1) / period + 1, 1 << 20));
      least = std::min(least.value_or(cores), cores);
    }
  }
  return least;
}

std::optional<int64_t> group_memory_limit() {
  const auto& groups = immortal<LimitedGroups>();
  return groups.empty() ? std::nullopt
                        : std::optional(std::ranges::min(groups, {}, &LimitedGroup::limit).limit);
}

int64_t memory_capacity() { return group_memory_limit().value_or(machine_memory()); }

int64_t available_memory() {
  const std::optional<int64_t> kibibytes = number_in("/proc/meminfo", "MemAvailable:");
  int64_t bytes = kibibytes ? *kibibytes * 1024 : sysconf(_SC_AVPHYS_PAGES) * getpagesize();
  for (const LimitedGroup& group : immortal<LimitedGroups>()) {
    bytes = std::min(bytes, group.room());
  }
  return bytes;
}

bool groups_have_room(int64_t bytes) {
  return std::ranges::all_of(immortal<LimitedGroups>(), [&](const LimitedGroup& group) {
    const int64_t room = group.room() - group.limit / 32;
    const auto free_swap = [] {
      return 1024 * number_in("/proc/meminfo", "SwapFree:").value_or(0);
    };
    return bytes <= room || bytes <= room + std::min(group.swap_limit, free_swap());
  });
}

bool can_map(int64_t bytes) {
  const auto is_limited = [](auto resource) {
    rlimit limit{};
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  };
  if (!is_limited(RLIMIT_AS) && !is_limited(RLIMIT_DATA)) {
    return true;
  }
  void* const trial = mmap(nullptr, static_cast<size_t>(bytes), PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return trial != MAP_FAILED && munmap(trial, static_cast<size_t>(bytes)) == 0;
}

}  // namespace skr
