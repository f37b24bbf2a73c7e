// What the program can be asked to do. Each gives its exit status.
#pragma once

#include <llvm/ADT/ArrayRef.h>

namespace skr::cuf {

/// Takes the options of `flang -fc1`, and also -stdpar, -managed and -explain.
int compile(llvm::ArrayRef<const char*> arguments, const char* program);

/// Takes PROGRAM LIBRARY_FOLDER LIBDEVICE OBJECT, and compiles the device code in PROGRAM into
/// OBJECT. It writes nothing if there are no kernels. LIBDEVICE is "missing" if none was found, and
/// "none" to make code for the CPU alone.
int link_kernels(llvm::ArrayRef<const char*> arguments);

/// The status of link_kernels when a kernel needs libdevice, which is missing.
constexpr int needs_libdevice = 3;

}  // namespace skr::cuf
