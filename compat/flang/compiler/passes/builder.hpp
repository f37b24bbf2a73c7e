// Writing the operations that every pass needs.
#pragma once

#include <flang/Optimizer/Builder/FIRBuilder.h>
#include <flang/Optimizer/Dialect/CUF/CUFOps.h>
#include <flang/Optimizer/HLFIR/HLFIROps.h>

#include "unit.hpp"

namespace skr::cuf {

using llvm::SmallVector;
using llvm::StringRef;
using mlir::ModuleOp;
using mlir::Operation;
using mlir::Type;
using mlir::Value;
using mlir::ValueRange;
using mlir::func::FuncOp;

/// A list, so that the caller can change them. Outer operations come first.
template <class Op>
SmallVector<Op> all(Operation* root) {
  SmallVector<Op> found;
  root->walk<mlir::WalkOrder::PreOrder>([&](Op op) { found.push_back(op); });
  return found;
}

inline Type reference_to(Type type) { return fir::ReferenceType::get(type); }

/// "" for an indirect call.
StringRef callee_of(fir::CallOp call);

Value without_conversions(Value value);

/// What the source calls a procedure or a variable.
std::string source_name(StringRef symbol);

/// Gives the function an LLVM attribute.
void set_mark(FuncOp function, StringRef name, StringRef value);

/// Everything that it makes has the location of the operation that it started at.
class Builder : public fir::FirOpBuilder {
 public:
  /// Inserts before `op`.
  explicit Builder(Operation* op);
  /// Makes a function, and inserts into it.
  static Builder defining(ModuleOp module, mlir::Location place, const llvm::Twine& name,
                          mlir::TypeRange parameters);
  static Builder after(Operation* op);

  template <class Op, class... Arguments>
  Op make(Arguments&&... arguments) {
    return Op::create(*this, place, std::forward<Arguments>(arguments)...);
  }

  Value number(Type type, int64_t value) { return createIntegerConstant(place, type, value); }
  Value word(int64_t value) { return number(getI64Type(), value); }
  Value index(int64_t value) { return number(getIndexType(), value); }
  Value flag(bool value) { return createBool(place, value); }
  Value cast(Type type, Value value) { return createConvertWithVolatileCast(place, type, value); }
  /// An integer or an address, as an i64.
  Value word(Value value);
  /// The same as a reference to bytes.
  Value address(Value value);
  Value null() { return createNullConstant(place, reference_to(getI8Type())); }
  Value compare(mlir::arith::CmpIPredicate predicate, Value a, Value b);
  Value select(Value condition, Value a, Value b);

  Value load(Value reference) { return make<fir::LoadOp>(reference); }
  /// Converts the value first.
  void store(Value value, Value reference);
  /// Room in the function's frame, so that a loop doesn't grow the stack.
  Value slot(Type type) { return createTemporary(place, type); }
  Value spill(Value value);
  /// The address of a tuple's member.
  Value member(Value tuple, unsigned position);
  /// An array of 64-bit words in the function's frame, as a tuple.
  Value words(ValueRange values);
  /// The bytes in `count` elements, one of which has that type and those length parameters.
  Value size_of(Type element, ValueRange lengths, Value count);

  /// The elements in a variable of that type, whose extents that aren't constant are `extents`.
  Value count_of(Type type, ValueRange extents);

  /// A C string.
  Value text(const llvm::Twine& letters);
  Value file();
  Value line();

  /// Declares the function if need be. Descriptors go by address, and addresses untyped.
  Value call(StringRef name, ValueRange arguments, Type result = {});

  /// Runs `then` with the insertion point inside an `if`.
  void when(Value condition, llvm::function_ref<void()> then);

  mlir::Location place;

 private:
  Builder(const mlir::OpBuilder& at, ModuleOp module, mlir::Location location);
};

}  // namespace skr::cuf
