#pragma once

#include <memory>
#include <vector>

#include "device/stream.hpp"

namespace skr {

/// Another library, which wants its memory back when Skerry has finished with it. The call back may
/// take that library's locks or enter Skerry, so it is never made from a destructor.
struct Lender {
  void (*give_back)(void* context) = nullptr;
  void* context = nullptr;

  /// The work that must finish first.
  StreamUse writer;
  std::vector<StreamUse> readers;
  Lender* next = nullptr;
};

/// Queues a lender whose buffer has gone. Safe under any lock.
void owe(std::unique_ptr<Lender> lender) noexcept;

/// Calls back the queued lenders whose work has finished. It never waits, and no lock may be held.
void repay_lenders() noexcept;

}  // namespace skr
