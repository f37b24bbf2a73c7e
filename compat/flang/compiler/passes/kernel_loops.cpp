// A loop's body becomes a procedure, and an entry calls that for each of a thread's iterations.
// The device library says which those are: a GPU's threads take one each or stride over the grid,
// and a CPU's take a range each.
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/IR/Dominance.h>
#include <mlir/Transforms/RegionUtils.h>

#include "data_flow.hpp"
#include "invariants.hpp"
#include "kernel_entry.hpp"
#include "loop_results.hpp"
#include "passes.hpp"
#include "residence.hpp"

namespace skr::cuf {
namespace {

namespace arith = mlir::arith;

/// What is known when compiling, such as an array's bounds, is worked out again inside the body.
bool is_rebuilt_inside(Value value, const LoopSharing& sharing) {
  Operation* op = value.getDefiningOp();
  const bool is_reference = llvm::none_of(sharing.variables, [&](const LoopVariable& variable) {
    return variable.value == value && variable.sharing != LoopVariable::Reference;
  });
  return op != nullptr && is_reference &&
         (mlir::isa<arith::ConstantOp, fir::ShapeOp, fir::ShapeShiftOp, fir::ShiftOp, fir::SliceOp,
                    fir::UndefOp, fir::ZeroOp, fir::DummyScopeOp, fir::FieldIndexOp,
                    fir::AssumedSizeExtentOp, fir::EmboxOp>(op) ||
          is_constant(value) ||
          (mlir::isa<hlfir::DeclareOp>(op) && is_array(value) &&
           !mlir::cast<hlfir::DeclareOp>(op).getStorage() && !is_optional(value)) ||
          (mlir::isa<fir::ConvertOp>(op) && op->getOperand(0).getDefiningOp<arith::ConstantOp>()));
}

llvm::SetVector<Value> rebuild_inside(mlir::Region& region, const LoopSharing& sharing) {
  const mlir::DominanceInfo dominance;
  for (;;) {
    llvm::SetVector<Value> used;
    mlir::getUsedValuesDefinedAbove(region, used);
    // The latest goes first, so that an operand is copied once and comes before all its users.
    Operation* op = nullptr;
    for (const Value value : used) {
      if (is_rebuilt_inside(value, sharing) &&
          (op == nullptr || dominance.properlyDominates(op, value.getDefiningOp()))) {
        op = value.getDefiningOp();
      }
    }
    if (op == nullptr) {
      return used;
    }
    Operation* copy = mlir::OpBuilder::atBlockBegin(&region.front()).clone(*op);
    op->replaceUsesWithIf(copy->getResults(), [&](mlir::OpOperand& use) {
      return region.isAncestor(use.getOwner()->getParentRegion());
    });
  }
}

std::optional<int64_t> known_integer(Value value) {
  auto conversion = value.getDefiningOp<fir::ConvertOp>();
  return conversion && conversion.getType().isIndex() ? known_integer(conversion.getValue())
                                                      : fir::getIntIfConstant(value);
}

class Outliner {
 public:
  Outliner(::cuf::KernelOp loop, LoopSharing sharing, const std::string& symbol, const Unit& unit)
      : loop_(loop),
        unit_(unit),
        sharing_(std::move(sharing)),
        symbol_(symbol),
        host_(loop),
        entry_(symbol, source_name(loop->getParentOfType<FuncOp>().getName()) + "_" +
                           std::to_string(
                               loop.getLoc()->findInstanceOf<mlir::FileLineColLoc>().getLine())) {}

  void run() {
    const Value runs = count_trips();
    host_.when(runs, [&] {
      define_body();
      add_arguments();
      define_entry();
      launch();
    });
    loop_.erase();
  }

 private:
  struct Axis {
    Value first;
    Value step;
    Value trips;
    Type type;  ///< of the index variable
  };

  struct Capture {
    LoopVariable variable;
    std::string name;
    Value stamp;  ///< in the entry, the last iteration that set it
  };

  static bool is_stamped(const Capture& capture) {
    return capture.variable.sharing == LoopVariable::Reduced &&
           capture.variable.reduction == Reduction::Last;
  }

