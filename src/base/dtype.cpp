#include "base/dtype.hpp"

#include "base/error.hpp"

namespace skr {

void fail_for_lack_of_code() {
  fail(SKR_ERROR_INTERNAL, "an operation accepted a type that it has no code for");
}

}  // namespace skr
