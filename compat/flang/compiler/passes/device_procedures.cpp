// A shared variable of constant size becomes a global that linking moves into shared memory.
// Automatic ones follow each other in the launch's dynamic shared memory, and assumed-size ones all
// start where those end.
#include "passes.hpp"
#include "residence.hpp"

namespace skr::cuf {
namespace {

bool is_assumed_size(::cuf::SharedMemoryOp variable) {
  return !variable.getShape().empty() &&
         variable.getShape().back().getDefiningOp<fir::AssumedSizeExtentOp>();
}

void replace(::cuf::SharedMemoryOp variable, Builder& builder, Value address) {
  variable.replaceAllUsesWith(builder.cast(variable.getType(), address));
  variable.erase();
}

void place_static(::cuf::SharedMemoryOp variable) {
  Builder builder(variable);
  const Type type = variable.getInType();
  fir::GlobalOp global = builder.createGlobal(
      builder.place, type, (mark::shared_prefix + variable.getUniqName().value_or("")).str(), false,
      false,
      [&](fir::FirOpBuilder& inside) {
        fir::HasValueOp::create(inside, builder.place,
                                fir::UndefOp::create(inside, builder.place, type));
      },
      builder.createInternalLinkage());
  replace(variable, builder, builder.make<fir::AddrOfOp>(global.resultType(), global.getSymbol()));
}

/// Moves what an automatic array's size depends on before `place`, which is in the same block.
void move_before(Value value, Operation* place) {
  Operation* op = value.getDefiningOp();
  if (op == nullptr || op->getBlock() != place->getBlock() || op->isBeforeInBlock(place)) {
    return;
  }
  for (const Value operand : op->getOperands()) {
    move_before(operand, place);
  }
  op->moveBefore(place);
  // A value argument is stored before it is declared.
  for (Operation* user : llvm::to_vector(op->getUsers())) {
    if (mlir::isa<fir::AllocaOp>(op) && mlir::isa<fir::StoreOp>(user)) {
      user->moveBefore(place);
    }
  }
}

void place_dynamic(llvm::ArrayRef<::cuf::SharedMemoryOp> variables) {
  Operation* first = variables.front();
  SmallVector<::cuf::SharedMemoryOp> ordered(variables);
  // flang declares them in the order of their names, and programs count on that of the source.
  const auto key = [](::cuf::SharedMemoryOp variable) {
    const auto place = variable.getLoc()->findInstanceOf<mlir::FileLineColLoc>();
    return std::tuple(is_assumed_size(variable), place.getLine(), place.getColumn());
  };
  llvm::sort(ordered, [&](auto a, auto b) { return key(a) < key(b); });
  for (::cuf::SharedMemoryOp variable : ordered) {
    if (variable->getBlock() != first->getBlock()) {
      variable.emitError("declare all of a procedure's dynamic shared arrays at its top");
      return;
    }
    for (const Value size : variable->getOperands()) {
      move_before(size, first);
    }
  }

  Builder builder(first);
  const Value base = builder.call("skr_device_dynamic_shared", {}, builder.null().getType());
  Value end = builder.word(0);
  for (::cuf::SharedMemoryOp variable : ordered) {
    const Type element = fir::unwrapSequenceType(variable.getInType());
    const Value each = builder.size_of(element, variable.getTypeparams(), builder.word(1));
    const Value start = builder.call("skr_device_align", {end, each}, builder.getI64Type());
    if (!is_assumed_size(variable)) {
      end = builder.make<mlir::arith::AddIOp>(
          start, builder.make<mlir::arith::MulIOp>(
                     each, builder.count_of(variable.getInType(), variable.getShape())));
    }
    const Value bytes =
        builder.cast(reference_to(builder.getVarLenSeqTy(builder.getI8Type())), base);
    variable.replaceAllUsesWith(builder.cast(
        variable.getType(), builder.make<fir::CoordinateOp>(base.getType(), bytes, start)));
  }
  if (!is_assumed_size(ordered.front())) {
    builder.call("skr_device_require_shared", {end, builder.file(), builder.line()});
  }
  for (Operation* variable : ordered) {
    variable->erase();
  }
}

/// flang has its runtime initialize the value of a structure constructor, which then sets every
/// component. A device has no such runtime.
void drop_needless_initialization(fir::CallOp call) {
  Value object = callee_of(call) == "_FortranAInitialize" ? call.getArgs().front() : Value();
  while (object && !object.getDefiningOp<hlfir::DeclareOp>()) {
    object = source_of(object);
  }
  if (object && object.getDefiningOp<hlfir::DeclareOp>().getUniqName() == "ctor.temp" &&
      !has_descriptors(object.getType())) {
    call.erase();
  }
}

void prepare(FuncOp function) {
  SmallVector<::cuf::SharedMemoryOp> dynamic;
  for (::cuf::SharedMemoryOp variable : all<::cuf::SharedMemoryOp>(function)) {
    if (fir::hasDynamicSize(variable.getInType())) {
      dynamic.push_back(variable);
    } else {
      place_static(variable);
    }
  }
  if (!dynamic.empty()) {
    place_dynamic(dynamic);
  }
  // A thread's own variables are ordinary ones.
  for (::cuf::AllocOp variable : all<::cuf::AllocOp>(function)) {
    variable.replaceAllUsesWith(Value(Builder(variable).make<fir::AllocaOp>(
        variable.getInType(), variable.getTypeparams(), variable.getShape())));
    variable.erase();
  }
  for (Operation* release : all<::cuf::FreeOp>(function)) {
    release->erase();
  }
  if (function->hasAttr(::cuf::getClusterDimsAttrName())) {
    function.emitError(
        "clusters of blocks aren't supported: exchange data through device memory, "
        "in a grid_global kernel or between two launches");
  }
}

}  // namespace

void prepare_device_procedures(ModuleOp module, Unit& unit) {
  module.walk(drop_needless_initialization);
  for (FuncOp function : all<FuncOp>(module)) {
    if (function.isDeclaration()) {
      continue;
    }
    if (is_device_code(function)) {
      prepare(function);
      set_mark(function, mark::procedure,
               has_attribute(function, ::cuf::ProcAttribute::HostDevice) ? "both" : "device");
      unit.has_device_code = true;
    } else if (unit.offloads_concurrent_loops && is_pure(function)) {
      set_mark(function, mark::procedure, "both");  // another file's loop may call it
      unit.has_device_code = true;
    }
  }
}

}  // namespace skr::cuf
