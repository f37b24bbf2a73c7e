// The serial loop stays beside the kernel loop, for kernel_loops.cpp to choose between.
#include <flang/Optimizer/Builder/HLFIRTools.h>
#include <mlir/IR/IRMapping.h>

#include "data_flow.hpp"
#include "invariants.hpp"
#include "passes.hpp"
#include "residence.hpp"

namespace skr::cuf {
namespace {

fir::DoConcurrentLoopOp loop_of(fir::DoConcurrentOp construct) {
  return mlir::cast<fir::DoConcurrentLoopOp>(construct.getBody()->back());
}

bool should_offload(fir::DoConcurrentOp construct, const Unit& unit) {
  bool seen[4] = {};
  construct.walk([&](Operation* op) {
    for (const Value operand : op->getOperands()) {
      if (designates(operand) && is_array(operand) && !is_inside(operand, construct)) {
        seen[static_cast<int>(memory_of(operand, unit))] = true;
      } else if (designates(operand) && memory_of(operand, unit) >= Memory::Device) {
        seen[static_cast<int>(memory_of(operand, unit))] |= is_array(operand);
      }
    }
  });
  return unit.offloads_concurrent_loops || seen[static_cast<int>(Memory::Device)] ||
         (seen[static_cast<int>(Memory::Managed)] && !seen[static_cast<int>(Memory::Host)]);
}

/// The `do concurrent` that is all of the body, if there is one.
fir::DoConcurrentOp only_inner(fir::DoConcurrentLoopOp loop) {
  fir::DoConcurrentOp inner;
  for (Operation& op : loop.getRegion().front()) {
    auto store = mlir::dyn_cast<fir::StoreOp>(op);
    const bool sets_index =
        store && store.getValue().getDefiningOp<fir::ConvertOp>() &&
        mlir::isa<mlir::BlockArgument>(store.getValue().getDefiningOp()->getOperand(0));
    if (!inner && mlir::isa<fir::DoConcurrentOp>(op)) {
      inner = mlir::cast<fir::DoConcurrentOp>(op);
    } else if (!sets_index && !mlir::isa<fir::LoadOp, hlfir::DeclareOp>(op) && !mlir::isPure(&op)) {
      return {};
    }
  }
  return loop.getLocalVars().empty() ? inner : nullptr;
}

/// flang passes a local array's original through a descriptor that it has just stored, which would
/// hide what is done with the array. This is the descriptor, or null for a scalar.
Operation* descriptor_in(Value original) {
  for (Operation* user : original.getUsers()) {
    if (mlir::isa<fir::StoreOp>(user) && original.getDefiningOp<fir::AllocaOp>()) {
      return user->getOperand(0).getDefiningOp<fir::EmboxOp>();
    }
  }
  return nullptr;
}

void inline_region(Builder& builder, mlir::Region& region, ValueRange arguments) {
  if (region.empty()) {
    return;
  }
  mlir::IRMapping mapping;
  mapping.map(region.getArguments(), arguments);
  Operation* descriptor = arguments.size() > 1 ? descriptor_in(arguments.front()) : nullptr;
  for (Operation& op : region.front().without_terminator()) {
    if (descriptor != nullptr && mlir::isa<fir::LoadOp>(op) &&
        op.getOperand(0) == region.getArgument(0)) {
      mapping.map(op.getResult(0), builder.clone(*descriptor)->getResult(0));
    } else {
      builder.clone(op, mapping);
    }
  }
}

/// Replaces the construct with its body, for one value of each index.
void flatten(fir::DoConcurrentOp construct, ValueRange indices) {
  fir::DoConcurrentLoopOp loop = loop_of(construct);
  mlir::Block& body = loop.getRegion().front();
  Builder start(loop);
  Builder end = Builder::after(construct);
  SmallVector<Value> arguments(indices);
  for (const auto [position, original] : llvm::enumerate(loop.getLocalVars())) {
    auto local = mlir::SymbolTable::lookupNearestSymbolFrom<fir::LocalitySpecifierOp>(
        construct, mlir::cast<mlir::SymbolRefAttr>(loop.getLocalSymsAttr()[position]));
    const Value own = start.make<fir::AllocaOp>(local.getType());
    inline_region(start, local.getInitRegion(), {original, own});
    inline_region(start, local.getCopyRegion(), {original, own});
    inline_region(end, local.getDeallocRegion(), own);
    arguments.push_back(own);
  }
  llvm::append_range(arguments, loop.getReduceVars());
  for (const auto [argument, value] : llvm::zip_equal(body.getArguments(), arguments)) {
    Value(argument).replaceAllUsesWith(value);
  }
  auto& outside = construct->getBlock()->getOperations();
  outside.splice(construct->getIterator(), construct.getBody()->getOperations(),
                 construct.getBody()->begin(), loop->getIterator());
  outside.splice(construct->getIterator(), body.getOperations());
  construct.erase();
}

struct Axis {
  Value bounds[3];  ///< first, last and step
  Value index;
  int64_t weight = 0;
};

/// Puts last the index that is most often a first subscript, and so on.
void order_by_subscripts(llvm::MutableArrayRef<Axis> axes, Operation* construct) {
  construct->walk([&](hlfir::DesignateOp element) {
    for (const auto [position, subscript] : llvm::enumerate(element.getIndices())) {
      for (Axis& axis : axes) {
        if (depends_on(subscript, axis.index, construct)) {
          axis.weight += int64_t{1} << (4 * (8 - std::min<size_t>(position, 8)));
        }
      }
    }
  });
  // Ties keep their order.
  for (int64_t position = 0; Axis& axis : axes) {
    axis.weight = axis.weight * std::ssize(axes) + position++;
  }
  llvm::sort(axes, [](const Axis& a, const Axis& b) { return a.weight < b.weight; });
}

void offload(fir::DoConcurrentOp serial, const Unit& unit) {
  Builder builder(serial);
  auto choice = builder.make<fir::IfOp>(builder.flag(false), true);
  builder.setInsertionPointToStart(&choice.getElseRegion().front());
  auto outer = mlir::cast<fir::DoConcurrentOp>(builder.clone(*serial));
  serial->moveBefore(choice.getThenRegion().front().getTerminator());

  SmallVector<fir::DoConcurrentOp> nest;
  SmallVector<Axis> axes;
  for (fir::DoConcurrentOp next = outer; next; next = only_inner(loop_of(next))) {
    fir::DoConcurrentLoopOp loop = loop_of(next);
    SmallVector<Value> bounds;
    for (size_t i = 0; i < loop.getStep().size(); ++i) {
      bounds.append({loop.getLowerBound()[i], loop.getUpperBound()[i], loop.getStep()[i]});
    }
    if (!hoist_values(outer, bounds, unit) || (next != outer && !loop.getReduceVars().empty() &&
                                               loop_of(outer).getReduceVars().empty())) {
      break;
    }
    nest.push_back(next);
    for (size_t i = 0; i < loop.getStep().size(); ++i) {
      axes.push_back(
          {{bounds[3 * i], bounds[3 * i + 1], bounds[3 * i + 2]}, loop.getRegion().getArgument(i)});
    }
  }
  order_by_subscripts(axes, outer);

  const auto bound = [&](int which) {
    return llvm::map_to_vector(axes, [&](const Axis& axis) { return axis.bounds[which]; });
  };
  builder.setInsertionPoint(outer);
  auto kernel = builder.make<::cuf::KernelOp>(
      ValueRange{}, ValueRange{}, Value{}, bound(0), bound(1), bound(2), mlir::IntegerAttr{},
      loop_of(outer).getReduceVars(), loop_of(outer).getReduceAttrsAttr());
  kernel->setAttr(concurrent_attribute, builder.getUnitAttr());
  mlir::Block& body = kernel.getRegion().emplaceBlock();
  llvm::DenseMap<Value, Value> indices;
  for (const Axis& axis : axes) {
    indices[axis.index] = body.addArgument(builder.getIndexType(), builder.place);
  }
  builder.setInsertionPointToStart(&body);
  outer->moveBefore(builder.make<fir::FirEndOp>());
  for (const fir::DoConcurrentOp construct : nest) {
    fir::DoConcurrentLoopOp loop = loop_of(construct);
    flatten(construct,
            llvm::map_to_vector(loop.getRegion().getArguments().take_front(loop.getStep().size()),
                                [&](Value index) { return indices[index]; }));
  }
}

}  // namespace

void offload_concurrent_loops(ModuleOp module, Unit& unit) {
  const auto chosen = llvm::filter_to_vector(all<fir::DoConcurrentOp>(module), [&](auto construct) {
    return !is_device_code(construct) &&
           !construct->template getParentOfType<fir::DoConcurrentOp>() &&
           should_offload(construct, unit);
  });
  for (const fir::DoConcurrentOp construct : chosen) {
    offload(construct, unit);
  }
}

}  // namespace skr::cuf
