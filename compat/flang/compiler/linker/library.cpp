// The library learns where a thread is from skr_device_context(). That becomes a first argument of
// every function, so that it costs nothing once they are inlined.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "closure.hpp"
#include "kernel.hpp"
#include "unit.hpp"

namespace skr::cuf {
namespace {

using llvm::CallInst;
using llvm::Function;

/// Other threads may change a kernel's arrays at a barrier, a fence or an atomic operation, though
/// Fortran's rules for dummy arguments say that nothing does.
void allow_for_other_threads(llvm::Module& module) {
  if (llvm::none_of(module, [](const Function& function) {
        return function.getName().starts_with("skr_device_sync") ||
               function.getName().starts_with("skr_device_atomic");
      })) {
    return;
  }
  for (Function& function : module) {
    for (llvm::Argument& argument : function.args()) {
      argument.removeAttr(llvm::Attribute::NoAlias);
    }
  }
}

llvm::AttributeList with_first_parameter(const llvm::AttributeList& old, size_t count,
                                         llvm::LLVMContext& context) {
  llvm::SmallVector<llvm::AttributeSet> parameters(1);
  for (unsigned i = 0; i < count; ++i) {
    parameters.push_back(old.getParamAttrs(i));
  }
  return llvm::AttributeList::get(context, old.getFnAttrs(), old.getRetAttrs(), parameters);
}

Function* with_context(Function& old) {
  llvm::SmallVector<llvm::Type*> types{llvm::PointerType::getUnqual(old.getContext())};
  llvm::append_range(types, old.getFunctionType()->params());
  Function* made = Function::Create(llvm::FunctionType::get(old.getReturnType(), types, false),
                                    Function::InternalLinkage, "", old.getParent());
  made->takeName(&old);
  made->setAttributes(with_first_parameter(old.getAttributes(), old.arg_size(), old.getContext()));
  made->setSubprogram(old.getSubprogram());
  made->splice(made->begin(), &old);
  for (llvm::Argument& argument : old.args()) {
    argument.replaceAllUsesWith(made->getArg(argument.getArgNo() + 1));
  }
  return made;
}

void replace_call(CallInst& old, Function* callee, llvm::ArrayRef<llvm::Value*> arguments) {
  CallInst* made = llvm::IRBuilder<>(&old).CreateCall(callee, arguments);
  if (arguments.size() > old.arg_size()) {
    made->setAttributes(
        with_first_parameter(old.getAttributes(), old.arg_size(), old.getContext()));
  }
  old.replaceAllUsesWith(made);
  old.eraseFromParent();
}

llvm::SmallVector<CallInst*> calls_in(llvm::Module& module) {
  llvm::SmallVector<CallInst*> calls;
  for (Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (auto* call = llvm::dyn_cast<CallInst>(&instruction)) {
        calls.push_back(call);
      }
    }
  }
  return calls;
}

std::string find_indirect_call(llvm::Module& module) {
  for (const CallInst* call : calls_in(module)) {
    const llvm::Value* callee = call->getCalledOperand();
    if (call->getCalledFunction() == nullptr && llvm::isa<Function>(callee)) {
      return place_of(*call) + "this call of '" + name_in_source(callee->getName()) +
             "' doesn't match its definition: correct its interface";
    }
    if (call->getCalledFunction() == nullptr && !call->isInlineAsm()) {
      return place_of(*call) + "device code can't call through a procedure pointer, a dummy " +
             "procedure or a polymorphic object: call each procedure by name";
    }
  }
  return "";
}

void pass_context(llvm::Module& module, Function* root, Function* entry) {
  llvm::DenseMap<Function*, Function*> replacements;
  for (Function* function : llvm::to_vector(llvm::make_pointer_range(module))) {
    if (!function->isDeclaration() && function != root) {
      replacements[function] = with_context(*function);
    }
  }
  for (CallInst* call : calls_in(module)) {
    Function* callee = call->getCalledFunction();
    if (const auto found = replacements.find(callee); found != replacements.end()) {
      llvm::SmallVector<llvm::Value*> arguments{call->getFunction()->getArg(0)};
      llvm::append_range(arguments, call->args());
      replace_call(*call, found->second, arguments);
    } else if (callee != nullptr && callee->getName() == "skr_device_context") {
      call->replaceAllUsesWith(call->getFunction()->getArg(0));
      call->eraseFromParent();
    } else if (callee != nullptr && callee->getName() == "skr_device_enter") {
      replace_call(*call, replacements[entry], llvm::to_vector_of<llvm::Value*>(call->args()));
    }
  }
  for (const auto& [old, made] : replacements) {
    old->replaceAllUsesWith(made);
    old->eraseFromParent();
  }
}

/// Procedures are inlined, as GPU compilers do. Large ones with several callers are left to LLVM.
void choose_inlining(llvm::Module& module) {
  for (Function& function : module) {
    const bool has_automatic_arrays =
        llvm::any_of(llvm::instructions(function), [](auto& instruction) {
          const auto* room = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
          return room != nullptr && !llvm::isa<llvm::Constant>(room->getArraySize());
        });
    if (!function.isDeclaration() && !function.hasFnAttribute(llvm::Attribute::NoInline) &&
        (function.hasOneUse() || has_automatic_arrays || function.getInstructionCount() < 500)) {
      function.addFnAttr(llvm::Attribute::AlwaysInline);
    }
  }
}

void leave_copies_to_flang(llvm::Module& library) {
  for (Function& function : library) {
    llvm::StringRef name = function.getName();
    if (name.consume_front("_FortranA") &&
        (name.starts_with("Assign") || name.starts_with("Copy") ||
         name.contains("ArrayConstructor"))) {
      function.deleteBody();
    }
  }
}

}  // namespace

std::string find_deep_copy(const llvm::Module& module) {
  for (const Function& function : module) {
    if (!function.isDeclaration() && function.hasFnAttribute(mark::deep_copy)) {
      return function.getFnAttribute(mark::deep_copy).getValueAsString().str();
    }
  }
  return "";
}

std::string link_library(llvm::Module& module, const llvm::Module& library, llvm::StringRef root,
                         Kernel& kernel) {
  allow_for_other_threads(module);
  auto copy = llvm::CloneModule(library);
  if (!find_deep_copy(module).empty()) {
    leave_copies_to_flang(*copy);
  }
  module.getOrInsertFunction(root, copy->getFunction(root)->getFunctionType());
  llvm::Linker::linkModules(module, std::move(copy), llvm::Linker::LinkOnlyNeeded);
  if (std::string obstacle = find_indirect_call(module); !obstacle.empty()) {
    return obstacle;
  }
  pass_context(module, module.getFunction(root),
               module.getFunction((mark::entry_prefix + kernel.symbol).str()));
  choose_inlining(module);
  return "";
}

}  // namespace skr::cuf
