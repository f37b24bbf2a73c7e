#include "memory/lender.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/small_vector.hpp"
#include "device/device.hpp"

namespace skr {
namespace {

/// Newest first. It has no lock, which a fork could leave held.
std::atomic<Lender*> owed = nullptr;

/// Asks the driver about a busy stream only once. Put the oldest work first: a question about newer
/// work moves the stream's event later, and a stream that is never idle would then never answer.
class Poll {
 public:
  bool finished(const Lender& lender) noexcept {
    return finished(lender.writer) &&
           std::ranges::all_of(lender.readers, [&](const StreamUse& use) { return finished(use); });
  }

 private:
  bool finished(const StreamUse& use) noexcept {
    if (!use.stream || use.stream->known_finished(use.mark)) {
      return true;
    }
    try {
      if (std::ranges::count(busy_, use.stream.get()) == 0) {
        if (use.stream->finished(use.mark)) {
          return true;
        }
        busy_.push_back(use.stream.get());
      }
      return false;
    } catch (const std::exception&) {
      return use.stream->device().lost();  // which ended its work
    }
  }

  SmallVector<const Stream*, 8> busy_;
};

Lender* reversed(Lender* list) {
  Lender* result = nullptr;
  while (list != nullptr) {
    result = std::exchange(list, std::exchange(list->next, result));
  }
  return result;
}

void push(Lender* lender) {
  lender->next = owed.load();
  while (!owed.compare_exchange_weak(lender->next, lender)) {
  }
}

/// Returns whether any lender was called.
bool sweep() {
  Poll poll;
  Lender* ready = nullptr;
  for (Lender* rest = reversed(owed.exchange(nullptr)); rest != nullptr;) {
    Lender* lender = std::exchange(rest, rest->next);
    if (poll.finished(*lender)) {
      lender->next = std::exchange(ready, lender);
    } else {
      push(lender);
    }
  }
  const bool any = ready != nullptr;
  while (ready != nullptr) {
    const std::unique_ptr<Lender> lender(std::exchange(ready, ready->next));
    lender->give_back(lender->context);
  }
  return any;
}

}  // namespace

void owe(std::unique_ptr<Lender> lender) noexcept { push(lender.release()); }

void repay_lenders() noexcept {
  if (owed.load(std::memory_order_relaxed) == nullptr) [[likely]] {
    return;
  }
  // A call back can end another loan, and a long chain of them mustn't become a deep recursion.
  thread_local bool running = false;
  if (!std::exchange(running, true)) {
    while (sweep()) {
    }
    running = false;
  }
}

}  // namespace skr
