#include "api/boundary.hpp"

#include <algorithm>
#include <new>

#include "base/thread_owned.hpp"

namespace skr::api {
namespace {

struct Texts {
  std::string error;
  std::string returned;
};

thread_local bool error_was_lost = false;

skr_status report(skr_status status, const char* text) noexcept {
  try {
    ThreadOwned<Texts>::get().error = text;
    error_was_lost = false;
  } catch (const std::bad_alloc&) {
    error_was_lost = true;
  }
  return status;
}

}  // namespace

skr_status report_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return report(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return report(SKR_ERROR_OUT_OF_MEMORY, "out of host memory for Skerry's own records");
  } catch (const std::exception& error) {
    return report(SKR_ERROR_INTERNAL, error.what());
  } catch (...) {
    return report(SKR_ERROR_INTERNAL, "an unknown exception was thrown");
  }
}

const char* last_error() noexcept {
  if (error_was_lost) {
    return "a call failed, and there was no memory for its message";
  }
  const Texts* texts = ThreadOwned<Texts>::peek();
  return texts != nullptr ? texts->error.c_str() : "";
}

const char* keep_text(std::string text) {
  return (ThreadOwned<Texts>::get().returned = std::move(text)).c_str();
}

size_t byte_count(int64_t bytes) {
  if (bytes < 0) [[unlikely]] {
    fail(SKR_ERROR_ARGUMENT, "a size can't be negative, but is {} bytes", bytes);
  }
  return static_cast<size_t>(bytes);
}

void check_struct_size(int64_t given, size_t known, const char* name) {
  constexpr int64_t largest_plausible = 4096;
  if (given < static_cast<int64_t>(known) || given > largest_plausible) {
    fail(SKR_ERROR_ARGUMENT, "`{}->size` is {}: set it to the struct's size, {}", name, given,
         known);
  }
}

void check_unknown_fields(const void* options, size_t known, int64_t given) {
  const auto* bytes = static_cast<const char*>(options);
  if (std::any_of(bytes + known, bytes + given, [](char byte) { return byte != 0; })) {
    fail(SKR_ERROR_NOT_SUPPORTED, "the options set a field that Skerry {} doesn't have",
         SKERRY_VERSION);
  }
}

void check_reserved(int64_t reserved, const char* whose) {
  if (reserved != 0) {
    fail(SKR_ERROR_ARGUMENT, "{} `reserved` must be 0, not {}", whose, reserved);
  }
}

}  // namespace skr::api