  /// Whether nothing limits the number of threads.
  bool is_flat() {
    return llvm::all_of(loop_.getGrid(),
                        [](Value extent) { return known_integer(extent) == -1; }) &&
           llvm::none_of(captures_, [](const Capture& capture) {
             return capture.variable.sharing == LoopVariable::Reduced;
           });
  }

  Value count_trips() {
    Value runs = host_.flag(true);
    for (size_t i = loop_.getStep().size(); i-- > 0;) {
      const Value first = loop_.getLowerbound()[i];
      const Value step = loop_.getStep()[i];
      const Value trips = host_.word(host_.genExtentFromTriplet(
          host_.place, first, loop_.getUpperbound()[i], step, host_.getIndexType()));
      const Value index = loop_.getRegion().getArgument(i);
      auto conversion =
          index.hasOneUse() ? mlir::dyn_cast<fir::ConvertOp>(*index.user_begin()) : nullptr;
      axes_.push_back({first, step, trips, conversion ? conversion.getType() : host_.getI64Type()});
      runs = host_.make<arith::AndIOp>(
          runs, host_.compare(arith::CmpIPredicate::sgt, trips, host_.word(0)));
    }
    return runs;
  }

  /// Its arguments are the indices, the iteration's number, and each capture with its stamp.
  void define_body() {
    for (const Value value : rebuild_inside(loop_.getRegion(), sharing_)) {
      const auto* decided =
          llvm::find_if(sharing_.variables, [&](auto& v) { return v.value == value; });
      captures_.push_back({decided != sharing_.variables.end() ? *decided : LoopVariable{value},
                           variable_name(value),
                           {}});
    }
    body_ = host_.createFunction(host_.place, (mark::body_prefix + symbol_).str(),
                                 host_.getFunctionType({}, {}));
    body_->setAttr(::cuf::getProcAttrName(),
                   ::cuf::ProcAttributeAttr::get(host_.getContext(), ::cuf::ProcAttribute::Device));
    body_.getBody().takeBody(loop_.getRegion());
    for (fir::FirEndOp end : llvm::to_vector(body_.getOps<fir::FirEndOp>())) {
      Builder(end).make<mlir::func::ReturnOp>();
      end.erase();
    }
    mlir::Block& top = body_.front();
    const Value iteration = top.addArgument(host_.getI64Type(), host_.place);
    SmallVector<unsigned> aliased;
    for (const Capture& capture : captures_) {
      const Value outer = capture.variable.value;
      const mlir::BlockArgument inner = top.addArgument(outer.getType(), host_.place);
      mlir::replaceAllUsesInRegionWith(outer, inner, body_.getBody());
      if (capture.variable.sharing == LoopVariable::Reference && !is_distinct(inner)) {
        aliased.push_back(inner.getArgNumber());
      }
      watch(capture, inner,
            is_stamped(capture) ? top.addArgument(reference_to(iteration.getType()), host_.place)
                                : Value(),
            iteration);
    }
    body_.setType(host_.getFunctionType(top.getArgumentTypes(), {}));
    for (const unsigned position : aliased) {
      body_.setArgAttr(position, fir::getTargetAttrName(), host_.getUnitAttr());
    }
  }

  static bool is_distinct(Value argument) {
    return llvm::all_of(argument.getUsers(), [](Operation* user) {
      auto declaration = mlir::dyn_cast<hlfir::DeclareOp>(user);
      return declaration && !has_flag(declaration, fir::FortranVariableFlagsEnum::target) &&
             declaration.getDummyScope();
    });
  }

  /// Notes when an iteration sets a scalar, and stops one that would use another's value.
  void watch(const Capture& capture, Value variable, Value stamp, Value iteration) {
    if (!stamp && !capture.variable.must_be_set) {
      return;
    }
    Builder top(&body_.front().front());
    const Value is_set = top.spill(top.flag(false));
    for (const Access& access : accesses_to(variable, body_, unit_)) {
      Builder before(access.op);
      if (capture.variable.must_be_set && access.reads && !access.is_call) {
        before.when(before.genNot(before.place, before.load(is_set)), [&] {
          before.call("skr_device_fail",
                      {before.text("an iteration of a kernel loop used " + capture.name +
                                   " without setting it, though other iterations may set it"),
                       before.file(), before.line()});
        });
      }
      if (!access.may_write) {
        continue;
      }
      Builder after = Builder::after(access.op);
      after.store(after.flag(true), is_set);
      if (stamp && access.writes) {
        after.store(iteration, stamp);
      } else if (stamp) {
        Value changed = after.flag(false);
        for (const auto [old, now] : llvm::zip_equal(parts_of(before, before.load(variable)),
                                                     parts_of(after, after.load(variable)))) {
          changed = after.make<arith::OrIOp>(
              changed, after.compare(arith::CmpIPredicate::ne, old.bits, now.bits));
        }
        after.store(after.select(changed, iteration, after.load(stamp)), stamp);
      }
    }
  }

