#include "base/file.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>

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
