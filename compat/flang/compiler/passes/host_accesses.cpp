// An assignment between variables becomes a transfer. Any other statement that would touch device
// memory from the host borrows a host copy of that data, for as long as it runs.
#include <flang/Optimizer/Builder/HLFIRTools.h>
#include <mlir/IR/IRMapping.h>

#include "invariants.hpp"
#include "kernel_abi.hpp"
#include "passes.hpp"
#include "residence.hpp"

namespace skr::cuf {
namespace {

constexpr llvm::StringLiteral device_array_assignments = "_QMskerry_device_arraysPassign_";

/// Of flang's runtime, these look at a descriptor and not at its data.
bool only_inquires(StringRef function) {
  return llvm::any_of(
      std::initializer_list<StringRef>{"Allocatable", "Pointer", "MoveAlloc", "Size", "Shape",
                                       "Lbound", "Ubound", "IsContiguous", "IsAssumedSize",
                                       "SameTypeAs", "ExtendsTypeOf", "ClassIs", "CUF",
                                       "CopyAndUpdateDescriptor"},
      [&](StringRef prefix) { return function.starts_with(prefix); });
}

/// What an operation does with the data that one of its operands designates, as Borrowing.
unsigned access_of(mlir::OpOperand& use) {
  Operation* op = use.getOwner();
  if (auto call = mlir::dyn_cast<fir::CallOp>(op)) {
    StringRef name = callee_of(call);
    if (name.starts_with(device_array_assignments)) {
      return StaysOnDevice | Reads | (use.getOperandNumber() == 0 ? Writes : 0);
    }
    if (!name.consume_front("_FortranA")) {
      return 0;
    }
    if (name.ends_with("AllocateSource")) {
      return use.getOperandNumber() == 1 ? Reads : 0;
    }
    return only_inquires(name) ? 0 : name.starts_with("ioOutput") ? Reads : Reads | Writes;
  }
  if (mlir::isa<fir::LoadOp>(op)) {
    return is_descriptor_address(use.get()) ? 0 : Reads;
  }
  if (mlir::isa<fir::StoreOp>(op)) {
    return use.getOperandNumber() == 1 && !is_descriptor_address(use.get()) ? Writes : 0;
  }
  if (mlir::isa<hlfir::YieldOp>(op)) {
    auto assignment = mlir::dyn_cast<hlfir::RegionAssignOp>(op->getParentOp());
    const bool is_target = assignment && op->getParentRegion() == &assignment.getLhsRegion();
    return is_target || mlir::isa<hlfir::ElementalAddrOp>(op->getParentOp()) ? Reads | Writes
                                                                             : Reads;
  }
  if (mlir::isa<hlfir::AssignOp>(op)) {
    return use.getOperandNumber() == 0 ? Reads : Reads | Writes;
  }
  if (llvm::any_of(op->getResults(), [&](Value out) { return source_of(out) == use.get(); }) ||
      op->getDialect()->getNamespace() == "cuf" || op->hasTrait<mlir::OpTrait::IsTerminator>() ||
      mlir::isa<fir::DispatchOp, fir::ConvertOp, fir::BoxDimsOp, fir::BoxEleSizeOp, fir::BoxRankOp,
                fir::IsPresentOp, fir::IsContiguousBoxOp, fir::BoxTypeDescOp, fir::BoxOffsetOp,
                fir::InsertValueOp, hlfir::GetLengthOp, hlfir::CopyOutOp, hlfir::DeclareOp,
                mlir::arith::SelectOp>(op) ||
      llvm::is_contained({"omp", "acc"}, op->getDialect()->getNamespace())) {
    return 0;
  }
  return op->getDialect()->getNamespace() == "hlfir" ? Reads : Reads | Writes;
}

/// The outermost array expression or masked assignment around `op`, or else `op`.
Operation* statement_of(Operation* op) {
  Operation* statement = op;
  for (; op != nullptr; op = op->getParentOp()) {
    if (mlir::isa<hlfir::ElementalOp, hlfir::WhereOp, hlfir::ForallOp, hlfir::RegionAssignOp>(op)) {
      statement = op;
    }
  }
  return statement;
}

/// An expression may be evaluated at any time until it is destroyed.
Operation* end_of(Operation* statement) {
  for (Operation* user : statement->getUsers()) {
    if (mlir::isa<hlfir::DestroyOp>(user) && user->getBlock() == statement->getBlock()) {
      return user;
    }
  }
  return statement;
}

/// Whether its type and value alone say how much data it designates.
bool has_known_extent(Value value) {
  const Type type = value.getType();
  if (value.getDefiningOp<fir::ConvertOp>() && source_of(value)) {
    return false;
  }
  return mlir::isa<fir::BaseBoxType, fir::BoxCharType>(type) ||
         (fir::isa_ref_type(type) && !fir::hasDynamicSize(fir::unwrapRefType(type)));
}

/// Whether it is part of one of the program's variables, and not of a temporary.
bool is_named(Value value) {
  return value && (value.getDefiningOp<hlfir::DeclareOp>() || is_named(source_of(value)));
}

struct Loan {
  Value copy;  ///< of the original's type
  Value handle;
};

Loan borrow(Builder& builder, Value original, unsigned how) {
  const Type type = original.getType();
  const Value box = is_descriptor_address(original)     ? builder.load(original)
                    : mlir::isa<fir::BaseBoxType>(type) ? original
                                                        : descriptor_of(builder, original);
  const Value descriptor = builder.spill(box);
  const Value handle = builder.call(
      "skr_cuf_borrow",
      {descriptor, builder.number(builder.getI32Type(), how), builder.file(), builder.line()},
      builder.null().getType());
  if (is_descriptor_address(original)) {
    return {descriptor, handle};
  }
  Value copy = builder.load(descriptor);
  if (!mlir::isa<fir::BaseBoxType>(type)) {
    copy = builder.make<fir::BoxAddrOp>(copy);
  }
  if (mlir::isa<fir::BoxCharType>(type)) {
    const Value length = hlfir::genCharLength(builder.place, builder, hlfir::Entity(original));
    return {builder.make<fir::EmboxCharOp>(type, copy, length), handle};
  }
  return {builder.cast(type, copy), handle};
}

class HostFunction {
 public:
  HostFunction(FuncOp function, const Unit& unit) : function_(function), unit_(unit) {}

