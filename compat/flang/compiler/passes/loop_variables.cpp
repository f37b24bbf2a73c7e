#include "loop_variables.hpp"

#include <mlir/IR/Matchers.h>
#include <mlir/Transforms/RegionUtils.h>

#include "implied_reductions.hpp"
#include "invariants.hpp"
#include "residence.hpp"

namespace skr::cuf {
namespace {

/// A host array or structure up to this size travels among a kernel's arguments.
constexpr uint64_t largest_copy = 1024;

bool is_scalar(Value value) {
  return fir::isa_ref_type(value.getType()) &&
         fir::isa_trivial(fir::unwrapRefType(value.getType()));
}

/// The first of a variable's names.
Value original_of(Value value) {
  while (auto declaration = value.getDefiningOp<hlfir::DeclareOp>()) {
    if (declaration.getBase().getType() != value.getType()) {
      break;
    }
    const Value named = declaration.getMemref();
    if (named.getType() != value.getType() || !named.getDefiningOp<hlfir::DeclareOp>()) {
      return declaration.getBase();
    }
    value = named;
  }
  return value;
}

/// An upper bound, or nothing if the size isn't constant.
std::optional<uint64_t> bytes_in(Type type) {
  if (fir::hasDynamicSize(type)) {
    return std::nullopt;
  }
  if (auto array = mlir::dyn_cast<fir::SequenceType>(type)) {
    return array.getConstantArraySize() * bytes_in(array.getEleTy()).value_or(largest_copy + 1);
  }
  if (auto record = mlir::dyn_cast<fir::RecordType>(type)) {
    uint64_t total = 0;
    for (const auto& [name, component] : record.getTypeList()) {
      total += llvm::alignTo(bytes_in(component).value_or(largest_copy + 1), 8);
    }
    return total;
  }
  if (mlir::isa<fir::BaseBoxType>(type)) {
    return 40 + 24 * fir::getBoxRank(type);
  }
  if (auto letters = mlir::dyn_cast<fir::CharacterType>(type)) {
    return letters.getLen() * letters.getFKind();
  }
  if (mlir::isa<mlir::TupleType>(type)) {
    return std::nullopt;
  }
  return type.isIntOrFloat() ? llvm::divideCeil(type.getIntOrFloatBitWidth(), 8) : 16;
}

Reduction reduction_for(fir::ReduceOperationEnum operation) {
  using Operator = fir::ReduceOperationEnum;
  switch (operation) {
    case Operator::Add: return Reduction::Add;
    case Operator::Multiply: return Reduction::Multiply;
    case Operator::MAX: return Reduction::Max;
    case Operator::MIN: return Reduction::Min;
    case Operator::AND:
    case Operator::IAND: return Reduction::And;
    case Operator::OR:
    case Operator::IOR: return Reduction::Or;
    case Operator::EQV: return Reduction::Eqv;
    default: return Reduction::Xor;
  }
}

class Decision {
 public:
  Decision(::cuf::KernelOp loop, const Unit& unit)
      : loop_(loop), unit_(unit), is_concurrent_(loop->hasAttr(concurrent_attribute)) {}

  LoopSharing make() && {
    llvm::SetVector<Value> used;
    mlir::getUsedValuesDefinedAbove(loop_.getRegion(), used);
    for (const Value value : used) {
      if (designates(value)) {
        LoopVariable& variable = sharing_.variables.emplace_back(value);
        const SmallVector<Access> accesses = accesses_to(value, loop_, unit_);
        is_scalar(value) ? decide_scalar(variable, accesses) : decide_aggregate(variable, accesses);
      }
    }
    for (const Value reduced : loop_.getReduceOperands()) {
      if (!is_scalar(reduced)) {
        refuse("only a scalar can be in a reduce clause: update an array with atomicAdd");
      }
    }
    for (const LoopVariable& variable : sharing_.variables) {
      if (variable.may_be_on_host && !unit_.manages_allocatables &&
          (sharing_.uses_device_data || !is_concurrent_)) {
        refuse(variable_name(variable.value) +
               " is in the host's memory: give it the attribute device or managed");
      }
    }
    return std::move(sharing_);
  }

 private:
  void refuse(const std::string& why) {
    if (sharing_.obstacle.empty()) {
      sharing_.obstacle = why;
    }
  }

  bool runs_in_order() {
    const auto is_one = [](Value extent) { return mlir::matchPattern(extent, mlir::m_One()); };
    return !loop_.getGrid().empty() && !loop_.getBlock().empty() &&
           llvm::all_of(loop_.getGrid(), is_one) && llvm::all_of(loop_.getBlock(), is_one);
  }

  bool calls_procedures() {
    return llvm::any_of(all<fir::CallOp>(loop_),
                        [](fir::CallOp call) { return callee_of(call).starts_with("_Q"); });
  }

  std::optional<Reduction> stated_reduction(Value value) {
    for (const auto [position, reduced] : llvm::enumerate(loop_.getReduceOperands())) {
      if (original_of(reduced) == value) {
        return reduction_for(
            mlir::cast<fir::ReduceAttr>(loop_.getReduceAttrsAttr()[position]).getReduceOperation());
      }
    }
    return std::nullopt;
  }

  bool is_index(llvm::ArrayRef<Access> accesses) {
    auto store = mlir::dyn_cast<fir::StoreOp>(accesses.front().op);
    auto conversion = store ? store.getValue().getDefiningOp<fir::ConvertOp>() : nullptr;
    return conversion &&
           llvm::is_contained(loop_.getRegion().getArguments(), conversion.getValue());
  }

