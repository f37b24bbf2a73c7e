// branching_loops.cpp has flang lower a `do concurrent`'s branches inside a kernel loop of no
// indices, since the loop's own body can only be one block.
#include <mlir/Dialect/SCF/IR/SCF.h>

#include "builder.hpp"
#include "passes.hpp"

namespace skr::cuf {

void enclose_branching_bodies(ModuleOp module, Unit& /*unit*/) {
  for (::cuf::KernelOp stand_in : all<::cuf::KernelOp>(module)) {
    if (!stand_in.getStep().empty()) {
      continue;
    }
    auto body = Builder(stand_in).make<mlir::scf::ExecuteRegionOp>(mlir::TypeRange{});
    mlir::Region& blocks = body.getRegion();
    blocks.takeBody(stand_in.getRegion());
    stand_in.erase();
    for (fir::FirEndOp end : llvm::to_vector(blocks.getOps<fir::FirEndOp>())) {
      Builder(end).make<mlir::scf::YieldOp>();
      end.erase();
    }
    // Where they are, each iteration of a serial loop would take more of the stack.
    mlir::Block* frame = body->getParentOfType<fir::DoConcurrentOp>().getBody();
    for (fir::AllocaOp room : llvm::to_vector(blocks.getOps<fir::AllocaOp>())) {
      if (room->getNumOperands() == 0) {
        room->moveBefore(&frame->front());
      }
    }
  }
}

}  // namespace skr::cuf
