// A GPU's heap is slow and its stack is small, as is that of a CPU's fiber. So only sizes that are
// known after inlining go on the stack.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "kernel.hpp"

namespace skr::cuf {
namespace {

using llvm::AllocaInst;
using llvm::CallInst;
using llvm::Function;
using llvm::Instruction;

constexpr uint64_t largest_on_stack = 16 << 10;

bool calls(const llvm::Value* value, llvm::StringRef name) {
  const auto* call = llvm::dyn_cast<CallInst>(value);
  return call != nullptr && call->getCalledFunction() != nullptr &&
         call->getCalledFunction()->getName() == name;
}

/// Whether only this value, and offsets from it, ever name the memory.
bool stays_put(const llvm::Value& address, bool is_base = true) {
  return llvm::all_of(address.uses(), [&](const llvm::Use& use) {
    const llvm::User* user = use.getUser();
    if (llvm::isa<llvm::GetElementPtrInst>(user)) {
      return stays_put(*user, false);
    }
    if (const auto* call = llvm::dyn_cast<CallInst>(user)) {
      return calls(call, "free") ? is_base : call->doesNotCapture(use.getOperandNo());
    }
    return llvm::isa<llvm::LoadInst, llvm::ICmpInst>(user) ||
           (llvm::isa<llvm::StoreInst>(user) && use.getOperandNo() == 1);
  });
}

AllocaInst* room_in_frame(Function& function, llvm::Type* type) {
  llvm::IRBuilder<> builder(&function.front(), function.front().begin());
  AllocaInst* room = builder.CreateAlloca(type);
  room->setAlignment(llvm::Align(16));
  return room;
}

void move_to_stack(CallInst& allocation) {
  const auto* bytes = llvm::dyn_cast<llvm::ConstantInt>(allocation.getArgOperand(0));
  if (bytes == nullptr || bytes->getZExtValue() > largest_on_stack || !stays_put(allocation)) {
    return;
  }
  for (llvm::User* user : llvm::make_early_inc_range(allocation.users())) {
    if (calls(user, "free")) {
      llvm::cast<Instruction>(user)->eraseFromParent();
    }
  }
  // The optimizer takes it that a tail call uses nothing on the stack.
  for (Instruction& instruction : llvm::instructions(allocation.getFunction())) {
    if (auto* call = llvm::dyn_cast<CallInst>(&instruction)) {
      call->setTailCall(false);
    }
  }
  allocation.replaceAllUsesWith(room_in_frame(
      *allocation.getFunction(),
      llvm::ArrayType::get(llvm::Type::getInt8Ty(allocation.getContext()), bytes->getZExtValue())));
  allocation.eraseFromParent();
}

/// The memory lasts until the array is next made, or the function returns.
void move_to_heap(AllocaInst& array) {
  Function& function = *array.getFunction();
  llvm::Module& module = *function.getParent();
  llvm::IRBuilder<> builder(&array);
  AllocaInst* latest = room_in_frame(function, builder.getPtrTy());
  llvm::IRBuilder<>(latest->getNextNode())
      .CreateStore(llvm::Constant::getNullValue(builder.getPtrTy()), latest);
  const auto release = [&] {
    builder.CreateCall(module.getOrInsertFunction("free", builder.getVoidTy(), builder.getPtrTy()),
                       builder.CreateLoad(builder.getPtrTy(), latest));
  };
  release();
  llvm::Value* bytes = builder.CreateMul(
      builder.CreateZExt(array.getArraySize(), builder.getInt64Ty()),
      builder.getInt64(module.getDataLayout().getTypeAllocSize(array.getAllocatedType())));
  llvm::Value* address = builder.CreateCall(
      module.getOrInsertFunction("malloc", builder.getPtrTy(), builder.getInt64Ty()),
      builder.CreateOr(bytes, 1));
  builder.CreateStore(address, latest);
  for (llvm::User* user : llvm::make_early_inc_range(array.users())) {
    if (llvm::isa<llvm::LifetimeIntrinsic>(user)) {
      llvm::cast<Instruction>(user)->eraseFromParent();
    }
  }
  array.replaceAllUsesWith(address);
  array.eraseFromParent();
  for (llvm::BasicBlock& block : function) {
    if (llvm::isa<llvm::ReturnInst>(block.getTerminator())) {
      builder.SetInsertPoint(block.getTerminator());
      release();
    }
  }
}

bool may_point_into(const llvm::Value* address, bool (*is_wanted)(const llvm::Value*)) {
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(address, objects, nullptr, 0);
  return llvm::any_of(objects, is_wanted);
}

bool is_allocation(const llvm::Value* object) { return calls(object, "malloc"); }

bool is_shared(const llvm::Value* object) {
  return !llvm::isa<AllocaInst>(object) && !is_allocation(object);
}

bool is_from_shared(const llvm::Value* object) {
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(object);
  return load != nullptr && may_point_into(load->getPointerOperand(), is_shared);
}

}  // namespace

const Instruction* find_lasting_allocation(const llvm::Module& module) {
  for (const Function& function : module) {
    for (const Instruction& instruction : llvm::instructions(function)) {
      const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
      if (store != nullptr ? store->getValueOperand()->getType()->isPointerTy() &&
                                 may_point_into(store->getValueOperand(), is_allocation) &&
                                 may_point_into(store->getPointerOperand(), is_shared)
                           : calls(&instruction, "free") &&
                                 may_point_into(instruction.getOperand(0), is_from_shared)) {
        return &instruction;
      }
    }
  }
  return nullptr;
}

void place_temporaries(llvm::Module& module) {
  for (Function& function : module) {
    llvm::SmallVector<Instruction*> found;
    for (Instruction& instruction : llvm::instructions(function)) {
      const auto* room = llvm::dyn_cast<AllocaInst>(&instruction);
      if ((room != nullptr && !room->isStaticAlloca()) || calls(&instruction, "malloc") ||
          calls(&instruction, "llvm.stackrestore.p0")) {
        found.push_back(&instruction);
      }
    }
    for (Instruction* instruction : found) {
      auto* room = llvm::dyn_cast<AllocaInst>(instruction);
      if (calls(instruction, "malloc")) {
        move_to_stack(*llvm::cast<CallInst>(instruction));
      } else if (room == nullptr) {
        instruction->eraseFromParent();
      } else if (llvm::isa<llvm::Constant>(room->getArraySize())) {
        room->moveBefore(function.front().begin());
      } else {
        move_to_heap(*room);
      }
    }
  }
}

}  // namespace skr::cuf
