#include "residence.hpp"

#include <flang/Optimizer/Builder/HLFIRTools.h>
#include <flang/Optimizer/Support/InternalNames.h>

namespace skr::cuf {
namespace {

fir::RecordType record_of(Type type) {
  return mlir::dyn_cast<fir::RecordType>(hlfir::getFortranElementType(type));
}

}  // namespace

std::string key_of(fir::RecordType type, StringRef component) {
  const auto name = fir::NameUniquer::deconstruct(type.getName()).second;
  // A private component's name starts with its type's.
  return component_key(name.modules.empty() ? "" : name.modules.front(), name.name,
                       component.contains('.') ? component.rsplit('.').second : component);
}

std::optional<Memory> memory_of_component(fir::RecordType type, StringRef component,
                                          const Unit& unit) {
  const auto found = unit.components.find(key_of(type, component));
  return found != unit.components.end() ? std::optional(found->second) : std::nullopt;
}

Memory memory_for(::cuf::DataAttribute attribute) {
  switch (attribute) {
    case ::cuf::DataAttribute::Pinned: return Memory::Pinned;
    case ::cuf::DataAttribute::Managed:
    case ::cuf::DataAttribute::Unified: return Memory::Managed;
    default: return Memory::Device;
  }
}

bool is_descriptor_address(Value value) { return fir::isBoxAddress(value.getType()); }

bool designates(Value value) {
  return fir::isa_ref_type(value.getType()) ||
         mlir::isa<fir::BaseBoxType, fir::BoxCharType, mlir::LLVM::LLVMPointerType>(
             value.getType());
}

bool is_constant(Value value) {
  while (mlir::isa_and_present<hlfir::DeclareOp, fir::ConvertOp>(value.getDefiningOp())) {
    value = value.getDefiningOp()->getOperand(0);
  }
  auto address = value.getDefiningOp<fir::AddrOfOp>();
  auto global = address ? mlir::SymbolTable::lookupNearestSymbolFrom<fir::GlobalOp>(
                              address, address.getSymbol())
                        : nullptr;
  return global && global.getConstant() && !global.getDataAttr();
}

bool is_array(Value value) {
  return mlir::isa<fir::SequenceType>(hlfir::getFortranElementOrSequenceType(value.getType()));
}

Value source_of(Value value) {
  Operation* op = value.getDefiningOp();
  if (op == nullptr || !designates(value)) {
    return {};
  }
  if (mlir::isa<hlfir::DeclareOp, hlfir::DesignateOp, hlfir::ParentComponentOp, hlfir::CopyInOp,
                fir::ConvertOp, fir::VolatileCastOp, fir::EmboxOp, fir::ReboxOp,
                fir::ReboxAssumedRankOp, fir::BoxAddrOp, fir::EmboxCharOp, fir::UnboxCharOp,
                fir::CoordinateOp, fir::ArrayCoorOp>(op) ||
      (mlir::isa<fir::LoadOp>(op) && is_descriptor_address(op->getOperand(0)))) {
    return designates(op->getOperand(0)) ? op->getOperand(0) : Value();
  }
  // These are how an optional argument is passed on.
  if (auto choice = mlir::dyn_cast<mlir::arith::SelectOp>(op)) {
    return choice.getTrueValue();
  }
  if (auto branch = mlir::dyn_cast<fir::IfOp>(op)) {
    return branch.getThenRegion().front().getTerminator()->getOperand(
        mlir::cast<mlir::OpResult>(value).getResultNumber());
  }
  return {};
}

Value descriptor_of(Builder& builder, Value variable) {
  return hlfir::genVariableBox(builder.place, builder, hlfir::Entity(variable));
}

Memory memory_of(Value value, const Unit& unit) {
  for (; value; value = source_of(value)) {
    if (auto declaration = value.getDefiningOp<hlfir::DeclareOp>()) {
      if (const auto attribute = declaration.getDataAttr()) {
        const Memory memory = memory_for(*attribute);
        // flang's runtime sets up descriptors from the host, so these are allocated as managed.
        return memory == Memory::Device && has_descriptors(value.getType()) ? Memory::Managed
                                                                            : memory;
      }
    } else if (auto part = value.getDefiningOp<hlfir::DesignateOp>()) {
      if (const auto component = part.getComponent()) {
        const auto memory =
            memory_of_component(record_of(part.getMemref().getType()), component->getValue(), unit);
        if (memory) {
          return *memory == Memory::Device && has_descriptors(value.getType()) ? Memory::Managed
                                                                               : *memory;
        }
        if (is_descriptor_address(value)) {
          return Memory::Host;
        }
      }
    }
  }
  return Memory::Host;
}

std::string variable_name(Value value) {
  std::string components;
  for (; value; value = source_of(value)) {
    if (auto declaration = value.getDefiningOp<hlfir::DeclareOp>()) {
      return "'" + source_name(declaration.getUniqName()) + components + "'";
    }
    if (auto part = value.getDefiningOp<hlfir::DesignateOp>()) {
      if (const auto component = part.getComponent()) {
        components.insert(0, "%" + component->str());
      }
    }
  }
  return "a variable";
}

bool has_descriptors(Type type) {
  const fir::RecordType record = record_of(type);
  return record && fir::isRecordWithDescriptorMember(record);
}

bool has_device_components(Type type, const Unit& unit) {
  llvm::SmallSetVector<Type, 8> seen;
  if (const fir::RecordType record = record_of(type)) {
    seen.insert(record);
  }
  for (size_t i = 0; i < seen.size(); ++i) {
    const auto record = mlir::cast<fir::RecordType>(seen[i]);
    for (const auto& [name, component] : record.getTypeList()) {
      if (fir::isPointerType(component)) {
        continue;
      }
      if (memory_of_component(record, name, unit) == Memory::Device) {
        return true;
      }
      if (const fir::RecordType inner = record_of(component)) {
        seen.insert(inner);
      }
    }
  }
  return false;
}

hlfir::DeclareOp declaration_of(FuncOp function, unsigned position) {
  for (hlfir::DeclareOp declaration : function.getOps<hlfir::DeclareOp>()) {
    if (declaration.getDummyArgNo() == position + 1) {
      return declaration;
    }
  }
  return {};
}

bool has_flag(hlfir::DeclareOp declaration, fir::FortranVariableFlagsEnum flags) {
  const auto all_flags = declaration ? declaration.getFortranAttrs() : std::nullopt;
  return all_flags && bitEnumContainsAny(*all_flags, flags);
}

bool is_optional(Value variable) {
  return has_flag(variable.getDefiningOp<hlfir::DeclareOp>(),
                  fir::FortranVariableFlagsEnum::optional);
}

bool has_attribute(FuncOp function, ::cuf::ProcAttribute attribute) {
  const auto found = function->getAttrOfType<::cuf::ProcAttributeAttr>(::cuf::getProcAttrName());
  return found && found.getValue() == attribute;
}

bool is_kernel(FuncOp function) {
  return has_attribute(function, ::cuf::ProcAttribute::Global) ||
         has_attribute(function, ::cuf::ProcAttribute::GridGlobal);
}

bool is_pure(FuncOp function) {
  return fir::hasProcedureAttr<fir::FortranProcedureFlagsEnum::pure>(function);
}

bool is_device_code(Operation* op) {
  if (op->getParentOfType<::cuf::KernelOp>()) {
    return true;
  }
  auto function = mlir::isa<FuncOp>(op) ? mlir::cast<FuncOp>(op) : op->getParentOfType<FuncOp>();
  return function && function->hasAttr(::cuf::getProcAttrName()) &&
         !has_attribute(function, ::cuf::ProcAttribute::Host);
}

}  // namespace skr::cuf
