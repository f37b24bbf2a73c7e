#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>

/// Files that are read and written a piece at a time. A failure is SKR_ERROR_FILE with the cause,
/// and the caller adds the path.
namespace skr::mpi {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

class Reader {
 public:
  explicit Reader(const char* path);

  int64_t unread() const { return unread_; }
  void read(void* data, int64_t bytes);

 private:
  File file_;
  int64_t unread_ = 0;
};

/// The next contents of a file. They take its place on `publish`, and otherwise vanish.
class Draft {
 public:
  Draft(const char* path, int64_t bytes);

  void write(const void* data, int64_t bytes);
  void publish();

 private:
  /// A draft has a name only at the last moment, unless the file system needs one from the start.
  struct Name {
    std::filesystem::path path;
    Name() = default;
    Name(const Name&) = delete;
    Name& operator=(const Name&) = delete;
    ~Name();
  };

  std::filesystem::path target_;
  Name name_;
  File file_;
};

}  // namespace skr::mpi
