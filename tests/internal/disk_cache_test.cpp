#include "backends/cuda/jit/disk_cache.hpp"

#include <gtest/gtest.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <functional>

namespace skr::cuda {
namespace {

namespace fs = std::filesystem;

/// Starts a process whose status is 0 if `holds` gives true there.
pid_t start_child(const std::function<bool()>& holds) {
  const pid_t child = fork();
  if (child == 0) {
    _exit(holds() ? 0 : 1);
  }
  return child;
}

int status_of(pid_t child) {
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child ? status : -1;
}

class Cache : public testing::Test {
 protected:
  void SetUp() override { cache_.store("key", "value"); }
  void TearDown() override { fs::remove_all(root_); }
  fs::path entry() const { return fs::directory_iterator(root_ / "cache")->path(); }
  ptrdiff_t files() const { return std::distance(fs::directory_iterator(root_ / "cache"), {}); }

  const fs::path root_ =
      fs::temp_directory_path() / ("skerry-cache-test-" + std::to_string(getpid()));
  const DiskCache cache_{root_ / "cache", 1 << 30};
};

TEST_F(Cache, GivesBackWhatWasStoredFromAPrivateFolder) {
  EXPECT_EQ(cache_.load("key"), "value");
  EXPECT_EQ(cache_.load("other"), std::nullopt);
  EXPECT_EQ(fs::status(root_ / "cache").permissions(), fs::perms::owner_all);
}

TEST_F(Cache, StaysWithinItsLimitByDroppingWhatWasUsedLeastRecently) {
  constexpr uintmax_t limit = 100'000;
  const DiskCache small(root_ / "cache", limit);
  const std::string value(1000, 'x');
  for (int key = 0; key < 300; ++key) {
    small.store(std::to_string(key), value);
    ASSERT_EQ(small.load("0"), value) << key;
    uintmax_t total = 0;
    for (const fs::directory_entry& file : fs::directory_iterator(root_ / "cache")) {
      total += file.file_size();
    }
    ASSERT_LE(total, limit);
  }
  EXPECT_EQ(small.load("key"), std::nullopt);
  for (int key = 1; key < 300; ++key) {
    const bool is_kept = small.load(std::to_string(key)).has_value();
    EXPECT_TRUE(key < 200 ? !is_kept : key < 220 || is_kept) << key;
  }
}

TEST_F(Cache, DropsAbandonedDraftsAndNothingThatIsNotItsOwn) {
  const fs::path draft = entry().string() + ".a1B2c3";
  const std::array others{"notes.kernel", "0123456789abcdef.txt", "0123456789abcdef.kernel.bak"};
  std::ofstream(draft) << std::string(5000, 'x');
  for (const char* name : others) {
    std::ofstream(root_ / "cache" / name) << std::string(5000, 'x');
  }
  const DiskCache small(root_ / "cache", 2000);
  small.store("too large", std::string(2000, 'x'));
  EXPECT_EQ(small.load("too large"), std::nullopt);
  small.store("new", "value");
  EXPECT_EQ(small.load("new"), "value");
  EXPECT_FALSE(fs::exists(draft));
  for (const char* name : others) {
    EXPECT_TRUE(fs::exists(root_ / "cache" / name)) << name;
  }
}

TEST_F(Cache, AnyDamagedByteOrTruncationIsAMiss) {
  const auto size = static_cast<int>(fs::file_size(entry()));
  for (int at = 0; at < size; ++at) {
    cache_.store("key", "value");
    std::fstream(entry(), std::ios::in | std::ios::out).seekp(at).put('#');
    EXPECT_EQ(cache_.load("key"), std::nullopt) << at;
    cache_.store("key", "value");
    fs::resize_file(entry(), at);
    EXPECT_EQ(cache_.load("key"), std::nullopt) << at;
  }
}

TEST_F(Cache, AFileThatOthersCouldHaveWrittenIsAMiss) {
  fs::permissions(entry(), fs::perms::others_write, fs::perm_options::add);
  EXPECT_EQ(cache_.load("key"), std::nullopt);
}

TEST_F(Cache, AFolderThatCannotBeMadeOnlyMisses) {
  const DiskCache blocked(entry() / "below-a-file", 1 << 30);
  blocked.store("key", "value");
  EXPECT_EQ(blocked.load("key"), std::nullopt);
}

TEST_F(Cache, AFolderOrAPipeInPlaceOfAnEntryOnlyMisses) {
  const fs::path path = entry();
  fs::remove(path);
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  EXPECT_EQ(cache_.load("key"), std::nullopt);
  fs::remove(path);
  fs::create_directory(path);
  cache_.store("key", "value");
  EXPECT_EQ(cache_.load("key"), std::nullopt);
  EXPECT_EQ(files(), 1);
}

TEST_F(Cache, AReadOnlyFolderStillGivesWhatItHas) {
  // Permissions don't bind root, so root hands the cache to another user and becomes that user.
  const uid_t user = geteuid() == 0 ? 65534 : geteuid();
  for (const fs::path& path : {root_, root_ / "cache", entry()}) {
    if (chown(path.c_str(), user, static_cast<gid_t>(-1)) != 0) {
      GTEST_SKIP() << "there is no other user for root to become";
    }
  }
  fs::permissions(root_ / "cache", fs::perms::owner_read | fs::perms::owner_exec);
  const pid_t child = start_child([&] {
    const bool is_user = setuid(user) == 0;
    cache_.store("key", "changed");
    cache_.store("other", "value");
    return is_user && cache_.load("key") == "value" && !cache_.load("other");
  });
  EXPECT_EQ(status_of(child), 0);
  EXPECT_EQ(files(), 1);
  fs::permissions(root_ / "cache", fs::perms::owner_all);
}

TEST_F(Cache, AnEntryThatDoesNotFitLeavesTheOldOneAndNoOtherFile) {
  for (const rlim_t room : {0, 100}) {
    const pid_t child = start_child([&] {
      const rlimit limit{room, room};
      const bool is_limited = setrlimit(RLIMIT_FSIZE, &limit) == 0;
      cache_.store("key", std::string(1000, 'x'));
      return is_limited;
    });
    EXPECT_EQ(status_of(child), 0) << room;
    EXPECT_EQ(cache_.load("key"), "value");
    EXPECT_EQ(files(), 1);
  }
}

TEST_F(Cache, AFullDiskLeavesTheOldEntryAndNoOtherFile) {
  constexpr int cannot_mount = 77;
  const pid_t child = start_child([&] {
    // A small disk that only this process sees.
    if (unshare(CLONE_NEWNS) != 0 ||
        mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
        mount("tmpfs", root_.c_str(), "tmpfs", 0, "size=16k") != 0 ||
        mkdir((root_ / "cache").c_str(), 0700) != 0) {
      _exit(cannot_mount);
    }
    cache_.store("key", "value");
    cache_.store("key", std::string(100'000, 'x'));
    return cache_.load("key") == "value" && files() == 1;
  });
  const int status = status_of(child);
  if (WIFEXITED(status) && WEXITSTATUS(status) == cannot_mount) {
    GTEST_SKIP() << "this process may not mount a small disk of its own";
  }
  EXPECT_EQ(status, 0);
}

TEST_F(Cache, SeveralProcessesFillOneAndNeverSeeAPartOfAnEntry) {
  fs::remove_all(root_);  // so that they race to make the folder too
  constexpr int keys = 8;
  const auto value_of = [](int key) { return std::string(20'000, static_cast<char>('a' + key)); };
  std::array<pid_t, 4> children{};
  for (pid_t& child : children) {
    child = start_child([&] {
      for (int step = 0; step < 20 * keys; ++step) {
        const int key = step % keys;
        cache_.store(std::to_string(key), value_of(key));
        if (cache_.load(std::to_string(key)) != value_of(key)) {
          return false;
        }
      }
      return true;
    });
  }
  for (const pid_t child : children) {
    EXPECT_EQ(status_of(child), 0);
  }
  EXPECT_EQ(files(), keys);
}

}  // namespace
}  // namespace skr::cuda
