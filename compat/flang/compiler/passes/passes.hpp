// The passes that turn CUDA Fortran's operations into plain FIR. One that can't do its work emits
// an error at the statement.
#pragma once

#include <mlir/IR/BuiltinOps.h>

#include "unit.hpp"

namespace skr::cuf {

using Pass = void(mlir::ModuleOp module, Unit& unit);

/// Gives a `do concurrent` that has branches a body of plain FIR.
Pass enclose_branching_bodies;
/// Turns `sum`, `maxval` and the like of device data into kernel loops.
Pass offload_array_reductions;
/// Turns `do concurrent` into a kernel loop, where its data or -stdpar call for that.
Pass offload_concurrent_loops;
/// Turns each kernel loop into a kernel and a call that runs it.
Pass outline_kernel_loops;
/// Lays out shared memory, and marks what a device may run.
Pass prepare_device_procedures;
/// Makes transfers wherever host code would touch device memory.
Pass transfer_host_accesses;
/// Gives each kernel a procedure that launches it, and turns `<<< >>>` into calls of those.
Pass lower_launches;
/// Takes memory for CUDA variables from the runtime.
Pass lower_allocations;

// These two run on FIR, after the others.
/// Marks each procedure with a copy that is more than bytes.
Pass mark_deep_copies;
/// Makes plain allocatables managed, if the unit asks for that.
Pass manage_allocatables;

constexpr Pass* passes_on_hlfir[] = {enclose_branching_bodies,  offload_array_reductions,
                                     offload_concurrent_loops,  outline_kernel_loops,
                                     transfer_host_accesses,    lower_launches,
                                     prepare_device_procedures, lower_allocations};

}  // namespace skr::cuf
