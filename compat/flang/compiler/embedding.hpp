#pragma once

#include <llvm/IR/Module.h>

#include "unit.hpp"

namespace skr::cuf {

/// Moves a file's device code, still unoptimized, into a section of its object, where linking
/// finds it. Also makes the object register its variables as it loads.
void embed_device_code(llvm::Module& host, const Unit& unit);

}  // namespace skr::cuf
