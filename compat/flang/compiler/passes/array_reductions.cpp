// A reduction to a scalar runs where its data is, along with the expression that it reduces.
#include <flang/Optimizer/Builder/HLFIRTools.h>
#include <mlir/IR/IRMapping.h>

#include "loop_results.hpp"
#include "passes.hpp"
#include "residence.hpp"

namespace skr::cuf {
namespace {

namespace arith = mlir::arith;

/// The arrays that an operand reads.
class Operands {
 public:
  explicit Operands(const Unit& unit) : unit_(unit) {}

  /// Whether a device can compute its elements one at a time.
  bool add(Value operand) {
    if (hlfir::Entity(operand).isVariable()) {
      const Memory memory = memory_of(operand, unit_);
      has_device_data_ |= memory >= Memory::Device && is_array(operand);
      return memory >= Memory::Device || !is_array(operand) || is_constant(operand);
    }
    auto expression = operand.getDefiningOp<hlfir::ElementalOp>();
    if (!expression || expression.isOrdered()) {
      return !mlir::isa<hlfir::ExprType>(operand.getType());
    }
    expressions.push_back(expression);
    const auto is_unfit = [&](Operation* op) {
      const auto call = mlir::dyn_cast<fir::CallOp>(op);
      const bool is_fit =
          !(call && callee_of(call).starts_with("_")) && !mlir::isa<fir::DispatchOp>(op) &&
          llvm::all_of(op->getOperands(), [&](Value in) {
            const bool is_data = designates(in) || mlir::isa<hlfir::ExprType>(in.getType());
            return !is_data || expression->isAncestor(in.getParentRegion()->getParentOp()) ||
                   add(in);
          });
      return is_fit ? mlir::WalkResult::advance() : mlir::WalkResult::interrupt();
    };
    return !expression.getRegion().walk(is_unfit).wasInterrupted();
  }

  bool has_device_data() const { return has_device_data_; }

  SmallVector<hlfir::ElementalOp> expressions;  ///< each before its operands

 private:
  const Unit& unit_;
  bool has_device_data_ = false;
};

/// Replaces each use of an expression's element, inside `loop`, with the code that computes it.
void expand_expressions(::cuf::KernelOp loop) {
  for (auto uses = all<hlfir::ApplyOp>(loop); !uses.empty(); uses = all<hlfir::ApplyOp>(loop)) {
    for (hlfir::ApplyOp use : uses) {
      Builder builder(use);
      hlfir::YieldElementOp result = hlfir::inlineElementalOp(
          builder.place, builder, use.getExpr().getDefiningOp<hlfir::ElementalOp>(),
          use.getIndices());
      use.replaceAllUsesWith(builder.cast(use.getType(), result.getElementValue()));
      result.erase();
      use.erase();
    }
  }
}

struct Request {
  StringRef intrinsic;
  Value array;
  Value other;  ///< of dot_product
  Value mask;
  Value stream;
};

std::optional<Request> request_of(Operation* op) {
  if (op->getNumResults() != 1 || !fir::isa_trivial(op->getResult(0).getType())) {
    return std::nullopt;
  }
  const StringRef name = op->getName().stripDialect();
  if (mlir::isa<hlfir::SumOp, hlfir::MaxvalOp, hlfir::MinvalOp>(op)) {
    // With a `dim`, the result is a scalar only if that makes no difference.
    const auto sizes = op->getAttrOfType<mlir::DenseI32ArrayAttr>("operandSegmentSizes");
    return Request{
        name, op->getOperand(0), {}, sizes[2] > 0 ? op->getOperands().back() : Value(), {}};
  }
  if (mlir::isa<hlfir::AnyOp, hlfir::AllOp, hlfir::CountOp>(op)) {
    return Request{name, op->getOperand(0), {}, {}, {}};
  }
  if (mlir::isa<hlfir::DotProductOp>(op) && op->getResult(0).getType().isIntOrFloat()) {
    return Request{"sum", op->getOperand(0), op->getOperand(1), {}, {}};
  }
  // The module cudafor declares these, for calls with `stream=`.
  auto call = mlir::dyn_cast<fir::CallOp>(op);
  StringRef callee = call ? callee_of(call) : "";
  if (callee.consume_front("skr_cuf_on_stream_")) {
    const Value array = without_conversions(call.getArgs().front());
    return Request{callee.split('_').first, array, {}, {}, call.getArgs().back()};
  }
  return std::nullopt;
}

Value element_of(Builder& builder, Value array, ValueRange indices) {
  return hlfir::loadElementAt(builder.place, builder, hlfir::Entity(array),
                              is_array(array) ? indices : ValueRange());
}

Value add(Builder& builder, Value a, Value b) {
  return fir::isa_complex(a.getType()) ? Value(builder.make<fir::AddcOp>(a, b))
         : fir::isa_real(a.getType())  ? Value(builder.make<arith::AddFOp>(a, b))
                                       : Value(builder.make<arith::AddIOp>(a, b));
}

class Lowering {
 public:
  Lowering(Operation* op, const Request& request)
      : op_(op), request_(request), builder_(op), type_(op->getResult(0).getType()) {}

