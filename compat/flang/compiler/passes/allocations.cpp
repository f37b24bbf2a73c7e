// Local CUDA variables come from the runtime's pools, and static ones get their memory on first
// use. Descriptors always stay on the host, since a launch takes copies of those that it needs.
#include <llvm/ADT/TypeSwitch.h>

#include "passes.hpp"
#include "residence.hpp"

namespace skr::cuf {
namespace {

Value memory_word(Builder& builder, Memory memory) {
  return builder.number(builder.getI32Type(), static_cast<int>(memory));
}

Memory memory_of_variable(::cuf::DataAttribute attribute, Type type) {
  const Memory memory = memory_for(attribute);
  return memory == Memory::Device && has_descriptors(type) ? Memory::Managed : memory;
}

void lower_local(::cuf::AllocOp variable) {
  Builder builder(variable);
  const Type type = variable.getInType();
  Value address;
  if (mlir::isa<fir::BaseBoxType>(type)) {
    address = builder.slot(type);
  } else {
    const Value bytes = builder.size_of(fir::unwrapSequenceType(type), variable.getTypeparams(),
                                        builder.count_of(type, variable.getShape()));
    address =
        builder.call("skr_cuf_allocate_local",
                     {bytes, memory_word(builder, memory_of_variable(variable.getDataAttr(), type)),
                      builder.file(), builder.line()},
                     builder.null().getType());
  }
  variable.replaceAllUsesWith(builder.cast(variable.getType(), address));
  variable.erase();
}

void lower_free(::cuf::FreeOp release) {
  Builder builder(release);
  if (!is_descriptor_address(release.getDevptr())) {
    builder.call("_FortranACUFMemFree", {release.getDevptr(), memory_word(builder, Memory::Host),
                                         builder.file(), builder.line()});
  }
  release.erase();
}

Value or_null(Builder& builder, Value value) {
  return value && !value.getDefiningOp<fir::AbsentOp>() ? value : builder.null();
}

void lower_allocate(::cuf::AllocateOp statement, const Unit& unit) {
  Builder builder(statement);
  if (const auto attribute = statement.getDataAttr()) {
    builder.call("skr_cuf_set_memory",
                 {statement.getBox(), memory_word(builder, memory_for(*attribute))});
  }
  SmallVector<Value> arguments{statement.getBox()};
  const Value source = statement.getSource();
  if (source) {
    arguments.push_back(source);
  }
  const Value stream = statement.getStream();
  const Value pinned =
      statement.getPinned() ? builder.spill(builder.number(builder.getI8Type(), 0)) : Value();
  arguments.append(
      {stream ? builder.spill(builder.word(builder.load(stream))) : builder.null(),
       or_null(builder, pinned), builder.number(builder.getI32Type(), statement.getHasStat()),
       or_null(builder, statement.getErrmsg()), builder.file(), builder.line(),
       builder.number(builder.getI32Type(), source && memory_of(source, unit) == Memory::Device)});
  const Value stat = builder.call(
      source ? "_FortranACUFAllocatableAllocateSource" : "_FortranACUFAllocatableAllocate",
      arguments, builder.getI32Type());
  if (pinned) {
    builder.store(builder.load(pinned), statement.getPinned());
  }
  statement.replaceAllUsesWith(builder.cast(statement.getType(), stat));
  statement.erase();
}

void lower_deallocate(::cuf::DeallocateOp statement) {
  Builder builder(statement);
  const Value stat = builder.call(
      "_FortranACUFAllocatableDeallocate",
      {statement.getBox(), builder.number(builder.getI32Type(), statement.getHasStat()),
       or_null(builder, statement.getErrmsg()), builder.file(), builder.line()},
      builder.getI32Type());
  statement.replaceAllUsesWith(builder.cast(statement.getType(), stat));
  statement.erase();
}

void note_static_variables(ModuleOp module, Unit& unit) {
  for (fir::GlobalOp global : module.getOps<fir::GlobalOp>()) {
    const auto attribute = global.getDataAttr();
    if (mlir::isa<fir::BaseBoxType>(global.getType())) {
      unit.descriptors[global.getSymName()] = attribute.has_value();
    } else if (attribute && !global.getConstant()) {
      unit.variables[global.getSymName()] = memory_of_variable(*attribute, global.getType());
    }
    global.removeDataAttrAttr();
  }
}

/// A structure's initial value says what memory its components get when it is assigned to.
void set_component_memory(fir::InsertValueOp insertion, const Unit& unit) {
  const auto type = mlir::dyn_cast<fir::RecordType>(insertion.getType());
  auto descriptor = insertion.getVal().getDefiningOp<fir::EmboxOp>();
  const auto component = mlir::dyn_cast<mlir::StringAttr>(insertion.getCoor()[0]);
  const auto memory =
      type && descriptor && component ? memory_of_component(type, component, unit) : std::nullopt;
  if (memory) {
    descriptor.setAllocatorIdx(static_cast<unsigned>(*memory));
  }
}

void find_static_variable(fir::AddrOfOp address, Unit& unit) {
  const StringRef name = address.getSymbol().getRootReference().getValue();
  if (is_device_code(address)) {
    // What a device procedure saves is shared by all threads, and lasts between launches.
    auto function = address->getParentOfType<FuncOp>();
    auto global =
        mlir::SymbolTable::lookupNearestSymbolFrom<fir::GlobalOp>(address, address.getSymbol());
    if (global && !global.getConstant() && global.getLinkName() == "internal" &&
        name.starts_with("_Q") && !has_attribute(function, ::cuf::ProcAttribute::HostDevice) &&
        !name.starts_with("_QFE")) {
      unit.variables.try_emplace(name, Memory::Device);
    }
    return;
  }
  if (!unit.variables.contains(name)) {
    return;
  }
  // flang declares every variable of a module in each procedure that uses the module.
  for (Operation* user : llvm::to_vector(address->getUsers())) {
    if (mlir::isa<hlfir::DeclareOp>(user) && user->use_empty()) {
      user->erase();
    }
  }
  if (address.use_empty() || !address->getParentOfType<FuncOp>()) {
    return;
  }
  const auto uses = llvm::map_to_vector(address->getUses(), [](auto& use) { return &use; });
  Builder builder = Builder::after(address);
  const Value found =
      builder.cast(address.getType(),
                   builder.call("skr_cuf_find_variable", {address, builder.file(), builder.line()},
                                builder.null().getType()));
  for (mlir::OpOperand* use : uses) {
    use->set(found);
  }
}

}  // namespace

void lower_allocations(ModuleOp module, Unit& unit) {
  note_static_variables(module, unit);
  for (Operation* op : all<Operation*>(module)) {
    if (mlir::isa<::cuf::AllocateOp, ::cuf::DeallocateOp>(op) && is_device_code(op)) {
      op->emitError("device code can't allocate this: allocate it on the host, before the launch");
      return;
    }
    llvm::TypeSwitch<Operation*>(op)
        .Case<::cuf::AllocOp>(lower_local)
        .Case<::cuf::FreeOp>(lower_free)
        .Case<::cuf::DeallocateOp>(lower_deallocate)
        .Case([&](::cuf::AllocateOp statement) { lower_allocate(statement, unit); })
        .Case([&](fir::InsertValueOp insertion) { set_component_memory(insertion, unit); })
        .Case([](::cuf::SyncDescriptorOp sync) { sync.erase(); });
  }
  for (const fir::AddrOfOp address : all<fir::AddrOfOp>(module)) {
    find_static_variable(address, unit);
  }
  // flang's code generator would act on these, by putting descriptors in managed memory.
  module.walk([](Operation* op) {
    if (auto declaration = mlir::dyn_cast<hlfir::DeclareOp>(op)) {
      declaration.removeDataAttrAttr();
    } else if (auto function = mlir::dyn_cast<FuncOp>(op)) {
      function->removeAttr(::cuf::getProcAttrName());
      function->removeAttr(::cuf::getLaunchBoundsAttrName());
      for (unsigned i = 0; i < function.getNumArguments(); ++i) {
        function.removeArgAttr(i, ::cuf::getDataAttrName());
      }
    }
  });
}

}  // namespace skr::cuf
