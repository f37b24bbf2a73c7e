#include "builder.hpp"

#include <flang/Optimizer/Builder/BoxValue.h>
#include <flang/Optimizer/Support/InternalNames.h>

namespace skr::cuf {

StringRef callee_of(fir::CallOp call) {
  const auto callee = call.getCallee();
  return callee ? callee->getRootReference().getValue() : "";
}

Value without_conversions(Value value) {
  while (auto conversion = value.getDefiningOp<fir::ConvertOp>()) {
    value = conversion.getValue();
  }
  return value;
}

std::string source_name(StringRef symbol) {
  return symbol == "_QQmain" ? "main" : fir::NameUniquer::deconstruct(symbol).second.name;
}

void set_mark(FuncOp function, StringRef name, StringRef value) {
  mlir::Builder builder(function.getContext());
  SmallVector<mlir::Attribute> marks;
  if (const auto old = function->getAttrOfType<mlir::ArrayAttr>("passthrough")) {
    llvm::append_range(marks, old);
  }
  marks.push_back(builder.getStrArrayAttr({name, value}));
  function->setAttr("passthrough", builder.getArrayAttr(marks));
}

Builder::Builder(const mlir::OpBuilder& at, ModuleOp module, mlir::Location location)
    : FirOpBuilder(const_cast<mlir::OpBuilder&>(at), module), place(location) {}

Builder::Builder(Operation* op)
    : Builder(mlir::OpBuilder(op), op->getParentOfType<ModuleOp>(), op->getLoc()) {}

Builder Builder::after(Operation* op) {
  Builder builder(op);
  builder.setInsertionPointAfter(op);
  return builder;
}

Builder Builder::defining(ModuleOp module, mlir::Location place, const llvm::Twine& name,
                          mlir::TypeRange parameters) {
  FuncOp function = module.lookupSymbol<FuncOp>(name.str());
  if (!function) {
    function = FuncOp::create(place, name.str(),
                              mlir::FunctionType::get(module.getContext(), parameters, {}));
    module.push_back(function);
  }
  function.setPublic();
  Builder builder(mlir::OpBuilder::atBlockBegin(function.addEntryBlock()), module, place);
  builder.setInsertionPoint(builder.make<mlir::func::ReturnOp>());
  return builder;
}

Value Builder::word(Value value) {
  if (value.getType().isInteger(1)) {
    return make<mlir::arith::ExtUIOp>(getI64Type(), value);
  }
  return cast(getI64Type(), value);
}

Value Builder::address(Value value) { return cast(reference_to(getI8Type()), value); }

Value Builder::compare(mlir::arith::CmpIPredicate predicate, Value a, Value b) {
  return make<mlir::arith::CmpIOp>(predicate, a, b);
}

Value Builder::select(Value condition, Value a, Value b) {
  return make<mlir::arith::SelectOp>(condition, a, b);
}

void Builder::store(Value value, Value reference) {
  make<fir::StoreOp>(cast(fir::unwrapRefType(reference.getType()), value), reference);
}

Value Builder::spill(Value value) {
  const Value room = slot(value.getType());
  store(value, room);
  return room;
}

Value Builder::member(Value tuple, unsigned position) {
  const auto type = mlir::cast<mlir::TupleType>(fir::unwrapRefType(tuple.getType()));
  return make<fir::CoordinateOp>(reference_to(type.getType(position)), tuple,
                                 ValueRange{number(getI32Type(), position)});
}

Value Builder::words(ValueRange values) {
  const Value array =
      slot(getTupleType(SmallVector<Type>(std::max<size_t>(values.size(), 1), getI64Type())));
  for (const auto [position, value] : llvm::enumerate(values)) {
    store(word(value), member(array, position));
  }
  return array;
}

Value Builder::size_of(Type element, ValueRange lengths, Value count) {
  const Value box = make<fir::EmboxOp>(
      fir::BoxType::get(element), createNullConstant(place, reference_to(element)), Value{},
      Value{}, fir::hasDynamicSize(element) ? lengths : ValueRange{});
  return make<mlir::arith::MulIOp>(make<fir::BoxEleSizeOp>(getI64Type(), box), word(count));
}

Value Builder::count_of(Type type, ValueRange extents) {
  Value count = word(1);
  if (auto array = mlir::dyn_cast<fir::SequenceType>(type)) {
    size_t next = 0;
    for (const int64_t extent : array.getShape()) {
      const bool is_known = extent != fir::SequenceType::getUnknownExtent();
      count = make<mlir::arith::MulIOp>(count, is_known ? word(extent) : word(extents[next++]));
    }
  }
  return count;
}

Value Builder::text(const llvm::Twine& letters) {
  return address(
      fir::getBase(fir::factory::createStringLiteral(*this, place, letters.str() + '\0')));
}

Value Builder::file() {
  const auto source = place->findInstanceOf<mlir::FileLineColLoc>();
  return source ? text(source.getFilename().getValue()) : null();
}

Value Builder::line() {
  const auto source = place->findInstanceOf<mlir::FileLineColLoc>();
  return number(getI32Type(), source ? source.getLine() : 0);
}

Value Builder::call(StringRef name, ValueRange arguments, Type result) {
  SmallVector<Value> passed;
  for (Value argument : arguments) {
    if (mlir::isa<fir::BaseBoxType>(argument.getType())) {
      argument = spill(argument);
    }
    passed.push_back(fir::isa_ref_type(argument.getType()) ? address(argument) : argument);
  }
  FuncOp function = getNamedFunction(name);
  if (!function) {
    function =
        createFunction(place, name,
                       getFunctionType(ValueRange(passed).getTypes(),
                                       result ? mlir::TypeRange(result) : mlir::TypeRange()));
  }
  for (const auto [argument, type] : llvm::zip_equal(passed, function.getArgumentTypes())) {
    argument = cast(type, argument);
  }
  auto made = make<fir::CallOp>(function, passed);
  return result ? made.getResult(0) : Value();
}

void Builder::when(Value condition, llvm::function_ref<void()> then) {
  auto branch = make<fir::IfOp>(condition, false);
  const InsertionGuard guard(*this);
  setInsertionPointToStart(&branch.getThenRegion().front());
  then();
}

}  // namespace skr::cuf
