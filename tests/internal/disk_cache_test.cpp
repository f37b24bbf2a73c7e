#include "backends/cuda/disk_cache.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

namespace skr::cuda {
namespace {

namespace fs = std::filesystem;

class Cache : public testing::Test {
 protected:
  void SetUp() override { cache_.store("key", "value"); }
  void TearDown() override { fs::remove_all(root_); }
  fs::path entry() const { return fs::directory_iterator(root_ / "cache")->path(); }

  const fs::path root_ =
      fs::temp_directory_path() / ("skerry-cache-test-" + std::to_string(getpid()));
  const DiskCache cache_{root_ / "cache"};
};

TEST_F(Cache, GivesBackWhatWasStoredFromAPrivateFolder) {
  EXPECT_EQ(cache_.load("key"), "value");
  EXPECT_EQ(cache_.load("other"), std::nullopt);
  EXPECT_EQ(fs::status(root_ / "cache").permissions(), fs::perms::owner_all);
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
  const DiskCache blocked(entry() / "below-a-file");
  blocked.store("key", "value");
  EXPECT_EQ(blocked.load("key"), std::nullopt);
}

}  // namespace
}  // namespace skr::cuda
