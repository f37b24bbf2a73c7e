#pragma once

#include <cstring>
#include <string>

#include "base/error.hpp"
#include "base/fork.hpp"
#include "base/standard_floats.hpp"

/// What every entry point does on the way in and out.
namespace skr::api {

/// Turns the exception being handled into a status, and keeps its message for this thread.
skr_status report_exception() noexcept;
const char* last_error() noexcept;

/// For the allocator's fast path, which does no arithmetic on floats.
template <class Body>
skr_status caught(const Body& body) noexcept {
  try {
    body();
    return SKR_OK;
  } catch (...) {
    return report_exception();
  }
}

template <class Body>
skr_status guarded(const Body& body) noexcept {
  const NoFork no_fork;
  const StandardFloats floats;
  return caught(body);
}

/// The object that a pointer parameter called `name` points to.
template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) [[unlikely]] {
    fail(SKR_ERROR_NULL_POINTER, "`{}` is NULL", name);
  }
  return *pointer;
}

inline void require_address(const void* pointer, const char* name) {
  required(static_cast<const char*>(pointer), name);
}

/// Keeps `text` until this thread next returns text.
const char* keep_text(std::string text);

size_t byte_count(int64_t bytes);

/// Checks a struct's `size` field. Sizes only ever grow, so today's is the least.
void check_struct_size(int64_t given, size_t known, const char* name);

/// Zeroes a caller's struct but for its size, with any fields that a newer header has added. It may
/// end after `least` bytes, where the struct first did.
template <class Struct>
Struct& cleared(Struct* target, const char* name, size_t least = sizeof(Struct)) {
  const int64_t size = required(target, name).size;
  check_struct_size(size, least, name);
  std::memset(target, 0, static_cast<size_t>(size));
  target->size = size;
  return *target;
}

template <class Struct>
void fill(Struct* target, Struct value, const char* name, size_t least = sizeof(Struct)) {
  value.size = cleared(target, name, least).size;
  std::memcpy(target, &value, std::min(static_cast<size_t>(value.size), sizeof value));
}

void check_unknown_fields(const void* options, size_t known, int64_t given);

/// Throws unless a struct's `reserved` field is 0. `whose` names the struct, as a possessive.
void check_reserved(int64_t reserved, const char* whose);

/// A caller's options, or the defaults for NULL. Fields from a newer header must be zero.
template <class Struct>
Struct read_options(const Struct* options) {
  if (options == nullptr) {
    return {};
  }
  check_struct_size(options->size, sizeof(Struct), "options");
  check_unknown_fields(options, sizeof(Struct), options->size);
  return *options;
}

}  // namespace skr::api
