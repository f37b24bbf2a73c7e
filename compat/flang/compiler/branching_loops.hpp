#pragma once

#include <flang/Lower/PFTBuilder.h>

namespace skr::cuf {

/// Prepares the parallel loops whose bodies branch, before flang lowers them.
void mend_branching_loops(Fortran::lower::pft::Program& program,
                          const Fortran::semantics::SemanticsContext& context);

}  // namespace skr::cuf
