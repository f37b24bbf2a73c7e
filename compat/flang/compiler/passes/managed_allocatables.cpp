// flang allocates either in line or through its runtime, which takes the kind of memory from the
// descriptor. skerry-cuf sends a program's calls of `free` to a function that knows both kinds.
#include "passes.hpp"
#include "residence.hpp"

namespace skr::cuf {
namespace {

/// A string that is a whole variable stays with the rest of a program's text, and a loop that uses
/// it gets a copy. A component's can't be copied so, and a dummy argument may be a component.
bool stays_on_host(Value descriptor) {
  if (!mlir::isa<fir::CharacterType>(hlfir::getFortranElementType(descriptor.getType()))) {
    return false;
  }
  if (auto declaration = descriptor.getDefiningOp<fir::DeclareOp>()) {
    descriptor = declaration.getMemref();
  }
  return mlir::isa_and_nonnull<fir::AllocaOp, fir::AddrOfOp>(descriptor.getDefiningOp());
}

/// For the memory of an `allocate` statement, or the descriptor that is made for it.
bool goes_to_the_host(Operation* made) {
  return llvm::any_of(made->getUsers(), [](Operation* user) {
    auto store = mlir::dyn_cast<fir::StoreOp>(user);
    return store ? stays_on_host(store.getMemref())
                 : mlir::isa<fir::ConvertOp, fir::EmboxOp>(user) && goes_to_the_host(user);
  });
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
  const Value object = without_conversions(call.getArgs().front());
  const bool is_assignment = callee_of(call).starts_with("_FortranAAssign");
  if (!stays_on_host(object) && (!is_assignment || fir::isAllocatableType(object.getType()))) {
    Builder(call).call("skr_cuf_prefer_managed", object);
  }
}

bool fills_a_constructor(fir::CallOp call) {
  return callee_of(call) == "_FortranAAssignTemporary" &&
         without_conversions(call.getArgs().front()).getDefiningOp<fir::CoordinateOp>();
}

bool may_have_allocatables(Value argument) {
  const Type type = without_conversions(argument).getType();
  return fir::isPolymorphicType(type) ||
         fir::isRecordWithAllocatableMember(hlfir::getFortranElementType(type));
}

/// Where the runtime copies a structure, it allocates the components by descriptors of its own.
void manage_components(fir::CallOp call) {
  Builder builder(call);
  builder.call("skr_cuf_begin_managing", {});
  builder.setInsertionPointAfter(call);
  builder.call("skr_cuf_end_managing", {});
}

}  // namespace

void manage_allocatables(ModuleOp module, Unit& unit) {
  if (!unit.manages_allocatables) {
    return;
  }
  for (fir::AllocMemOp allocation : all<fir::AllocMemOp>(module)) {
    const auto is_statement = allocation->getAttrOfType<fir::MustBeHeapAttr>("fir.must_be_heap");
    if (is_statement && is_statement.getValue() && !goes_to_the_host(allocation)) {
      manage_inline(allocation);
    }
  }
  for (fir::CallOp call : all<fir::CallOp>(module)) {
    if (llvm::is_contained(
            {"_FortranAAllocatableAllocate", "_FortranAAllocatableAllocateSource",
             "_FortranAPointerAllocate", "_FortranAPointerAllocateSource", "_FortranAAssign",
             "_FortranAAssignPolymorphic", "_FortranAAssignExplicitLengthCharacter"},
            callee_of(call)) ||
        fills_a_constructor(call)) {
      manage_through_runtime(call);
    }
    if (callee_of(call).starts_with("_FortranA") &&
        llvm::any_of(call.getArgs(), may_have_allocatables)) {
      manage_components(call);
    }
  }
}

}  // namespace skr::cuf
