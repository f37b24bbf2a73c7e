// Fortran's rules for intrinsic assignment, between objects on either side.
#pragma once

#include "failure.hpp"

namespace skr::cuf {

/// Gives a newly allocated object the value of `source=`.
void initialize_from(CFI_cdesc_t& object, const CFI_cdesc_t& source, bool source_on_device,
                     const Statement& statement);

}  // namespace skr::cuf
