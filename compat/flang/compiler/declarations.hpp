#pragma once

#include <flang/Semantics/scope.h>

namespace skr::cuf {

/// Gives a source file's symbols the attributes that programs written for nvfortran count on.
void loosen_declarations(Fortran::semantics::Scope& scope);

}  // namespace skr::cuf
