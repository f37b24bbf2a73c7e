// How the iterations of a kernel loop share each variable, so that the result is the serial loop's.
#pragma once

#include "builder.hpp"
#include "kernel_abi.hpp"

namespace skr::cuf {

struct LoopVariable {
  enum Sharing : uint8_t {
    Reference,  ///< all threads use the variable itself
    Copy,       ///< each thread has a copy
    Private,    ///< each has one of its own, with no value at first
    Reduced     ///< each has one of its own, and these are combined into the variable
  };

  Value value;
  Sharing sharing = Reference;
  Reduction reduction = Reduction::Last;
  /// It is an error for an iteration to read it without having set it.
  bool must_be_set = false;
  /// A GPU needs a copy of its data, unless that turns out to be managed.
  bool may_be_on_host = false;
  bool may_change = false;
};

struct LoopSharing {
  SmallVector<LoopVariable> variables;
  bool uses_device_data = false;
  /// Why the iterations can't run at once, and what to write instead; empty if they can.
  std::string obstacle;
};

/// Leaves one value for each variable that the loop uses, and plain stores to its scalars.
void simplify_variables(::cuf::KernelOp loop, const Unit& unit);

LoopSharing decide_sharing(::cuf::KernelOp loop, const Unit& unit);

}  // namespace skr::cuf
