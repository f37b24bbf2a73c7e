#pragma once

#include <string>
#include <vector>

namespace skr {

/// A library opened at run time. It is never closed: such libraries register exit handlers.
class SharedLibrary {
 public:
  /// Opens the first of `candidates` that loads; throws SKR_ERROR_NO_DEVICE with `missing` if none.
  SharedLibrary(const std::vector<std::string>& candidates, const std::string& missing);

  const std::string& path() const { return path_; }

  /// Sets `function` to the named symbol, or to null.
  template <class Function>
  void bind_optional(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(find(name));
  }

  /// The same, but throws if the library lacks it.
  template <class Function>
  void bind(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(require(name));
  }

 private:
  void* find(const char* name) const;
  void* require(const char* name) const;

  void* handle_ = nullptr;
  std::string path_;
};

}  // namespace skr
