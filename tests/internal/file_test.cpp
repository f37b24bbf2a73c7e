#include "base/file.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <sys/xattr.h>

#include <array>
#include <csignal>

#include "base/error.hpp"
#include "clients/process.hpp"

namespace skr {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Files, AWriteThatStopsPartWayLeavesTheOldFileAndNothingElse) {
  const clients::ScratchFolder folder;
  const std::string path = folder / "file";
  clients::write_file(path, "old");
  const std::string contents(10'000, 'x');
  rlimit limit{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &limit), 0);
  const auto fill_the_disk = [&] {
    Replacement file(path.c_str(), contents.size());
    const rlimit room{contents.size() / 2, limit.rlim_max};
    setrlimit(RLIMIT_FSIZE, &room);
    file.write(contents.data(), contents.size());
    file.commit();
  };
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  EXPECT_THAT(fill_the_disk, ThrowsMessage<Error>(HasSubstr("File too large")));
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(clients::read_file(path), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(Files, AProcessThatDiesWhileWritingLeavesNothingBehind) {
  const clients::ScratchFolder folder;
  if (Descriptor(open(folder.path().c_str(), O_WRONLY | O_TMPFILE, 0600)).get() < 0) {
    GTEST_SKIP() << "this file system has no unnamed files";
  }
  const std::string path = folder / "file";
  const pid_t child = fork();
  if (child == 0) {
    Replacement file(path.c_str(), 3);
    file.write("new", 3);
    _exit(0);
  }
  ASSERT_EQ(waitpid(child, nullptr, 0), child);
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

void expect_to_survive(const char* attribute, const std::string& value) {
  const clients::ScratchFolder folder;
  const std::string path = folder / "file";
  clients::write_file(path, "old");
  if (setxattr(path.c_str(), attribute, value.data(), value.size(), 0) != 0) {
    GTEST_SKIP() << "this file system can't keep " << attribute;
  }
  Replacement file(path.c_str(), 3);
  file.write("new", 3);
  file.commit();
  std::string kept(value.size(), '\0');
  EXPECT_EQ(getxattr(path.c_str(), attribute, kept.data(), kept.size()), std::ssize(value));
  EXPECT_EQ(kept, value);
  EXPECT_EQ(clients::read_file(path), "new");
}

TEST(Files, AReplacementKeepsExtendedAttributes) {
  expect_to_survive("user.origin", "a telescope");
}

TEST(Files, AReplacementKeepsTheAcl) {
  // The version, then a tag with its rights and an id each: the group may do less than the mask.
  constexpr uint32_t none = ~0U;
  const std::array<uint32_t, 11> acl{2,    0x6'0001, none, 0x6'0002, getuid(), 0x0'0004,
                                     none, 0x6'0010, none, 0x0'0020, none};
  expect_to_survive("system.posix_acl_access",
                    std::string(reinterpret_cast<const char*>(acl.data()), sizeof acl));
}

TEST(Files, OneThatShrinksAfterItIsOpenedIsAnError) {
  const clients::ScratchFolder folder;
  const std::string path = folder / "file";
  clients::write_file(path, "12");
  InputFile file(path.c_str());
  std::filesystem::resize_file(path, 1);
  int16_t both = 0;
  EXPECT_THAT([&] { file.read(&both, 2); }, ThrowsMessage<Error>(HasSubstr("truncated")));
}

}  // namespace
}  // namespace skr
