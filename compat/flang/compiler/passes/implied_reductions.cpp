#include "implied_reductions.hpp"

#include <llvm/ADT/TypeSwitch.h>

#include "invariants.hpp"

namespace skr::cuf {
namespace {

namespace arith = mlir::arith;

/// The operands of an ordering comparison, as the greater and the lesser when it is true.
std::optional<std::pair<Value, Value>> ordering_of(Value condition) {
  Operation* op = condition.getDefiningOp();
  StringRef name;
  if (auto reals = mlir::dyn_cast_if_present<arith::CmpFOp>(op)) {
    name = stringifyCmpFPredicate(reals.getPredicate());
  } else if (auto integers = mlir::dyn_cast_if_present<arith::CmpIOp>(op)) {
    name = stringifyCmpIPredicate(integers.getPredicate());
  }
  if (name.ends_with("gt") || name.ends_with("ge")) {
    return std::pair(op->getOperand(0), op->getOperand(1));
  }
  if (name.ends_with("lt") || name.ends_with("le")) {
    return std::pair(op->getOperand(1), op->getOperand(0));
  }
  return std::nullopt;
}

/// One operation on the way from a load to a store. Without a reduction it keeps the value.
struct Step {
  Operation* op = nullptr;
  std::optional<Reduction> reduction;
};

Step step_of_choice(Value value) {
  for (Operation* user : value.getUsers()) {
    auto choice = mlir::dyn_cast<arith::SelectOp>(user);
    const auto order = choice ? ordering_of(choice.getCondition()) : std::nullopt;
    if (order && choice.getCondition().hasOneUse()) {
      const std::pair outcomes(Value(choice.getTrueValue()), Value(choice.getFalseValue()));
      if (*order == outcomes) {
        return {choice, Reduction::Max};
      }
      if (*order == std::pair(outcomes.second, outcomes.first)) {
        return {choice, Reduction::Min};
      }
    }
  }
  return {};
}

Step step_after(Value value) {
  if (value.hasNUses(2)) {
    return step_of_choice(value);
  }
  if (!value.hasOneUse()) {
    return {};
  }
  Operation* op = *value.user_begin();
  const bool is_first = op->getOperand(0) == value;
  const auto as = [&](Reduction reduction) { return [=](auto) { return Step{op, reduction}; }; };
  return llvm::TypeSwitch<Operation*, Step>(op)
      .Case<arith::AddFOp, arith::AddIOp, fir::AddcOp>(as(Reduction::Add))
      .Case<arith::SubFOp, arith::SubIOp, fir::SubcOp>(
          [&](auto) { return is_first ? Step{op, Reduction::Add} : Step{}; })
      .Case<arith::MulFOp, arith::MulIOp, fir::MulcOp>(as(Reduction::Multiply))
      .Case<arith::MaxSIOp, arith::MaxNumFOp>(as(Reduction::Max))
      .Case<arith::MinSIOp, arith::MinNumFOp>(as(Reduction::Min))
      .Case<arith::AndIOp>(as(Reduction::And))
      .Case<arith::OrIOp>(as(Reduction::Or))
      .Case<arith::XOrIOp>(as(Reduction::Xor))
      .Case<hlfir::NoReassocOp, fir::StoreOp>([&](auto) { return Step{op, std::nullopt}; })
      .Case([&](fir::ConvertOp conversion) {
        const bool keeps_category =
            fir::isa_real(value.getType()) == fir::isa_real(conversion.getType());
        return keeps_category ? Step{op, std::nullopt} : Step{};
      })
      .Default(Step{});
}

/// For `if (x > m) m = x` and its like, the store.
Step conditional_update(Value loaded, Value variable) {
  Operation* comparison = loaded.hasOneUse() ? *loaded.user_begin() : nullptr;
  if (comparison == nullptr || !comparison->hasOneUse()) {
    return {};
  }
  const auto order = ordering_of(comparison->getResult(0));
  auto branch = mlir::dyn_cast<fir::IfOp>(*comparison->user_begin());
  if (!order || !branch) {
    return {};
  }
  Step update;
  bool does_more = false;
  branch.walk([&](Operation* op) {
    auto store = mlir::dyn_cast<fir::StoreOp>(op);
    const bool is_greater = order->second == loaded;
    if (store && store.getMemref() == variable &&
        store->getParentRegion() == &branch.getThenRegion() &&
        is_same_expression(store.getValue(), is_greater ? order->first : order->second)) {
      update = {store, is_greater ? Reduction::Max : Reduction::Min};
    } else {
      does_more |= op != branch && !mlir::isa<fir::LoadOp>(op) && !mlir::isMemoryEffectFree(op) &&
                   !is_pure_function_call(op);
    }
  });
  return does_more ? Step{} : update;
}

/// The store that a loaded value ends in, and the one reduction that is on the way there.
Step update_after(fir::LoadOp load) {
  if (const Step update = conditional_update(load, load.getMemref()); update.op != nullptr) {
    return update;
  }
  std::optional<Reduction> reduction;
  for (Step step = step_after(load); step.op != nullptr; step = step_after(step.op->getResult(0))) {
    if (reduction && step.reduction && reduction != step.reduction) {
      break;
    }
    reduction = step.reduction ? step.reduction : reduction;
    if (auto store = mlir::dyn_cast<fir::StoreOp>(step.op)) {
      return store.getMemref() == load.getMemref() ? Step{store, reduction} : Step{};
    }
  }
  return {};
}

}  // namespace

std::optional<Reduction> implied_reduction(llvm::ArrayRef<Access> accesses) {
  std::optional<Reduction> reduction;
  llvm::SmallPtrSet<Operation*, 4> updates;
  size_t stores = 0;
  for (const Access& access : accesses) {
    if (mlir::isa<fir::StoreOp>(access.op)) {
      ++stores;
      continue;
    }
    auto load = mlir::dyn_cast<fir::LoadOp>(access.op);
    const Step update = load ? update_after(load) : Step{};
    if (!update.reduction || (reduction && reduction != update.reduction) ||
        !updates.insert(update.op).second) {
      return std::nullopt;
    }
    reduction = update.reduction;
  }
  return stores == updates.size() ? reduction : std::nullopt;
}

}  // namespace skr::cuf
