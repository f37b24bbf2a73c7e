// A kernel whose threads never wait for each other becomes a plain loop over a block's threads.
// Any other runs one thread a call, on a fiber of the runtime's.
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>

#include "kernel.hpp"
#include "unit.hpp"

namespace skr::cuf {
namespace {

llvm::CallInst* call_before(llvm::Instruction& place, llvm::StringRef name, llvm::Type* result,
                            llvm::ArrayRef<llvm::Value*> arguments) {
  const auto types =
      llvm::map_to_vector(arguments, [](llvm::Value* value) { return value->getType(); });
  return llvm::IRBuilder<>(&place).CreateCall(
      place.getModule()->getOrInsertFunction(name, llvm::FunctionType::get(result, types, false)),
      arguments);
}

/// The static variables come first in a block's shared memory.
void lay_out_shared_memory(llvm::Module& module, Kernel& kernel) {
  llvm::IRBuilder<> builder(module.getContext());
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals())) {
    if (!variable.getName().starts_with(mark::shared_prefix)) {
      continue;
    }
    llvm::convertUsersOfConstantsToInstructions(&variable);
    for (llvm::Use& use : llvm::make_early_inc_range(variable.uses())) {
      auto* user = llvm::cast<llvm::Instruction>(use.getUser());
      auto* choice = llvm::dyn_cast<llvm::PHINode>(user);
      use.set(call_before(
          choice != nullptr ? *choice->getIncomingBlock(use)->getTerminator() : *user,
          "skr_device_static_shared", builder.getPtrTy(), builder.getInt64(kernel.shared_bytes)));
    }
    kernel.shared_bytes += static_cast<Word>(
        llvm::alignTo(module.getDataLayout().getTypeAllocSize(variable.getValueType()), 16));
    variable.eraseFromParent();
  }
}

/// Programs use `volatile` to count on a warp's threads moving in step, or to wait for a flag.
void take_turns_at_volatile_accesses(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) && instruction.isVolatile()) {
        call_before(*instruction.getNextNode(), "skr_device_sync_turn",
                    llvm::Type::getVoidTy(module.getContext()), {});
      }
    }
  }
}

Word frame_bytes(llvm::Module& module) {
  Word bytes = 0;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (const auto* room = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
        bytes += static_cast<Word>(
            room->getAllocationSize(module.getDataLayout()).value_or(llvm::TypeSize::getZero()));
      }
    }
  }
  return bytes;
}

/// A use of the function in the program's own code, and not in Skerry's modules.
const llvm::Instruction& programs_call_of(const llvm::Function& function) {
  const auto& call = *llvm::cast<llvm::Instruction>(function.user_back());
  const llvm::Function& caller = *call.getFunction();
  const bool is_ours = caller.getName().starts_with("_QMcooperative_groups") ||
                       caller.getName().starts_with("_QMcudadevice");
  return is_ours && !caller.use_empty() ? programs_call_of(caller) : call;
}

}  // namespace

std::string compile_for_cpu(llvm::Module& module, const Libraries& libraries,
                            llvm::TargetMachine& machine, Kernel& kernel) {
  const bool is_loop = kernel.procedure.empty();
  lay_out_shared_memory(module, kernel);
  if (!is_loop) {
    take_turns_at_volatile_accesses(module);
  }
  for (llvm::Function& function : module) {
    const llvm::StringRef name = function.getName();
    if (name.starts_with("skr_device_sync") && !name.starts_with("skr_device_sync_fence") &&
        !function.use_empty()) {
      const llvm::Instruction& call = programs_call_of(function);
      if (is_loop) {
        return place_of(call) + "a kernel loop can't use barriers or warp operations: write a " +
               "subroutine with attributes(global)";
      }
      if (name == "skr_device_sync_grid" && kernel.kind != "grid") {
        return place_of(call) + "only a kernel with attributes(grid_global) can wait for its grid";
      }
      kernel.waits = true;
    }
  }
  const llvm::Attribute processor =
      module.getFunction((mark::entry_prefix + kernel.symbol).str())->getFnAttribute("target-cpu");
  const llvm::Attribute features = module.getFunction((mark::entry_prefix + kernel.symbol).str())
                                       ->getFnAttribute("target-features");
  const llvm::StringRef root =
      kernel.waits || is_loop ? "skr_device_run_thread" : "skr_device_run_block";
  if (std::string obstacle = link_library(module, libraries.cpu, root, kernel); !obstacle.empty()) {
    return obstacle;
  }
  // All of it is for the processor that the kernel's own file was compiled for.
  for (llvm::Function& function : module) {
    function.removeFnAttr("target-cpu");
    function.removeFnAttr("target-features");
    for (const llvm::Attribute attribute : {processor, features}) {
      if (attribute.isValid()) {
        function.addFnAttr(attribute);
      }
    }
  }
  module.getFunction(root)->setName(cpu_symbol(kernel));
  optimize(module, cpu_symbol(kernel), machine);
  llvm::StripDebugInfo(module);
  kernel.stack_bytes = frame_bytes(module);
  return "";
}

}  // namespace skr::cuf
