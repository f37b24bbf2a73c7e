#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

#include "skerry/core.h"

namespace skr::vector {

/// Why a call did nothing.
class Refusal : public std::runtime_error {
 public:
  Refusal(skr_status status, const std::string& reason) : runtime_error(reason), status_(status) {}
  skr_status status() const { return status_; }

 private:
  skr_status status_;
};

// This doesn't use fmt, so that a copy of the library has only libskerry to find.
template <class... Parts>
[[noreturn]] void refuse(skr_status status, Parts... parts) {
  std::ostringstream reason;
  (reason << ... << parts);
  throw Refusal(status, reason.str());
}

inline void check(skr_status status) {
  if (status != SKR_OK) {
    refuse(status, skr_last_error());
  }
}

}  // namespace skr::vector
