#pragma once

#include "data_flow.hpp"
#include "kernel_abi.hpp"

namespace skr::cuf {

/// The reduction that a scalar's accesses add up to, such as `s = s + x` or `if (x > m) m = x`.
std::optional<Reduction> implied_reduction(llvm::ArrayRef<Access> accesses);

}  // namespace skr::cuf