  void run() {
    const StringRef name = request_.intrinsic;
    const auto [reduction, stated] =
        llvm::StringSwitch<std::pair<Reduction, fir::ReduceOperationEnum>>(name)
            .Case("maxval", {Reduction::Max, fir::ReduceOperationEnum::MAX})
            .Case("minval", {Reduction::Min, fir::ReduceOperationEnum::MIN})
            .Case("any", {Reduction::Or, fir::ReduceOperationEnum::OR})
            .Case("all", {Reduction::And, fir::ReduceOperationEnum::AND})
            .Default({Reduction::Add, fir::ReduceOperationEnum::Add});
    reduction_ = reduction;
    total_ = builder_.spill(identity_of(builder_, reduction, type_));
    SmallVector<Value> reduced{total_};
    SmallVector<mlir::Attribute> operators{fir::ReduceAttr::get(builder_.getContext(), stated)};
    if (name.ends_with("val") && fir::isa_real(type_)) {
      seen_ = reduced.emplace_back(builder_.spill(builder_.word(0)));
      operators.push_back(
          fir::ReduceAttr::get(builder_.getContext(), fir::ReduceOperationEnum::IOR));
    }

    const auto extents =
        hlfir::genExtentsVector(builder_.place, builder_, hlfir::Entity(request_.array));
    const SmallVector<Value> ones(extents.size(), builder_.index(1));
    auto loop = builder_.make<::cuf::KernelOp>(
        ValueRange{}, ValueRange{}, request_.stream ? builder_.spill(request_.stream) : Value(),
        ones, llvm::to_vector(llvm::reverse(extents)), ones, mlir::IntegerAttr{}, reduced,
        builder_.getArrayAttr(operators));
    mlir::Block& body = loop.getRegion().emplaceBlock();
    SmallVector<Value> indices(extents.size());
    for (Value& index : llvm::reverse(indices)) {
      index = body.addArgument(builder_.getIndexType(), builder_.place);
    }
    builder_.setInsertionPointToStart(&body);
    builder_.when(request_.mask ? builder_.cast(builder_.getI1Type(),
                                                element_of(builder_, request_.mask, indices))
                                : builder_.flag(true),
                  [&] { accumulate(indices); });
    builder_.make<fir::FirEndOp>();
    expand_expressions(loop);

    builder_.setInsertionPoint(op_);
    op_->getResult(0).replaceAllUsesWith(result());
    op_->erase();
  }

 private:
  enum Seen : uint8_t { Nothing, NotANumber, ANumber };

