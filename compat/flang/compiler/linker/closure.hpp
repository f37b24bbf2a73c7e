#pragma once

#include <llvm/IR/Module.h>

#include <memory>
#include <string>

namespace skr::cuf {

/// A module with `roots` and all that they refer to. What `stays_outside` is only declared.
std::unique_ptr<llvm::Module> copy_closure(
    const llvm::Module& module, llvm::ArrayRef<llvm::GlobalValue*> roots,
    llvm::function_ref<bool(const llvm::GlobalValue&)> stays_outside);

/// What the source calls a procedure or a variable.
std::string name_in_source(llvm::StringRef symbol);

}  // namespace skr::cuf
