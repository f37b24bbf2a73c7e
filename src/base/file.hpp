#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

/// Files. Every failure is SKR_ERROR_FILE with the cause; the caller adds the path.
namespace skr {

/// The most bytes that this process may put in a file. Passing it raises SIGXFSZ, which would end
/// the program.
uint64_t file_size_limit();

/// Owns a file descriptor, or none if it is negative.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { reset(-1); }

  int get() const { return number_; }
  void reset(int number);

 private:
  int number_;
};

/// A regular file, read from its start.
class InputFile {
 public:
  explicit InputFile(const char* path);

  /// The bytes not yet read, by its size when it was opened.
  int64_t remaining() const { return remaining_; }
  void read(void* data, size_t bytes);

 private:
  Descriptor file_;
  int64_t remaining_ = 0;
};

/// New contents for a regular file, which appear all at once on commit() or not at all. They are
/// written beside the file that `path` leads to, and take its permissions and, if allowed, its
/// owner and extended attributes.
class Replacement {
 public:
  /// `bytes` is how many will be written.
  Replacement(const char* path, uint64_t bytes);
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() { remove_draft(); }

  void write(const void* data, size_t bytes);
  void commit();

 private:
  /// Tries names until `make(name)` succeeds.
  void name_draft(const std::function<bool(const char*)>& make);
  void remove_draft();

  Descriptor folder_;
  Descriptor file_;
  std::string name_;
  std::string draft_name_;  // empty unless there is a named draft to remove
};

}  // namespace skr
