#pragma once

#include "modules/module.hpp"

namespace skr {

/// An array behind a symbol of a program whose launches Skerry doesn't see, as skr_binding_set.
class ForeignBinding {
 public:
  /// The array must be on a GPU. `replaced`, which may be null, is to be dropped next.
  ForeignBinding(Variable symbol, const KernelArray& array, ForeignBinding* replaced);
  ForeignBinding(const ForeignBinding&) = delete;
  ForeignBinding& operator=(const ForeignBinding&) = delete;
  /// Nulls the symbol on the current stream, before the loan ends.
  ~ForeignBinding();

 private:
  void point(SpanWords span);

  GpuBackend& gpu_;
  const Variable symbol_;
  const Borrow borrow_;
  std::atomic<bool> owns_symbol_ = true;
};

}  // namespace skr