  static bool is_passed(const LoopVariable& variable) {
    return variable.sharing == LoopVariable::Reference || variable.sharing == LoopVariable::Copy ||
           (variable.sharing == LoopVariable::Reduced && variable.reduction == Reduction::Last);
  }

  void add_arguments() {
    for (const Axis& axis : axes_) {
      for (const Value value : {axis.first, axis.step, axis.trips}) {
        entry_.add(value);
      }
    }
    for (const Capture& capture : captures_) {
      const LoopVariable& variable = capture.variable;
      if (is_passed(variable)) {
        entry_.add(variable.value, variable.sharing != LoopVariable::Reference,
                   is_optional(variable.value));
      }
    }
  }

  /// What the device sees of a bound, which is a constant there if it is one here.
  static Value bound(Builder& device, Value original, Value passed, Type type) {
    const auto known = known_integer(original);
    return known ? device.number(type, *known) : device.cast(type, passed);
  }

  /// Opens the loop of one of the grid's axes, and gives its counter. `index` gets the index.
  Value open_loop(Builder& device, size_t axis, ValueRange passed, Value trips, Value* index) {
    const Value which = device.number(device.getI32Type(), static_cast<int64_t>(axis));
    const Type word = device.getI64Type();
    const Value first = device.call("skr_device_loop_first", {which, device.flag(is_flat())}, word);
    const Value stride =
        device.call("skr_device_loop_stride", {which, device.flag(is_flat())}, word);
    const Value end = device.call("skr_device_loop_end", {which, trips}, word);
    Value running;
    Value increment;
    if (index != nullptr) {
      const Axis& own = axes_[axis];
      const Value step = bound(device, own.step, passed[1], own.type);
      running = device.spill(device.make<arith::AddIOp>(
          bound(device, own.first, passed[0], own.type),
          device.make<arith::MulIOp>(device.cast(own.type, first), step)));
      increment = device.make<arith::MulIOp>(device.cast(own.type, stride), step);
    }
    auto loop = device.make<mlir::scf::ForOp>(first, end, stride);
    device.setInsertionPointToStart(loop.getBody());
    if (index != nullptr) {
      *index = device.load(running);
      device.store(device.make<arith::AddIOp>(*index, increment, arith::IntegerOverflowFlags::nsw),
                   running);
    }
    return loop.getInductionVar();
  }

  /// Gives the indices from the outermost in, and then the iteration's number.
  SmallVector<Value> open_loops(Builder& device, llvm::ArrayRef<Value> bounds) {
    const size_t rank = axes_.size();
    SmallVector<Value> indices(rank);
    Value iteration = device.word(0);
    for (size_t axis = std::min<size_t>(rank, 3); axis-- > 0;) {
      // The grid's last axis takes all the loops that are left over.
      const size_t last = axis == 2 ? rank - 1 : axis;
      Value trips = device.word(1);
      for (size_t a = axis; a <= last; ++a) {
        trips = device.make<arith::MulIOp>(trips, bounds[3 * a + 2]);
      }
      Value counter = open_loop(device, axis, bounds.drop_front(3 * axis), trips,
                                last == axis ? &indices[axis] : nullptr);
      iteration = device.make<arith::AddIOp>(device.make<arith::MulIOp>(iteration, trips), counter);
      for (size_t a = axis; last != axis && a <= last; ++a) {
        const Value own = device.make<arith::RemUIOp>(counter, bounds[3 * a + 2]);
        indices[a] = device.make<arith::AddIOp>(
            device.word(bounds[3 * a]),
            device.make<arith::MulIOp>(own, device.word(bounds[3 * a + 1])));
        counter = device.make<arith::DivUIOp>(counter, bounds[3 * a + 2]);
      }
    }
    SmallVector<Value> arguments = llvm::map_to_vector(llvm::reverse(indices), [&](Value index) {
      return device.cast(device.getIndexType(), index);
    });
    arguments.push_back(device.make<arith::AddIOp>(iteration, device.word(1)));
    return arguments;
  }

