#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>

#include "kernel.hpp"
#include "unit.hpp"

namespace skr::cuf {
namespace {

/// Gives each function that uses the variable an address of its own making, from its first lines.
void replace_in_functions(llvm::GlobalVariable& variable,
                          llvm::function_ref<llvm::Value*(llvm::IRBuilder<>&)> make_address) {
  llvm::convertUsersOfConstantsToInstructions(&variable);
  llvm::DenseMap<llvm::Function*, llvm::Value*> addresses;
  for (llvm::Use& use : llvm::make_early_inc_range(variable.uses())) {
    if (auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser())) {
      llvm::Value*& address = addresses[user->getFunction()];
      if (address == nullptr) {
        llvm::IRBuilder<> builder(user->getContext());
        builder.SetInsertPointPastAllocas(user->getFunction());
        if (llvm::DISubprogram* scope = user->getFunction()->getSubprogram()) {
          builder.SetCurrentDebugLocation(llvm::DILocation::get(user->getContext(), 0, 0, scope));
        }
        address = make_address(builder);
      }
      use.set(address);
    }
  }
}

llvm::Value* call(llvm::IRBuilder<>& builder, const llvm::Twine& name, llvm::Type* result,
                  llvm::Value* argument) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(module.getOrInsertFunction(name.str(), result, argument->getType()),
                            argument);
}

}  // namespace

void lower_variables(llvm::Module& module, Kernel& kernel) {
  kernel.parameter_bytes = static_cast<Word>(llvm::alignTo(kernel.argument_bytes, 8));
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals())) {
    llvm::StringRef name = variable.getName();
    if (name.consume_front("_QM__fortran_builtinsE__builtin_")) {
      replace_in_functions(variable, [&](llvm::IRBuilder<>& builder) {
        llvm::Value* own = builder.CreateAlloca(variable.getValueType());
        call(builder, "skr_device_get_" + name, builder.getVoidTy(), own);
        return own;
      });
    } else if (variable.hasAttribute(mark::variable)) {
      const Word kind = std::stoi(variable.getAttribute(mark::variable).getValueAsString().str());
      const Word offset = kernel.parameter_bytes;
      const bool is_address = kind == VariableUse::Address || kind == VariableUse::Identity;
      const auto bytes = static_cast<Word>(
          is_address
              ? 8
              : module.getDataLayout().getTypeAllocSize(variable.getValueType()).getFixedValue());
      kernel.variables.push_back({name.str(), kind, offset, bytes});
      kernel.parameter_bytes += static_cast<Word>(llvm::alignTo(bytes, 8));
      replace_in_functions(variable, [&](llvm::IRBuilder<>& builder) {
        return call(builder, is_address ? "skr_device_variable" : "skr_device_parameter",
                    builder.getPtrTy(), builder.getInt64(offset));
      });
      if (kind == VariableUse::Identity) {
        // What is left are constants: the descriptors of components that aren't allocated yet.
        variable.replaceAllUsesWith(llvm::Constant::getNullValue(variable.getType()));
      }
    } else {
      continue;
    }
    if (variable.use_empty()) {
      variable.eraseFromParent();
    }
  }
}

}  // namespace skr::cuf
