#pragma once

#include <flang/Parser/parse-tree.h>
#include <flang/Semantics/semantics.h>

namespace skr::cuf {

/// Takes `!$cuf kernel do` off each `do concurrent`, which becomes a kernel without it.
void remove_needless_directives(Fortran::parser::Program& program,
                                Fortran::semantics::SemanticsContext& context);

}  // namespace skr::cuf
