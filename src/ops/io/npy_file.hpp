#pragma once

#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/npy_header.hpp"

/// A .npy file's elements, in the order in which they are stored. After an error from the file
/// system, every call fails.
namespace skr {

/// Puts the file's name in the errors of `body`.
template <class Body>
auto naming_file(const char* verb, const char* path, const Body& body) {
  try {
    return body();
  } catch (const Error& error) {
    fail(error.status(), "can't {} \"{}\": {}", verb, path, error.what());
  }
}

class NpyReader {
 public:
  explicit NpyReader(const char* path);

  const NpyHeader& header() const { return header_; }
  /// In the form that kernels expect: little-endian, with each bool 0 or 1.
  void read(std::byte* data, size_t bytes);

 private:
  InputFile file_;
  NpyHeader header_;
  std::optional<size_t> left_;  ///< nothing once it has failed
};

class NpyWriter {
 public:
  NpyWriter(const char* path, const NpyHeader& header)
      : NpyWriter(path, header, format_npy_header(header)) {}

  void write(const std::byte* data, size_t bytes);
  /// Replaces the file, once all its elements have been written.
  void commit();

 private:
  NpyWriter(const char* path, const NpyHeader& header, const std::string& start);

  Replacement file_;
  DType type_;
  std::optional<size_t> left_;  ///< nothing once it has failed or is committed
};

}  // namespace skr
