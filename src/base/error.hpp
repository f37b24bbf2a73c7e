#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>

#include "skerry/core.h"

namespace skr {

/// The one exception type. The C boundary turns it into its status and message.
class Error : public std::runtime_error {
 public:
  Error(skr_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  skr_status status() const { return status_; }

 private:
  skr_status status_;
};

[[noreturn]] void throw_error(skr_status status, fmt::string_view format, fmt::format_args args);

template <class... Args>
[[noreturn, gnu::cold]] void fail(skr_status status, fmt::format_string<const Args&...> format,
                                  const Args&... args) {
#if FMT_VERSION >= 100000
  throw_error(status, format.get(), fmt::make_format_args(args...));
#else
  throw_error(status, format, fmt::make_format_args(args...));
#endif
}

}  // namespace skr