  void decide_scalar(LoopVariable& variable, llvm::ArrayRef<Access> accesses) {
    const Value value = variable.value;
    const Memory memory = memory_of(value, unit_);
    const bool is_written = llvm::any_of(accesses, [](const Access& a) { return a.writes; });
    std::optional<Reduction> reduction = stated_reduction(value);
    if (!reduction && is_written && !runs_in_order()) {
      reduction = implied_reduction(accesses);
    }
    if (reduction) {
      reduce(variable, *reduction);
      return;
    }
    if (memory >= Memory::Device) {
      sharing_.uses_device_data |= memory == Memory::Device;
      return;
    }
    variable.sharing = LoopVariable::Copy;
    if (llvm::none_of(accesses, [](const Access& a) { return a.may_write; })) {
      return;
    }
    if (is_index(accesses)) {
      variable.sharing = LoopVariable::Private;
      return;
    }
    const bool is_live = is_read_after(value, loop_, unit_);
    if (is_live) {
      reduce(variable, Reduction::Last);
    }
    if (!is_written || runs_in_order()) {
      return;
    }
    const Access& first = accesses.front();
    if (first.reads && (first.writes || (!first.is_call && first.op->getParentOp() == loop_))) {
      refuse(variable_name(value) +
             " carries a value from one iteration to the next, and isn't a "
             "reduction: set it before using it, or make it a device variable and use an atomic");
    }
    auto declaration = value.getDefiningOp<hlfir::DeclareOp>();
    if (is_concurrent_ && calls_procedures() && declaration &&
        (declaration.getMemref().getDefiningOp<fir::AddrOfOp>() ||
         has_flag(declaration, fir::FortranVariableFlagsEnum::internal_assoc))) {
      refuse(variable_name(value) +
             " is set in the loop, and the procedures that it calls can see "
             "it: put it in a local clause");
    }
    variable.must_be_set = true;
    if (!is_live) {
      variable.sharing = LoopVariable::Private;
    }
  }

  void reduce(LoopVariable& variable, Reduction reduction) {
    variable.sharing = LoopVariable::Reduced;
    variable.reduction = reduction;
    Type type = fir::unwrapRefType(variable.value.getType());
    if (auto complex = mlir::dyn_cast<mlir::ComplexType>(type)) {
      type = complex.getElementType();
      if (reduction == Reduction::Multiply) {
        refuse("a product of complex numbers can't be a reduction: compute it on the host");
      }
    }
    if (type.isIntOrFloat() && type.getIntOrFloatBitWidth() > 64) {
      refuse(variable_name(variable.value) + " is too wide for a device: use a kind of 8 or less");
    }
  }

  /// Whether some write reaches the same element in different iterations.
  bool is_scratch(llvm::ArrayRef<Access> accesses) {
    return llvm::any_of(accesses, [](const Access& a) { return a.reads; }) &&
           llvm::any_of(accesses, [&](const Access& a) {
             return a.writes && !a.is_call &&
                    llvm::any_of(loop_.getRegion().getArguments(),
                                 [&](Value index) { return !depends_on(a.part, index, loop_); });
           });
  }

  void decide_aggregate(LoopVariable& variable, llvm::ArrayRef<Access> accesses) {
    const Value value = variable.value;
    const Memory memory = memory_of(value, unit_);
    if (is_descriptor_address(value)) {
      variable.sharing = LoopVariable::Copy;
    }
    if (accesses.empty() || is_constant(value)) {
      return;
    }
    sharing_.uses_device_data |= memory == Memory::Device;
    const auto bytes = fir::isa_ref_type(value.getType()) && !is_descriptor_address(value)
                           ? bytes_in(fir::unwrapRefType(value.getType()))
                           : std::nullopt;
    variable.may_change = llvm::any_of(accesses, [](const Access& a) { return a.may_write; });
    if (memory == Memory::Host && bytes && *bytes <= largest_copy &&
        (!variable.may_change || (!is_read_after(value, loop_, unit_) && !runs_in_order()))) {
      variable.sharing = LoopVariable::Copy;
      return;
    }
    variable.may_be_on_host = memory == Memory::Host;
    if (is_concurrent_ && is_scratch(accesses)) {
      refuse("iterations write and read the same part of " + variable_name(value) +
             ": put it in a local clause");
    }
  }

  ::cuf::KernelOp loop_;
  const Unit& unit_;
  bool is_concurrent_;
  LoopSharing sharing_;
};

}  // namespace

void simplify_variables(::cuf::KernelOp loop, const Unit& unit) {
  hoist_components(loop, unit);
  loop.getRegion().walk([&](Operation* op) {
    for (mlir::OpOperand& use : op->getOpOperands()) {
      if (fir::isa_ref_type(use.get().getType()) && !is_inside(original_of(use.get()), loop)) {
        use.set(original_of(use.get()));
      }
    }
  });
  for (hlfir::DeclareOp declaration : all<hlfir::DeclareOp>(loop)) {
    if (declaration->use_empty()) {
      declaration.erase();
    }
  }
  for (hlfir::AssignOp assignment : all<hlfir::AssignOp>(loop)) {
    if (is_scalar(assignment.getLhs()) && fir::isa_trivial(assignment.getRhs().getType())) {
      Builder(assignment).store(assignment.getRhs(), assignment.getLhs());
      assignment.erase();
    }
  }
}

LoopSharing decide_sharing(::cuf::KernelOp loop, const Unit& unit) {
  return Decision(loop, unit).make();
}

}  // namespace skr::cuf
