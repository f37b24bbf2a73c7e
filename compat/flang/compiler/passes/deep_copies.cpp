// The device library copies elements as bytes. Any other copy needs flang's own runtime, which only
// the CPU has.
#include "passes.hpp"
#include "residence.hpp"

namespace skr::cuf {
namespace {

/// Why no device can make the copy, or "".
StringRef obstacle_to(fir::CallOp call, const Unit& unit) {
  StringRef name = callee_of(call);
  if (!name.consume_front("_FortranA") ||
      !(name.starts_with("Assign") || name.starts_with("Copy") ||
        name == "InitArrayConstructorVector")) {
    return "";
  }
  const Value target = without_conversions(
      call.getArgs()[name.starts_with("Init") || name == "CopyOutAssign" ? 1 : 0]);
  const Type element = hlfir::getFortranElementType(target.getType());
  if (auto letters = mlir::dyn_cast<fir::CharacterType>(element);
      letters && name == "Assign" &&
      (letters.getFKind() != 1 || fir::isAllocatableType(target.getType()))) {
    return "device code can't assign a string of deferred length, or of a wide kind: use a fixed "
           "length and the default kind";
  }
  const auto record = mlir::dyn_cast<fir::RecordType>(element);
  if (record && fir::isRecordWithAllocatableMember(record)) {
    return "device code can't assign a structure with allocatable components: assign the "
           "components";
  }
  if (record && name == "Assign" && unit.types_with_procedures.contains(key_of(record, ""))) {
    return "device code can't assign a structure that has a final procedure, or a component with "
           "a defined assignment: assign the components";
  }
  return "";
}

}  // namespace

void mark_deep_copies(ModuleOp module, Unit& unit) {
  for (const FuncOp function : all<FuncOp>(module)) {
    for (const fir::CallOp call : all<fir::CallOp>(function)) {
      const StringRef obstacle = unit.has_device_code ? obstacle_to(call, unit) : "";
      if (!obstacle.empty()) {
        const auto place = call->getLoc()->findInstanceOf<mlir::FileLineColLoc>();
        const std::string prefix =
            place ? place.getFilename().str() + ":" + std::to_string(place.getLine()) + ": " : "";
        set_mark(function, mark::deep_copy, prefix + obstacle.str());
        break;
      }
    }
  }
}

}  // namespace skr::cuf
