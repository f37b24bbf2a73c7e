#include "base/error.hpp"

namespace skr {

void throw_error(skr_status status, fmt::string_view format, fmt::format_args args) {
  throw Error(status, fmt::vformat(format, args));
}

}  // namespace skr