  void accumulate(ValueRange indices) {
    Builder& b = builder_;
    const bool is_real = fir::isa_real(type_);
    Value x = element_of(b, request_.array, indices);
    x = request_.intrinsic == "count" ? b.cast(type_, b.word(b.cast(b.getI1Type(), x)))
                                      : b.cast(type_, x);
    if (request_.other) {
      const Value y = b.cast(type_, element_of(b, request_.other, indices));
      x = is_real ? Value(b.make<arith::MulFOp>(x, y)) : Value(b.make<arith::MulIOp>(x, y));
    }
    const Value so_far = b.load(total_);
    if (reduction_ == Reduction::Add) {
      b.store(add(b, so_far, x), total_);
    } else if (reduction_ == Reduction::Or || reduction_ == Reduction::And) {
      const Value holds = b.cast(b.getI1Type(), x);
      b.store(reduction_ == Reduction::Or ? b.select(holds, x, so_far) : b.select(holds, so_far, x),
              total_);
    } else {
      const auto [low, high] =
          reduction_ == Reduction::Max ? std::pair(so_far, x) : std::pair(x, so_far);
      b.store(b.select(is_real ? b.make<arith::CmpFOp>(arith::CmpFPredicate::OLT, low, high)
                               : b.compare(arith::CmpIPredicate::slt, low, high),
                       x, so_far),
              total_);
    }
    if (seen_) {
      const Value kind = b.select(b.make<arith::CmpFOp>(arith::CmpFPredicate::ORD, x, x),
                                  b.word(ANumber), b.word(NotANumber));
      b.store(b.make<arith::OrIOp>(b.load(seen_), kind), seen_);
    }
  }

  /// As on the host, the extreme of no reals is huge, and NaNs count only if there is nothing else.
  Value result() {
    Builder& b = builder_;
    const Value total = b.load(total_);
    if (!seen_) {
      return total;
    }
    const llvm::fltSemantics& format = mlir::cast<mlir::FloatType>(type_).getFloatSemantics();
    const auto unless_only = [&](Seen kind, const llvm::APFloat& special, Value otherwise) {
      return b.select(b.compare(arith::CmpIPredicate::eq, b.load(seen_), b.word(kind)),
                      b.createRealConstant(b.place, type_, special), otherwise);
    };
    return unless_only(Nothing, llvm::APFloat::getLargest(format, reduction_ == Reduction::Max),
                       unless_only(NotANumber, llvm::APFloat::getNaN(format), total));
  }

  Operation* op_;
  Request request_;
  Builder builder_;
  Type type_;
  Reduction reduction_ = Reduction::Add;
  Value total_;
  Value seen_;
};

bool is_in_array_statement(Operation* op) {
  for (; op != nullptr; op = op->getParentOp()) {
    if (mlir::isa<hlfir::ElementalOp, hlfir::WhereOp, hlfir::ForallOp, hlfir::RegionAssignOp,
                  fir::DoConcurrentOp>(op)) {
      return true;
    }
  }
  return false;
}

}  // namespace

void offload_array_reductions(ModuleOp module, Unit& unit) {
  const auto candidates = llvm::filter_to_vector(all<Operation*>(module), [](Operation* op) {
    return request_of(op) && !is_device_code(op) && !is_in_array_statement(op);
  });
  for (Operation* op : candidates) {
    const std::optional<Request> request = request_of(op);
    Operands operands(unit);
    const bool may_be_absent =
        request && request->mask && hlfir::Entity(request->mask).mayBeOptional();
    if (!request || may_be_absent || hlfir::Entity(request->array).isAssumedRank() ||
        !llvm::all_of(std::array{request->array, request->other, request->mask},
                      [&](Value operand) { return !operand || operands.add(operand); }) ||
        !operands.has_device_data()) {
      continue;
    }
    Lowering(op, *request).run();
    for (hlfir::ElementalOp expression :
         llvm::SetVector<hlfir::ElementalOp>(llvm::from_range, operands.expressions)) {
      if (llvm::all_of(expression->getUsers(), llvm::IsaPred<hlfir::DestroyOp>)) {
        llvm::for_each(llvm::to_vector(expression->getUsers()),
                       [](Operation* user) { user->erase(); });
        expression.erase();
      }
    }
  }
}

}  // namespace skr::cuf
