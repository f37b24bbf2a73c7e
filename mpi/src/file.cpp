#include "file.hpp"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <random>
#include <system_error>

#include "error.hpp"

namespace skr::mpi {
namespace {

namespace fs = std::filesystem;

void require(bool has_worked) {
  if (!has_worked) {
    throw Error(SKR_ERROR_FILE, std::generic_category().message(errno));
  }
}

/// Whether there is such a file. Anything else of that name is an error.
bool find_file(const char* path, struct stat& found) {
  if (stat(path, &found) != 0) {
    require(errno == ENOENT && *path != 0);
    return false;
  }
  if (!S_ISREG(found.st_mode)) {
    fail(SKR_ERROR_FILE, "it is not a regular file");
  }
  return true;
}

std::string path_of(int descriptor) { return text("/proc/self/fd/", descriptor); }

fs::path hidden_name_beside(const fs::path& target) {
  std::random_device random;
  return target.parent_path() / text(".skerry-", random(), "-", random(), ".tmp");
}

/// Gives nobody access that the old file didn't, whatever the system refuses.
void copy_access(const char* path, const struct stat& old, int draft) {
  const std::string acl = "system.posix_acl_access";
  fremovexattr(draft, acl.c_str());
  bool keeps_group = fchown(draft, old.st_uid, old.st_gid) == 0;
  keeps_group = keeps_group || fchown(draft, geteuid(), old.st_gid) == 0;
  std::string names(XATTR_LIST_MAX, '\0');
  names.resize(
      static_cast<size_t>(std::max<ssize_t>(listxattr(path, names.data(), names.size()), 0)));
  std::istringstream list(names);
  std::string value(XATTR_SIZE_MAX, '\0');
  for (std::string name; std::getline(list, name, '\0');) {
    const ssize_t bytes = getxattr(path, name.c_str(), value.data(), value.size());
    const bool is_copied = bytes >= 0 && fsetxattr(draft, name.c_str(), value.data(),
                                                   static_cast<size_t>(bytes), 0) == 0;
    keeps_group = keeps_group && (is_copied || name != acl);
  }
  fchmod(draft, old.st_mode & (keeps_group ? 0777 : 0707));
}

}  // namespace

Reader::Reader(const char* path) {
  struct stat found{};
  require(find_file(path, found));
  file_.reset(std::fopen(path, "rbe"));
  require(file_ && fstat(fileno(file_.get()), &found) == 0);
  unread_ = found.st_size;
}

void Reader::read(void* data, int64_t bytes) {
  const auto size = static_cast<size_t>(bytes);
  if (std::fread(data, 1, size, file_.get()) != size) {
    require(std::feof(file_.get()) != 0);
    fail(SKR_ERROR_FILE, "it is truncated");
  }
  unread_ -= bytes;
}

Draft::Name::~Name() {
  if (!path.empty()) {
    unlink(path.c_str());
  }
}

Draft::Draft(const char* path, int64_t bytes) {
  struct stat old{};
  const bool replaces = find_file(path, old);
  require(!replaces || eaccess(path, W_OK) == 0);
  // A write past this limit would kill the process.
  if (rlimit limit{};
      getrlimit(RLIMIT_FSIZE, &limit) == 0 && static_cast<rlim_t>(bytes) > limit.rlim_cur) {
    fail(SKR_ERROR_FILE, "its ", bytes, " bytes are over the process's limit of ", limit.rlim_cur);
  }
  // The links have an end, or looking for the file would have failed.
  for (target_ = fs::path(".") / path; fs::is_symlink(target_);) {
    target_ = target_.parent_path() / fs::read_symlink(target_);
  }
  const mode_t mode = replaces ? 0600 : 0666;
  int draft = access("/proc/self/fd", F_OK) == 0
                  ? open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode)
                  : -1;
  if (draft < 0) {
    fs::path name = hidden_name_beside(target_);
    draft = open(name.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
    require(draft >= 0);
    name_.path = std::move(name);
  }
  file_.reset(fdopen(draft, "wb"));
  if (!file_) {
    close(draft);
    throw std::bad_alloc();
  }
  if (replaces) {
    copy_access(path, old, draft);
  }
}

void Draft::write(const void* data, int64_t bytes) {
  const auto size = static_cast<size_t>(bytes);
  require(std::fwrite(data, 1, size, file_.get()) == size);
}

void Draft::publish() {
  const int draft = fileno(file_.get());
  require(std::fflush(file_.get()) == 0 && (fsync(draft) == 0 || errno == EINVAL));
  if (name_.path.empty()) {
    fs::path name = hidden_name_beside(target_);
    const std::string unnamed = path_of(draft);
    require(linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0);
    name_.path = std::move(name);
  }
  require(std::rename(name_.path.c_str(), target_.c_str()) == 0);
  name_.path.clear();
}

}  // namespace skr::mpi
