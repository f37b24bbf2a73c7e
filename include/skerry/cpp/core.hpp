// Errors, the ownership of handles, settings and counters.
#ifndef SKERRY_CPP_CORE_HPP
#define SKERRY_CPP_CORE_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

#include "skerry/core.h"

namespace skerry {

class Error : public std::runtime_error {
 public:
  Error(skr_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  /// One of the SKR_ERROR_ constants.
  skr_status status() const noexcept { return status_; }

 private:
  skr_status status_;
};

/// Throws if a call to the C ABI failed.
inline void check(skr_status status) {
  if (status != SKR_OK) {
    throw Error(status, skr_last_error());
  }
}

namespace detail {

/// The one owner of a handle or an address, or of nothing if that is 0.
template <class Handle, skr_status (*Release)(Handle)>
class Owner {
 public:
  Owner() = default;
  explicit Owner(Handle handle) noexcept : handle_(handle) {}
  Owner(Owner&& other) noexcept : handle_(other.release()) {}
  Owner& operator=(Owner&& other) noexcept {
    const Owner old(std::exchange(handle_, other.release()));
    return *this;
  }
  // A release fails only for an object that is already gone, which a destructor can't mend.
  ~Owner() {
    if (handle_ != Handle{}) {
      [[maybe_unused]] const skr_status status = Release(handle_);
    }
  }

  Handle get() const noexcept { return handle_; }
  Handle* out() noexcept { return &handle_; }
  Handle release() noexcept { return std::exchange(handle_, Handle{}); }

 private:
  Handle handle_{};
};

/// Calls a function whose last parameter is its result.
template <class Result, class Function, class... Arguments>
Result result_of(Function function, Arguments... arguments) {
  Result result{};
  check(function(arguments..., &result));
  return result;
}

/// One of the ABI's structs, with its size set and every other field at its default.
template <class Struct>
Struct sized() {
  Struct value{};
  value.size = sizeof value;
  return value;
}

template <class Struct, class Function, class... Arguments>
Struct struct_of(Function function, Arguments... arguments) {
  auto result = sized<Struct>();
  check(function(arguments..., &result));
  return result;
}

template <class Container>
std::int32_t count_of(const Container& items) {
  return static_cast<std::int32_t>(std::min<std::size_t>(items.size(), INT32_MAX));
}

}  // namespace detail

inline std::string version() { return skr_version(); }

/// The report that `skerry info` prints.
inline std::string describe() { return detail::result_of<const char*>(skr_describe); }

inline std::string setting(const std::string& name) {
  return detail::result_of<const char*>(skr_setting_get, name.c_str());
}

inline void set_setting(const std::string& name, const std::string& value) {
  check(skr_setting_set(name.c_str(), value.c_str()));
}

inline void set_interrupt_hook(skr_interrupt_hook hook, void* context = nullptr) {
  check(skr_interrupt_set_hook(hook, context));
}

inline skr_stats stats() { return detail::struct_of<skr_stats>(skr_stats_get); }
inline int64_t live_bytes() {
  int64_t bytes = 0;
  check(skr_stats_live_bytes(&bytes));
  return bytes;
}

inline void reset_peak_bytes() { check(skr_stats_reset_peak()); }

}  // namespace skerry

#endif