  void run() {
    if (!uses_cuda_data()) {
      return;
    }
    SmallVector<Operation*> constructs;
    for (Operation* op : all<Operation*>(function_)) {
      if (mlir::isa<hlfir::WhereOp, hlfir::ForallOp, hlfir::RegionAssignOp>(op) &&
          statement_of(op) == op) {
        constructs.push_back(op);
      }
    }
    for (Operation* construct : constructs) {
      hoist_components(construct, unit_);
    }
    for (const hlfir::AssignOp assignment : all<hlfir::AssignOp>(function_)) {
      if (statement_of(assignment) == assignment) {
        lower_assignment(assignment);
      }
    }
    function_.walk([&](fir::CallOp call) { redirect_array_assignment(call); });
    const auto packings = llvm::filter_to_vector(all<hlfir::CopyInOp>(function_), [&](auto op) {
      return memory_of(op.getVar(), unit_) >= Memory::Device;
    });
    function_.walk([&](Operation* op) {
      check_association(op);
      note_accesses(op);
    });
    for (const auto& [key, how] : loans_) {
      lend(key.first, key.second, how);
    }
    for (Operation* statement : waiting_) {
      Builder(statement).call("skr_cuf_wait", {});
    }
    for (const hlfir::CopyInOp packing : packings) {
      pack_on_device(packing);
    }
  }

 private:
  bool uses_cuda_data() {
    return !unit_.components.empty() ||
           llvm::any_of(all<hlfir::DeclareOp>(function_),
                        [](auto declaration) { return declaration.getDataAttr().has_value(); });
  }

