#include "invariants.hpp"

#include <mlir/IR/IRMapping.h>

#include "residence.hpp"

namespace skr::cuf {
namespace {

class Hoister {
 public:
  Hoister(Operation* construct, const Unit& unit) : construct_(construct), unit_(unit) {}

  /// What is `speculative` may not run at all, so it must be safe to work out regardless.
  bool can_hoist(Value value, bool speculative) const {
    if (!is_inside(value, construct_)) {
      return !speculative || !is_optional(value);
    }
    Operation* op = value.getDefiningOp();
    if (auto load = mlir::dyn_cast_if_present<fir::LoadOp>(op)) {
      if (speculative || !is_only_read(load.getMemref())) {
        return false;
      }
    } else if (op == nullptr ||
               !mlir::isa<hlfir::DesignateOp, hlfir::ParentComponentOp, fir::ConvertOp,
                          fir::BoxAddrOp, fir::BoxDimsOp, fir::ShapeOp, fir::ShapeShiftOp,
                          mlir::arith::ConstantOp, mlir::arith::AddIOp, mlir::arith::SubIOp>(op)) {
      return false;
    }
    return llvm::all_of(op->getOperands(), [&](Value in) { return can_hoist(in, speculative); });
  }

  Value hoist(Value value) {
    if (!is_inside(value, construct_)) {
      return value;
    }
    for (const Value earlier : hoisted_) {
      if (is_same_expression(earlier, value)) {
        return earlier;
      }
    }
    mlir::IRMapping copies;
    for (const Value in : value.getDefiningOp()->getOperands()) {
      copies.map(in, hoist(in));
    }
    mlir::OpBuilder(construct_).clone(*value.getDefiningOp(), copies);
    return hoisted_.emplace_back(copies.lookup(value));
  }

 private:
  bool is_only_read(Value address) const {
    if (is_descriptor_address(address)) {
      return true;
    }
    bool only_read = memory_of(address, unit_) == Memory::Host && !source_is_array(address);
    construct_->walk([&](Operation* op) {
      only_read &= mlir::isa<fir::LoadOp>(op) || llvm::none_of(op->getOperands(), [&](Value in) {
                     return is_same_expression(in, address);
                   });
    });
    return only_read;
  }

  static bool source_is_array(Value address) {
    auto part = address.getDefiningOp<hlfir::DesignateOp>();
    return part && !part.getIndices().empty();
  }

  Operation* construct_;
  const Unit& unit_;
  SmallVector<Value> hoisted_;
};

/// flang makes one operation of `grid%spacing(i)`, of which only the first half is invariant.
void split_off_subscripts(hlfir::DesignateOp element) {
  const Value shape = element.getComponentShape();
  const auto component = element.getComponent();
  if (!shape || !component || element.getIndices().empty() || is_array(element.getMemref())) {
    return;
  }
  const Type array =
      mlir::cast<fir::RecordType>(hlfir::getFortranElementType(element.getMemref().getType()))
          .getType(component->getValue());
  if (mlir::isa<fir::CharacterType>(fir::unwrapSequenceType(array))) {
    return;
  }
  const bool has_bounds = !mlir::isa<fir::ShapeType>(shape.getType());
  const Value whole = Builder(element).make<hlfir::DesignateOp>(
      has_bounds ? Type(fir::BoxType::get(array)) : reference_to(array), element.getMemref(),
      component->getValue(), Value{}, llvm::ArrayRef<hlfir::DesignateOp::Subscript>{}, ValueRange{},
      std::nullopt, shape);
  element.getMemrefMutable().assign(whole);
  element.getComponentShapeMutable().clear();
  element.removeComponentAttr();
}

}  // namespace

bool is_inside(Value value, Operation* construct) {
  return construct->isAncestor(value.getParentRegion()->getParentOp());
}

bool is_pure_function_call(Operation* op) {
  auto call = mlir::dyn_cast<fir::CallOp>(op);
  const auto flags = call ? call.getProcedureAttrs() : std::nullopt;
  return flags && op->getNumResults() > 0 &&
         bitEnumContainsAny(*flags, fir::FortranProcedureFlagsEnum::pure);
}

bool is_same_expression(Value a, Value b) {
  if (a == b) {
    return true;
  }
  Operation* first = a.getDefiningOp();
  Operation* second = b.getDefiningOp();
  if (first == nullptr || second == nullptr || first == second || a.getType() != b.getType() ||
      first->getName() != second->getName() || first->getNumRegions() > 0 ||
      first->getNumResults() != 1 || mlir::isa<fir::AllocaOp>(first) ||
      (mlir::isa<fir::CallOp>(first) && !is_pure_function_call(first)) ||
      first->getAttrDictionary() != second->getAttrDictionary()) {
    return false;
  }
  return llvm::equal(first->getOperands(), second->getOperands(), is_same_expression);
}

bool is_unconditional(Operation* op, Operation* construct) {
  for (; op != construct; op = op->getParentOp()) {
    if (!op->getBlock()->isEntryBlock() || mlir::isa<fir::IfOp>(op->getParentOp())) {
      return false;
    }
  }
  return true;
}

bool hoist_values(Operation* construct, llvm::MutableArrayRef<Value> values, const Unit& unit) {
  Hoister hoister(construct, unit);
  if (!llvm::all_of(values, [&](Value value) { return hoister.can_hoist(value, false); })) {
    return false;
  }
  for (Value& value : values) {
    value = hoister.hoist(value);
  }
  return true;
}

void hoist_components(Operation* construct, const Unit& unit) {
  llvm::for_each(all<hlfir::DesignateOp>(construct), split_off_subscripts);
  Hoister hoister(construct, unit);
  for (hlfir::DesignateOp part : all<hlfir::DesignateOp>(construct)) {
    const bool is_element = !part.getIndices().empty() || !part.getSubstring().empty();
    // A kernel may be changing a managed structure's values, but not its descriptors.
    const Memory memory = memory_of(part.getMemref(), unit);
    if (part.getComponent() && !is_element && !is_array(part.getMemref()) &&
        (memory == Memory::Host || (memory == Memory::Managed && is_descriptor_address(part))) &&
        hoister.can_hoist(part, !is_unconditional(part, construct))) {
      part.replaceAllUsesWith(hoister.hoist(part));
      part.erase();
    }
  }
  // What led up to them would otherwise still count as a use of the whole structure.
  const SmallVector<Operation*> operations = all<Operation*>(construct);
  for (Operation* op : llvm::reverse(operations)) {
    if (op != construct && op->getNumRegions() == 0 && mlir::isOpTriviallyDead(op)) {
      op->erase();
    }
  }
}

}  // namespace skr::cuf
