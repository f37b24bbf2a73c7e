#include "loop_results.hpp"

#include <flang/Optimizer/Builder/Complex.h>

namespace skr::cuf {

Value identity_of(Builder& builder, Reduction reduction, Type type) {
  const bool is_extreme = reduction == Reduction::Max || reduction == Reduction::Min;
  if (auto real = mlir::dyn_cast<mlir::FloatType>(type); real && is_extreme) {
    return builder.createRealConstant(
        builder.place, type,
        llvm::APFloat::getInf(real.getFloatSemantics(), reduction == Reduction::Max));
  }
  if (is_extreme) {
    const unsigned width = type.getIntOrFloatBitWidth();
    return builder.number(
        type, reduction == Reduction::Max ? llvm::minIntN(width) : llvm::maxIntN(width));
  }
  if (mlir::isa<fir::LogicalType>(type)) {
    return builder.cast(type,
                        builder.flag(reduction == Reduction::And || reduction == Reduction::Eqv));
  }
  if (reduction == Reduction::And || reduction == Reduction::Multiply) {
    return builder.cast(type, builder.word(reduction == Reduction::And ? -1 : 1));
  }
  return fir::factory::createZeroValue(builder, builder.place, type);
}

SmallVector<Part> parts_of(Builder& builder, Value value) {
  const Type type = value.getType();
  if (fir::isa_complex(type)) {
    const auto [real, imaginary] =
        fir::factory::Complex(builder, builder.place).extractParts(value);
    return {parts_of(builder, real).front(), parts_of(builder, imaginary).front()};
  }
  if (type.isF64()) {
    return {{Number::Double, builder.make<mlir::arith::BitcastOp>(builder.getI64Type(), value)}};
  }
  if (fir::isa_real(type)) {
    const Value bits = builder.make<mlir::arith::BitcastOp>(
        builder.getI32Type(), builder.cast(builder.getF32Type(), value));
    return {{Number::Float, builder.word(bits)}};
  }
  const bool is_logical = mlir::isa<fir::LogicalType>(type);
  return {{Number::Integer,
           builder.word(is_logical ? builder.cast(builder.getI1Type(), value) : value)}};
}

Value from_parts(Builder& builder, Type type, ValueRange bits) {
  if (auto complex = mlir::dyn_cast<mlir::ComplexType>(type)) {
    const Value real = from_parts(builder, complex.getElementType(), bits[0]);
    const Value imaginary = from_parts(builder, complex.getElementType(), bits[1]);
    return fir::factory::Complex(builder, builder.place).createComplex(type, real, imaginary);
  }
  if (type.isF64()) {
    return builder.make<mlir::arith::BitcastOp>(type, bits[0]);
  }
  if (fir::isa_real(type)) {
    return builder.cast(
        type, builder.make<mlir::arith::BitcastOp>(builder.getF32Type(),
                                                   builder.cast(builder.getI32Type(), bits[0])));
  }
  return builder.cast(type, bits[0]);
}

}  // namespace skr::cuf
