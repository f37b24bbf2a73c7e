#include "base/dtype.hpp"

#include "base/error.hpp"

namespace skr {

void fail_for_lack_of_code() {
  fail(SKR_ERROR_INTERNAL, "an operation accepted a type that it has no code for");
}

void fail_to_cast(DType from, DType to) {
  fail(SKR_ERROR_TYPE,
       "a cast from {} to {} would drop the imaginary parts: take real, imag or abs first",
       name_of(from), name_of(to));
}

void require_order(std::string_view name, DType type) {
  if (is_complex(type)) {
    fail(SKR_ERROR_TYPE, "{} isn't defined for {}, since complex numbers have no order", name,
         name_of(type));
  }
}

}  // namespace skr
