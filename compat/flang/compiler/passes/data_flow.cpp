#include "data_flow.hpp"

#include <mlir/IR/Dominance.h>

#include "invariants.hpp"
#include "residence.hpp"

namespace skr::cuf {
namespace {

using Flag = fir::FortranVariableFlagsEnum;

Access access_by_call(fir::CallOp call, mlir::OpOperand& use, const Unit& unit) {
  const StringRef name = callee_of(call);
  Access access{call, use.get(), true, false, true};
  if (name.starts_with("skr_device_atomic")) {
    access.writes = access.may_write = true;
    return access;
  }
  const auto stated = unit.only_reads.find(name);
  if (stated != unit.only_reads.end() && use.getOperandNumber() < stated->second.size() &&
      stated->second[use.getOperandNumber()]) {
    return access;
  }
  auto callee = call->getParentOfType<ModuleOp>().lookupSymbol<FuncOp>(name);
  const hlfir::DeclareOp dummy = callee ? declaration_of(callee, use.getOperandNumber()) : nullptr;
  access.writes = has_flag(dummy, Flag::intent_out | Flag::intent_inout);
  access.reads = !has_flag(dummy, Flag::intent_out);
  access.may_write = !is_pure_function_call(call) && !name.starts_with("_FortranA") &&
                     !has_flag(dummy, Flag::intent_in | Flag::value);
  return access;
}

void collect_accesses(Value value, llvm::function_ref<bool(Operation*)> is_wanted, const Unit& unit,
                      SmallVector<Access>& found) {
  for (mlir::OpOperand& use : value.getUses()) {
    Operation* op = use.getOwner();
    bool derives = false;
    for (const Value result : op->getResults()) {
      if (source_of(result) == value) {
        derives = true;
        collect_accesses(result, is_wanted, unit, found);
      }
    }
    if (derives || !is_wanted(op) ||
        mlir::isa<fir::BoxDimsOp, fir::BoxEleSizeOp, fir::IsPresentOp, fir::ConvertOp,
                  hlfir::GetLengthOp>(op)) {
      continue;
    }
    if (auto call = mlir::dyn_cast<fir::CallOp>(op)) {
      found.push_back(access_by_call(call, use, unit));
      continue;
    }
    auto assignment = mlir::dyn_cast<hlfir::RegionAssignOp>(op->getParentOp());
    const bool writes =
        (mlir::isa<fir::StoreOp, hlfir::AssignOp>(op) && use.getOperandNumber() == 1) ||
        (assignment && op->getParentRegion() == &assignment.getLhsRegion());
    found.push_back({op, value, !writes, writes, false, writes});
  }
}

bool depends_on(Value value, Value index, Operation* loop, llvm::DenseSet<Value>& seen) {
  if (value == index) {
    return true;
  }
  if (!seen.insert(value).second) {
    return false;
  }
  const auto depends = [&](Value other) { return depends_on(other, index, loop, seen); };
  for (Operation* user : value.getUsers()) {
    if (mlir::isa<fir::StoreOp, hlfir::AssignOp>(user) && user->getOperand(1) == value &&
        loop->isAncestor(user) && depends(user->getOperand(0))) {
      return true;
    }
  }
  Operation* op = value.getDefiningOp() != nullptr ? value.getDefiningOp()
                                                   : value.getParentBlock()->getParentOp();
  return op != loop && loop->isAncestor(op) && llvm::any_of(op->getOperands(), depends);
}

bool may_repeat(Operation* op) {
  for (; !mlir::isa<FuncOp>(op); op = op->getParentOp()) {
    if (!op->getParentRegion()->hasOneBlock() || !mlir::isa<FuncOp, fir::IfOp>(op->getParentOp())) {
      return true;
    }
  }
  return false;
}

}  // namespace

SmallVector<Access> accesses_to(Value variable, Operation* construct, const Unit& unit) {
  SmallVector<Access> found;
  collect_accesses(
      variable, [&](Operation* op) { return construct->isProperAncestor(op); }, unit, found);
  llvm::DenseMap<Operation*, size_t> order;
  construct->walk([&](Operation* op) { order.try_emplace(op, order.size()); });
  llvm::sort(found, [&](const Access& a, const Access& b) { return order[a.op] < order[b.op]; });
  return found;
}

bool depends_on(Value value, Value index, Operation* loop) {
  llvm::DenseSet<Value> seen;
  return depends_on(value, index, loop, seen);
}

bool is_read_after(Value variable, Operation* loop, const Unit& unit) {
  auto declaration = variable.getDefiningOp<hlfir::DeclareOp>();
  if (!declaration || !declaration.getMemref().getDefiningOp<fir::AllocaOp>() ||
      has_flag(declaration, Flag::target | Flag::internal_assoc)) {
    return true;
  }
  // A `do concurrent` that was offloaded still has its serial form beside it.
  Operation* whole = loop->hasAttr(concurrent_attribute) ? loop->getParentOp() : loop;
  SmallVector<Access> outside;
  collect_accesses(
      declaration.getMemref(), [&](Operation* op) { return !whole->isAncestor(op); }, unit,
      outside);
  const mlir::DominanceInfo dominance;
  const auto is_replaced_before = [&](Operation* reader) {
    return llvm::any_of(outside, [&](const Access& other) {
      return other.writes && !other.reads && !other.part.getDefiningOp<hlfir::DesignateOp>() &&
             dominance.properlyDominates(other.op, reader) &&
             !dominance.properlyDominates(other.op, whole);
    });
  };
  const bool repeats = may_repeat(whole);
  return llvm::any_of(outside, [&](const Access& access) {
    return access.reads && !is_replaced_before(access.op) &&
           (repeats || !dominance.properlyDominates(access.op, whole));
  });
}

}  // namespace skr::cuf
