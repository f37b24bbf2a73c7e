#pragma once

#include <sstream>
#include <string>

#include "skerry/cpp/core.hpp"

namespace skr::mpi {

using skerry::check;
using skerry::Error;

template <class... Words>
std::string text(const Words&... words) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  stream.precision(17);
  (stream << ... << words);
  return stream.str();
}

template <class... Words>
[[noreturn]] void fail(skr_status status, const Words&... words) {
  throw Error(status, text(words...));
}

/// The pointer parameter called `name`.
template <class T>
T* required(T* pointer, const char* name) {
  if (pointer == nullptr) {
    fail(SKR_ERROR_NULL_POINTER, "`", name, "` is NULL");
  }
  return pointer;
}

/// The exception that is being handled.
inline Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {SKR_ERROR_OUT_OF_MEMORY, "out of host memory"};
  } catch (const std::exception& error) {
    return {SKR_ERROR_INTERNAL, error.what()};
  } catch (...) {
    return {SKR_ERROR_INTERNAL, "an unknown exception was thrown"};
  }
}

}  // namespace skr::mpi