  void lower_assignment(hlfir::AssignOp assignment) {
    const Value target = assignment.getLhs();
    hlfir::Entity source(assignment.getRhs());
    const Memory to = memory_of(target, unit_);
    const Memory from = source.isVariable() ? memory_of(source, unit_) : Memory::Host;
    const bool reallocates = assignment.isAllocatableAssignment();
    Builder builder(assignment);
    if (reallocates && to != Memory::Host) {
      builder.call("skr_cuf_set_memory",
                   {target, builder.number(builder.getI32Type(), static_cast<int>(to))});
    }
    const bool is_deep = has_device_components(target.getType(), unit_);
    const bool leaves_managed = from == Memory::Managed && to != Memory::Managed &&
                                source.isArray() &&
                                fir::isa_trivial(source.getFortranElementType());
    if (!is_deep && to != Memory::Device && from != Memory::Device && !leaves_managed) {
      return;
    }
    const Type element = hlfir::getFortranElementType(target.getType());
    if (reallocates && mlir::isa<fir::CharacterType>(element) && fir::hasDynamicSize(element) &&
        !assignment.mustKeepLhsLengthInAllocatableAssignment()) {
      if (to == Memory::Device) {
        assignment.emitError(
            "a transfer can't set the length of a character allocatable: "
            "allocate it, and assign to a section such as a(:)");
      }
      return;
    }
    if (source.isVariable() && source.isArray() && source.getFortranElementType() != element &&
        fir::isa_trivial(element)) {
      return;  // logicals of different kinds, which the host converts
    }

    hlfir::AssociateOp temporary;
    if (fir::isa_trivial(source.getType())) {
      source = hlfir::Entity(builder.spill(builder.cast(element, source)));
    } else if (!source.isVariable()) {
      temporary = hlfir::genAssociateExpr(builder.place, builder, source, element, ".transfer");
      source = hlfir::Entity(temporary.getBase());
    }
    const Value into = reallocates ? target : descriptor_of(builder, target);
    const Value out_of = descriptor_of(builder, source);
    if (is_deep) {
      builder.call("skr_cuf_assign_structure", {into, out_of, builder.file(), builder.line()});
    } else {
      const int direction = to != Memory::Device ? 1 : from != Memory::Device ? 0 : 2;
      builder.call(reallocates ? "_FortranACUFDataTransferDescDesc"
                               : "_FortranACUFDataTransferDescDescNoRealloc",
                   {into, out_of, builder.number(builder.getI32Type(), direction), builder.file(),
                    builder.line()});
    }
    if (temporary) {
      builder.make<hlfir::EndAssociateOp>(temporary);
    }
    assignment.erase();
  }

  /// An assignment between an skr_array and device data has a procedure of its own.
  void redirect_array_assignment(fir::CallOp call) {
    StringRef name = callee_of(call);
    if (name.consume_front("_QMskerry_arraysPassign_") &&
        llvm::any_of(call.getArgs(),
                     [&](Value in) { return memory_of(in, unit_) == Memory::Device; })) {
      Builder builder(call);
      const std::string replacement = (device_array_assignments + name).str();
      FuncOp callee = builder.getNamedFunction(replacement);
      callee = callee ? callee
                      : builder.createFunction(builder.place, replacement, call.getFunctionType());
      call.setCalleeAttr(mlir::SymbolRefAttr::get(callee));
    }
  }

  /// Nothing would make a transfer for the uses of such a pointer.
  void check_association(Operation* op) {
    Value pointer;
    Value target;
    if (auto store = mlir::dyn_cast<fir::StoreOp>(op);
        store && is_descriptor_address(store.getMemref()) &&
        fir::isPointerType(store.getMemref().getType())) {
      pointer = store.getMemref();
      target = store.getValue();
    } else if (auto call = mlir::dyn_cast<fir::CallOp>(op);
               call && callee_of(call).starts_with("_FortranAPointerAssociate")) {
      pointer = call.getArgs()[0];
      target = call.getArgs()[1];
    }
    if (is_named(pointer) && memory_of(target, unit_) == Memory::Device &&
        memory_of(pointer, unit_) < Memory::Device) {
      op->emitError() << variable_name(pointer) << " can't point to the device data of "
                      << variable_name(target) << ": give it the attribute device";
    }
  }

