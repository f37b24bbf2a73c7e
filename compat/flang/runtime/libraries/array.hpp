// Skerry's arrays over a program's memory, for the libraries that are built on them.
#pragma once

#include <initializer_list>
#include <vector>

#include "failure.hpp"
#include "skerry/ops.h"

namespace skr::cuf {

/// Owns a handle.
class Array {
 public:
  /// Calls a function of the C ABI whose last argument is its result.
  template <class Function, class... Arguments>
  static Array from(Function function, const Arguments&... arguments) {
    Array made;
    check(function(arguments..., &made.handle_));
    return made;
  }

  /// Strides count elements, and the last axis is Fortran's first.
  static Array over(const void* data, skr_dtype dtype, const std::vector<int64_t>& shape,
                    const std::vector<int64_t>& strides);
  static Array applying(skr_op op, skr_dtype dtype, std::initializer_list<skr_array> operands);

  Array(Array&& other) noexcept;
  Array& operator=(Array&& other) noexcept;
  ~Array();

  operator skr_array() const { return handle_; }  // NOLINT(*-explicit-*): it stands for the handle

  /// Enqueues the write.
  void assign(skr_array value) const;

 private:
  Array() = default;

  skr_array handle_ = 0;
};

/// Makes a cudaStream_t the current stream, for as long as it lasts.
class StreamScope {
 public:
  explicit StreamScope(intptr_t stream);
  StreamScope(const StreamScope&) = delete;
  StreamScope& operator=(const StreamScope&) = delete;
  ~StreamScope();

 private:
  skr_stream outer_ = 0;
};

int64_t bytes_in(skr_dtype dtype);

}  // namespace skr::cuf
