#include "base/file.hpp"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <system_error>
#include <vector>

#include "base/error.hpp"

namespace skr {
namespace {

[[noreturn]] void fail_with_errno(const char* doing = "") {
  const int number = errno;
  fail(SKR_ERROR_FILE, "{}{}", doing, std::generic_category().message(number));
}

void require_regular(const struct stat& status) {
  if (!S_ISREG(status.st_mode)) {
    fail(SKR_ERROR_FILE, "it is {}, not a regular file",
         S_ISDIR(status.st_mode) ? "a folder" : "a device, a pipe or a socket");
  }
}

/// The end of a chain of symbolic links, which need not exist yet.
std::filesystem::path followed(std::filesystem::path path) {
  constexpr int most_links = 40;
  for (int links = 0; links <= most_links; ++links) {
    std::error_code not_a_link;
    const std::filesystem::path target = std::filesystem::read_symlink(path, not_a_link);
    if (not_a_link) {
      return path;
    }
    path = path.parent_path() / target;
  }
  errno = ELOOP;
  fail_with_errno();
}

void check_size_limit(uint64_t bytes) {
  if (const uint64_t limit = file_size_limit(); bytes > limit) {
    fail(SKR_ERROR_FILE, "it needs {} bytes, but this process's limit on a file's size is {}",
         bytes, limit);
  }
}

constexpr const char* acl = "system.posix_acl_access";

/// Whether the file now has the ACL of `path`, or like it has none.
bool inherit_attributes(int file, const char* path) {
  std::vector<char> names(XATTR_LIST_MAX);
  std::vector<char> value(XATTR_SIZE_MAX);
  const ssize_t length = listxattr(path, names.data(), names.size());
  fremovexattr(file, acl);  // the folder's default
  bool has_acl = true;
  for (const char* name = names.data(); name - names.data() < length; name += strlen(name) + 1) {
    const ssize_t size = getxattr(path, name, value.data(), value.size());
    if (size < 0 || fsetxattr(file, name, value.data(), static_cast<size_t>(size), 0) != 0) {
      has_acl = has_acl && std::string_view(name) != acl;
    }
  }
  return has_acl;
}

std::string path_of(const Descriptor& file) { return fmt::format("/proc/self/fd/{}", file.get()); }

/// As far as the file system and this user's rights allow. The draft starts out private, so a
/// refusal exposes nothing.
void inherit_access(int file, const char* path, const struct stat& old) {
  const bool same_group = fchown(file, old.st_uid, old.st_gid) == 0 ||
                          fchown(file, static_cast<uid_t>(-1), old.st_gid) == 0;
  const mode_t others = old.st_mode & S_IRWXO;
  const mode_t group =
      old.st_mode & (inherit_attributes(file, path) && same_group ? S_IRWXG : others << 3);
  fchmod(file, (old.st_mode & S_IRWXU) | group | others);
}

}  // namespace

uint64_t file_size_limit() {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

void Descriptor::reset(int number) {
  if (number_ >= 0) {
    close(number_);
  }
  number_ = number;
}

// Without O_NONBLOCK, opening a pipe would wait for a writer.
InputFile::InputFile(const char* path)
    : file_(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)) {
  struct stat status{};
  if (file_.get() < 0 || fstat(file_.get(), &status) != 0) {
    fail_with_errno();
  }
  require_regular(status);
  remaining_ = status.st_size;
}

void InputFile::read(void* data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const ssize_t count = ::read(file_.get(), static_cast<char*>(data) + done, bytes - done);
    if (count > 0) {
      done += static_cast<size_t>(count);
      remaining_ -= count;
    } else if (count == 0) {
      fail(SKR_ERROR_FILE, "it was truncated while it was being read");
    } else if (errno != EINTR) {
      fail_with_errno();
    }
  }
}

Replacement::Replacement(const char* path, uint64_t bytes) {
  struct stat old{};
  const bool exists = stat(path, &old) == 0;
  if (exists) {
    require_regular(old);
  }
  // A rename asks only the folder's permission, and would replace a file that is write-protected.
  if (exists ? faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0 : errno != ENOENT || *path == 0) {
    fail_with_errno();
  }
  check_size_limit(bytes);

  const std::filesystem::path target = followed(path);
  name_ = target.filename();
  const std::filesystem::path folder = target.has_parent_path() ? target.parent_path() : ".";
  folder_.reset(open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (folder_.get() < 0) {
    fail_with_errno("its folder can't be opened: ");
  }
  // A draft with no name vanishes if the process is killed. Not every file system has those.
  const mode_t mode = exists ? 0600 : 0666;
  file_.reset(openat(folder_.get(), ".", O_WRONLY | O_TMPFILE | O_CLOEXEC, mode));
  if (file_.get() < 0 || access(path_of(file_).c_str(), F_OK) != 0) {
    file_.reset(-1);
    name_draft([&](const char* name) {
      file_.reset(openat(folder_.get(), name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
      return file_.get() >= 0;
    });
  }
  if (exists) {
    try {
      inherit_access(file_.get(), path, old);
    } catch (...) {
      remove_draft();
      throw;
    }
  }
}

void Replacement::name_draft(const std::function<bool(const char*)>& make) {
  static std::atomic<uint64_t> drafts = 0;
  while (draft_name_.empty()) {
    std::string name = fmt::format(".skerry-{}-{}.tmp", getpid(), drafts++);
    if (make(name.c_str())) {
      draft_name_ = std::move(name);
    } else if (errno != EEXIST && errno != EINTR) {
      fail_with_errno("no new file can be made in its folder: ");
    }
  }
}

void Replacement::remove_draft() {
  if (!draft_name_.empty()) {
    unlinkat(folder_.get(), draft_name_.c_str(), 0);
  }
}

void Replacement::write(const void* data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const ssize_t count = ::write(file_.get(), static_cast<const char*>(data) + done, bytes - done);
    if (count >= 0) {
      done += static_cast<size_t>(count);
    } else if (errno != EINTR) {
      fail_with_errno();
    }
  }
}

void Replacement::commit() {
  // Some file systems report a full disk only here, and a crash mustn't find the name without data.
  if (fsync(file_.get()) != 0 && errno != EINVAL) {
    fail_with_errno();
  }
  const std::string unnamed = path_of(file_);
  name_draft([&](const char* name) {
    return linkat(AT_FDCWD, unnamed.c_str(), folder_.get(), name, AT_SYMLINK_FOLLOW) == 0;
  });
  if (renameat(folder_.get(), draft_name_.c_str(), folder_.get(), name_.c_str()) != 0) {
    fail_with_errno("it can't be replaced: ");
  }
  draft_name_.clear();
}

}  // namespace skr