  void define_entry() {
    Builder device =
        entry_.define(host_, loop_->hasAttr(concurrent_attribute) ? "concurrent" : "loop");
    const SmallVector<Value> passed = entry_.unpack(device);
    size_t next = 3 * axes_.size();
    SmallVector<Value> own;
    SmallVector<Value> for_body;
    for (Capture& capture : captures_) {
      const LoopVariable& variable = capture.variable;
      const Type type = fir::unwrapRefType(variable.value.getType());
      own.push_back(is_passed(variable) ? passed[next++]
                    : variable.sharing == LoopVariable::Private
                        ? device.slot(type)
                        : device.spill(identity_of(device, variable.reduction, type)));
      for_body.push_back(device.cast(variable.value.getType(), own.back()));
      if (is_stamped(capture)) {
        capture.stamp = for_body.emplace_back(device.spill(device.word(0)));
      }
    }
    {
      const Builder::InsertionGuard guard(device);
      SmallVector<Value> arguments = open_loops(device, passed);
      arguments.append(for_body);
      device.make<fir::CallOp>(body_, arguments);
    }
    int64_t position = 0;
    for (const auto [capture, value] : llvm::zip_equal(captures_, own)) {
      if (capture.variable.sharing != LoopVariable::Reduced) {
        continue;
      }
      for (const Part& part : parts_of(device, device.load(value))) {
        device.call(
            "skr_device_reduce",
            {device.word(position++), device.word(static_cast<int64_t>(capture.variable.reduction)),
             device.word(static_cast<int64_t>(part.number)), part.bits,
             capture.stamp ? device.load(capture.stamp) : device.word(0)});
      }
    }
  }

  /// Null if the variable is absent.
  Value descriptor_address(Value variable) {
    const Value address = host_.spill(host_.word(0));
    host_.when(is_optional(variable) ? host_.make<fir::IsPresentOp>(host_.getI1Type(), variable)
                                     : host_.flag(true),
               [&] {
                 host_.store(is_descriptor_address(variable)
                                 ? variable
                                 : host_.spill(descriptor_of(host_, variable)),
                             address);
               });
    return host_.load(address);
  }

  void launch() {
    SmallVector<Value> arrays;
    for (const LoopVariable& variable : sharing_.variables) {
      if (variable.may_be_on_host) {
        arrays.append({descriptor_address(variable.value), host_.word(variable.may_change)});
      }
    }
    const Value arguments = entry_.pack(host_);
    const SmallVector<Value> addresses =
        arrays.empty() ? SmallVector<Value>() : entry_.addresses_in(host_, arguments);
    constexpr size_t result_words = sizeof(LoopResult) / sizeof(Word);
    SmallVector<Value> results;
    for (const Capture& capture : captures_) {
      if (capture.variable.sharing == LoopVariable::Reduced) {
        const Value start = is_stamped(capture)
                                ? identity_of(host_, Reduction::Add,
                                              fir::unwrapRefType(capture.variable.value.getType()))
                                : host_.load(capture.variable.value);
        for (const Part& part : parts_of(host_, start)) {
          results.append({host_.word(static_cast<int64_t>(capture.variable.reduction)),
                          host_.word(static_cast<int64_t>(part.number)), part.bits, host_.word(0)});
        }
      }
    }
    const Value result_table = host_.words(results);
    SmallVector<Value> words =
        launch_words(host_, llvm::to_vector_of<Value>(loop_.getGrid()),
                     llvm::to_vector_of<Value>(loop_.getBlock()), {}, loop_.getStream());
    Value outer_trips = host_.word(1);
    for (const Axis& axis : llvm::drop_begin(axes_, std::min<size_t>(axes_.size(), 2))) {
      outer_trips = host_.make<arith::MulIOp>(outer_trips, axis.trips);
    }
    words.append({axes_[0].trips, axes_.size() > 1 ? axes_[1].trips : host_.word(1), outer_trips,
                  host_.word(is_flat()), host_.word(loop_->hasAttr(concurrent_attribute)),
                  host_.word(sharing_.uses_device_data), host_.word(std::ssize(arrays) / 2),
                  host_.words(arrays), host_.word(std::ssize(addresses)), host_.words(addresses),
                  host_.word(std::ssize(results) / int64_t{result_words}), result_table});
    host_.call("skr_cuf_run_loop", {entry_.code(host_), host_.words(words), arguments});

    unsigned next = 0;
    for (const Capture& capture : captures_) {
      if (capture.variable.sharing != LoopVariable::Reduced) {
        continue;
      }
      const Type type = fir::unwrapRefType(capture.variable.value.getType());
      SmallVector<Value> bits;
      for (int part = fir::isa_complex(type) ? 2 : 1; part > 0; --part, next += result_words) {
        bits.push_back(host_.load(host_.member(result_table, next + 2)));
      }
      const Value was_set = is_stamped(capture)
                                ? host_.genIsNotNullAddr(
                                      host_.place, host_.load(host_.member(result_table, next - 1)))
                                : host_.flag(true);
      host_.when(was_set,
                 [&] { host_.store(from_parts(host_, type, bits), capture.variable.value); });
    }
  }

