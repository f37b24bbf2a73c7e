#include "closure.hpp"

#include <flang/Optimizer/Support/InternalNames.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace skr::cuf {

std::unique_ptr<llvm::Module> copy_closure(
    const llvm::Module& module, llvm::ArrayRef<llvm::GlobalValue*> roots,
    llvm::function_ref<bool(const llvm::GlobalValue&)> stays_outside) {
  llvm::SetVector<const llvm::Constant*> reached(roots.begin(), roots.end());
  const auto reach_operands = [&](const llvm::User& user) {
    for (const llvm::Value* operand : user.operands()) {
      if (const auto* constant = llvm::dyn_cast_if_present<llvm::Constant>(operand)) {
        reached.insert(constant);
      }
    }
  };
  for (size_t i = 0; i < reached.size(); ++i) {
    const auto* global = llvm::dyn_cast<llvm::GlobalValue>(reached[i]);
    if (global != nullptr && stays_outside(*global)) {
      continue;
    }
    reach_operands(*reached[i]);
    if (const auto* function = llvm::dyn_cast_if_present<llvm::Function>(global)) {
      llvm::for_each(llvm::instructions(*function), reach_operands);
    }
  }

  llvm::ValueToValueMapTy copies;
  auto copy = llvm::CloneModule(module, copies, [&](const llvm::GlobalValue* value) {
    return reached.contains(value) && !stays_outside(*value);
  });
  copy->setModuleInlineAsm("");
  for (const llvm::GlobalValue& value : module.global_values()) {
    auto* own = llvm::cast<llvm::GlobalValue>(copies[&value]);
    if (own->use_empty() && own->isDeclaration()) {
      own->eraseFromParent();
    }
  }
  return copy;
}

std::string name_in_source(llvm::StringRef symbol) {
  symbol.consume_front("_FortranA");
  return symbol.starts_with("_Q") ? fir::NameUniquer::deconstruct(symbol).second.name
                                  : symbol.rtrim('_').str();
}

}  // namespace skr::cuf