  void note_accesses(Operation* op) {
    for (mlir::OpOperand& use : op->getOpOperands()) {
      const Memory memory = designates(use.get()) ? memory_of(use.get(), unit_) : Memory::Host;
      const unsigned how = memory >= Memory::Device ? access_of(use) : 0;
      if (how == 0) {
        continue;
      }
      Operation* statement = statement_of(op);
      if (memory == Memory::Managed) {
        // Array statements wait for kernels, as transfers do. Single elements are the program's
        // to order.
        if (statement != op || is_array(use.get())) {
          waiting_.insert(statement);
        }
        continue;
      }
      Value data = use.get();
      while (source_of(data) && (is_inside(data, statement) || !has_known_extent(data)) &&
             memory_of(source_of(data), unit_) == Memory::Device) {
        data = source_of(data);
      }
      if (is_inside(data, statement) && !mlir::isa<hlfir::YieldOp>(op)) {
        statement = op;
        for (data = use.get(); !has_known_extent(data) && source_of(data);) {
          data = source_of(data);
        }
      }
      if (is_inside(data, statement) || !has_known_extent(data)) {
        op->emitError("host code can't use the device data of ")
            << variable_name(use.get()) << " in this way: assign it to a host variable first";
        return;
      }
      const bool writes_part = how == Writes && data != use.get();
      loans_[{statement, data}] |= writes_part ? Reads | Writes : how;
    }
  }

  /// `value`, derived from `copy` in the way that it is from `data`, or null if it isn't.
  static Value derive(Builder& builder, Value value, Value data, Value copy) {
    if (value == data) {
      return copy;
    }
    const Value source = source_of(value);
    if (!source || has_known_extent(value)) {
      return {};
    }
    const Value derived = derive(builder, source, data, copy);
    if (!derived) {
      return {};
    }
    mlir::IRMapping mapping;
    mapping.map(source, derived);
    builder.clone(*value.getDefiningOp(), mapping);
    return mapping.lookup(value);
  }

  static void lend(Operation* statement, Value data, unsigned how) {
    Builder builder(statement);
    const Loan loan = borrow(builder, data, how);
    statement->walk([&](Operation* op) {
      for (mlir::OpOperand& use : op->getOpOperands()) {
        if (const Value derived = is_inside(use.get(), statement)
                                      ? Value()
                                      : derive(builder, use.get(), data, loan.copy)) {
          use.set(derived);
        }
      }
    });
    Builder::after(end_of(statement)).call("skr_cuf_give_back", loan.handle);
  }

  /// A section for a contiguous dummy argument is packed where the callee expects it.
  static void pack_on_device(hlfir::CopyInOp packing) {
    Builder builder(packing);
    const auto unpackings =
        llvm::filter_to_vector(packing.getTempBox().getUsers(), llvm::IsaPred<hlfir::CopyOutOp>);
    const bool writes = llvm::any_of(
        unpackings, [](Operation* op) { return bool(mlir::cast<hlfir::CopyOutOp>(op).getVar()); });
    const Value handle = builder.spill(builder.word(0));
    const Value packed = builder.slot(packing.getVar().getType());
    const Value present =
        packing.getVarIsPresent() ? Value(packing.getVarIsPresent()) : builder.flag(true);
    builder.when(present, [&] {
      const Loan loan =
          borrow(builder, packing.getVar(), StaysOnDevice | Reads | (writes ? Writes : 0));
      builder.store(loan.copy, packed);
      builder.store(loan.handle, handle);
    });
    packing.getCopiedIn().replaceAllUsesWith(
        builder.select(present, builder.load(packed), packing.getVar()));
    packing.getWasCopied().replaceAllUsesWith(builder.flag(false));
    for (Operation* unpacking : unpackings) {
      Builder after(unpacking);
      after.call("skr_cuf_give_back", after.address(after.load(handle)));
      unpacking->erase();
    }
    packing.erase();
  }

  FuncOp function_;
  const Unit& unit_;
  llvm::MapVector<std::pair<Operation*, Value>, unsigned> loans_;
  llvm::SetVector<Operation*> waiting_;
};

}  // namespace

void transfer_host_accesses(ModuleOp module, Unit& unit) {
  for (const FuncOp function : all<FuncOp>(module)) {
    if (!is_device_code(function)) {
      HostFunction(function, unit).run();
    }
  }
}

}  // namespace skr::cuf