  ::cuf::KernelOp loop_;
  const Unit& unit_;
  LoopSharing sharing_;
  std::string symbol_;
  Builder host_;
  KernelEntry entry_;
  SmallVector<Axis> axes_;  // from the innermost out
  SmallVector<Capture> captures_;
  FuncOp body_;
};

/// Of a `do concurrent`'s two forms, keeps what can run.
void choose_form(::cuf::KernelOp loop, bool is_parallel) {
  auto choice = mlir::cast<fir::IfOp>(loop->getParentOp());
  Builder builder(choice);
  if (is_parallel && is_pure(loop->getParentOfType<FuncOp>())) {
    choice.getConditionMutable().assign(
        builder.call("skr_device_is_present", {}, builder.getI1Type()));
    return;
  }
  choice.getConditionMutable().assign(builder.flag(!is_parallel));
  mlir::Block& unused = (is_parallel ? choice.getThenRegion() : choice.getElseRegion()).front();
  while (Operation* op = unused.getTerminator()->getPrevNode()) {
    op->erase();
  }
}

}  // namespace

void outline_kernel_loops(ModuleOp module, Unit& unit) {
  const SmallVector<::cuf::KernelOp> loops = all<::cuf::KernelOp>(module);
  for (::cuf::KernelOp loop : loops) {
    if (is_device_code(loop)) {
      loop.emitError("a kernel loop can't be in device code: remove the directive");
      return;
    }
    simplify_variables(loop, unit);
  }
  // Outlining one loop would hide from the next what it does with a variable.
  auto decisions =
      llvm::map_to_vector(loops, [&](auto loop) { return decide_sharing(loop, unit); });
  llvm::StringMap<int> counts;
  for (auto [loop, sharing] : llvm::zip_equal(loops, decisions)) {
    const bool is_concurrent = loop->hasAttr(concurrent_attribute);
    if (!sharing.obstacle.empty() && (!is_concurrent || sharing.uses_device_data)) {
      mlir::emitError(loop->getLoc(), "this loop can't be a kernel: ") << sharing.obstacle;
    } else if (!sharing.obstacle.empty()) {
      mlir::emitWarning(loop->getLoc(), "this loop stays serial: ") << sharing.obstacle;
      choose_form(loop, false);
    } else {
      if (unit.explains) {
        mlir::emitRemark(loop->getLoc(), "this loop is a kernel");
      }
      if (is_concurrent) {
        choose_form(loop, true);
      }
      const StringRef procedure = loop->getParentOfType<FuncOp>().getName();
      Outliner(loop, std::move(sharing), (procedure + "." + llvm::Twine(++counts[procedure])).str(),
               unit)
          .run();
    }
  }
}

}  // namespace skr::cuf
