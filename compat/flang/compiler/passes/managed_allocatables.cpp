// flang allocates either in line or through its runtime, which takes the kind of memory from the
// descriptor. skerry-cuf sends a program's calls of `free` to a function that knows both kinds.
#include "passes.hpp"
#include "residence.hpp"

namespace skr::cuf {
namespace {

/// Strings are left on the host, where the rest of a program's text is.
bool may_be_managed(Type type) {
  return !mlir::isa<fir::CharacterType>(hlfir::getFortranElementType(type));
}

void manage_inline(fir::AllocMemOp allocation) {
  const Type type = allocation.getInType();
  Builder builder(allocation);
  const Value bytes = builder.size_of(fir::unwrapSequenceType(type), allocation.getTypeparams(),
                                      builder.count_of(type, allocation.getShape()));
  const Value address =
      builder.call("skr_cuf_allocate_managed", {bytes, builder.file(), builder.line()},
                   builder.null().getType());
  allocation.replaceAllUsesWith(builder.cast(allocation.getType(), address));
  allocation.erase();
}

void manage_through_runtime(fir::CallOp call) {
  Value object = call.getArgs().front();
  while (auto conversion = object.getDefiningOp<fir::ConvertOp>()) {
    object = conversion.getValue();
  }
  const bool is_assignment = callee_of(call).starts_with("_FortranAAssign");
  if (may_be_managed(object.getType()) &&
      (!is_assignment || fir::isAllocatableType(object.getType()))) {
    Builder(call).call("skr_cuf_prefer_managed", object);
  }
}

}  // namespace

void manage_allocatables(ModuleOp module, Unit& unit) {
  if (!unit.manages_allocatables) {
    return;
  }
  for (fir::AllocMemOp allocation : all<fir::AllocMemOp>(module)) {
    const auto is_statement = allocation->getAttrOfType<fir::MustBeHeapAttr>("fir.must_be_heap");
    if (is_statement && is_statement.getValue() && may_be_managed(allocation.getInType())) {
      manage_inline(allocation);
    }
  }
  for (const fir::CallOp call : all<fir::CallOp>(module)) {
    if (llvm::is_contained({"_FortranAAllocatableAllocate", "_FortranAAllocatableAllocateSource",
                            "_FortranAPointerAllocate", "_FortranAPointerAllocateSource",
                            "_FortranAAssign", "_FortranAAssignPolymorphic"},
                           callee_of(call))) {
      manage_through_runtime(call);
    }
  }
}

}  // namespace skr::cuf
