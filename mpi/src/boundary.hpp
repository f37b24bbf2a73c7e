#pragma once

#include "registry.hpp"

/// What every entry point does on the way in and out.
namespace skr::mpi {

/// What skr_mpi_last_error gives.
inline thread_local std::optional<Error> last_error;

/// Turns an exception into a status, and keeps its message for this thread.
template <class Body>
skr_status guarded(const Body& body) noexcept {
  try {
    body();
    return SKR_OK;
  } catch (...) {
    return last_error.emplace(current_error()).status();
  }
}

/// The same for a collective call. A failure that it had no channel to share mustn't be left for
/// the next one.
template <class Body>
skr_status collective(const Body& body) noexcept {
  const skr_status status = guarded(body);
  reported_failure().reset();
  return status;
}

/// A NULL output fails the first step of a collective call.
inline void expect_output(const void* pointer, const char* name) {
  if (pointer == nullptr && !reported_failure()) {
    reported_failure() = Error(SKR_ERROR_NULL_POINTER, text("`", name, "` is NULL"));
  }
}

/// A collective call on a split, whose `body` gives an array.
template <class Body>
skr_status giving_array(skr_mpi_split split, skr_array* result, const Body& body) noexcept {
  return collective([&] {
    expect_output(result, "result");
    Array array = body(*find_split_together(split));
    *result = array.release();
  });
}

/// `count` elements, or zeros for NULL.
template <class T>
Shape list_of(const T* values, size_t count) {
  return values != nullptr ? Shape(values, values + count) : Shape(count, 0);
}

}  // namespace skr::mpi
