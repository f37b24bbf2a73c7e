// A thread runs until it has to wait. A warp goes as far as it can before the next one starts, and
// when all have stopped at a barrier they go on together. A thread that has ended counts as having
// arrived everywhere.
#include "kernels/fibers.hpp"

#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <new>
#include <span>
#include <utility>

#include "entry_points.hpp"
#include "kernels/kernel.hpp"

namespace skr::cuf {
namespace {

/// For the C library and the kernel's own spills, beyond its variables.
constexpr size_t spare_stack_bytes = 128 << 10;

using Point = std::array<void*, 5>;

// These two save and restore far less than swapcontext, which also makes a system call.
[[gnu::noinline, noreturn]] void jump_to(Point& point) { __builtin_longjmp(point.data(), 1); }

[[gnu::noinline]] void switch_to(Point& point, Point& saved) {
  if (__builtin_setjmp(saved.data()) == 0) {
    jump_to(point);
  }
}

struct Fiber {
  enum State : uint8_t { Ready, AtWarp, AtBlock, AtGrid, Ended };

  Point point;
  State state = Ended;
  unsigned lanes = 0;           ///< those it waits for, and then those that came
  Word value = 0;               ///< for its warp
  const void* place = nullptr;  ///< in the kernel
};

class Scheduler {
 public:
  Scheduler() = default;
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler() { unmap(); }

  bool run(const KernelCode& code, const void* parameters, const Block& block);

  void wait(Fiber::State state) {
    current->state = state;
    switch_to(home_, current->point);
  }

  Fiber* current = nullptr;
  int votes = 0;
  int votes_of_last_barrier = 0;
  std::array<Word, warp_size> published{};  ///< the values of the warp that is running

 private:
  static void serve();
  bool prepare(size_t threads, size_t stack_bytes);
  void unmap();
  bool advance(std::span<Fiber> warp);
  bool release(std::span<Fiber> warp, bool must);

  const KernelCode* code_ = nullptr;
  const void* parameters_ = nullptr;
  const Block* block_ = nullptr;
  Point home_{};
  std::array<Fiber, most_threads> fibers_;
  size_t made_ = 0;
  char* stacks_ = nullptr;
  size_t stack_bytes_ = 0;
};

thread_local Scheduler* running [[gnu::tls_model("initial-exec")]] = nullptr;

void Scheduler::serve() {
  Scheduler& self = *running;
  const auto thread = static_cast<int>(self.current - self.fibers_.data());
  for (;;) {
    self.wait(Fiber::Ended);
    self.code_->run_on_cpu(self.parameters_, self.block_, thread);
  }
}

void Scheduler::unmap() {
  if (stacks_ != nullptr) {
    munmap(stacks_, stack_bytes_ * most_threads);
  }
}

bool Scheduler::prepare(size_t threads, size_t stack_bytes) {
  if (stack_bytes > stack_bytes_) {
    // An odd number of cache lines apart, or all their tops would compete for one set.
    stack_bytes = (stack_bytes + 4095) / 4096 * 4096 + 320;
    void* stacks = mmap(nullptr, stack_bytes * most_threads, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stacks == MAP_FAILED) {
      return false;
    }
    unmap();
    stacks_ = static_cast<char*>(stacks);
    stack_bytes_ = stack_bytes;
    made_ = 0;
  }
  for (; made_ < threads; ++made_) {
    ucontext_t start;
    getcontext(&start);
    start.uc_stack = {stacks_ + made_ * stack_bytes_, 0, stack_bytes_};
    makecontext(&start, serve, 0);
    current = &fibers_[made_];
    if (__builtin_setjmp(home_.data()) == 0) {
      setcontext(&start);
    }
  }
  return true;
}

/// Lets go the lanes whose partners have all arrived. If there are none and it `must`, the others
/// are on another branch, so those at one place go on alone.
bool Scheduler::release(std::span<Fiber> warp, bool must) {
  unsigned waiting = 0;
  unsigned living = 0;
  for (size_t lane = 0; lane < warp.size(); ++lane) {
    waiting |= static_cast<unsigned>(warp[lane].state == Fiber::AtWarp) << lane;
    living |= static_cast<unsigned>(warp[lane].state != Fiber::Ended) << lane;
  }
  const auto lanes_like = [&](const Fiber& first, bool at_same_place) {
    unsigned group = 0;
    for (size_t lane = 0; lane < warp.size(); ++lane) {
      const bool is_alike =
          warp[lane].lanes == first.lanes && (!at_same_place || warp[lane].place == first.place);
      group |= static_cast<unsigned>(is_alike) << lane;
    }
    return group & waiting;
  };
  unsigned group = 0;
  for (unsigned rest = waiting; rest != 0 && group == 0;) {
    const Fiber& first = warp[std::countr_zero(rest)];
    const unsigned alike = lanes_like(first, false);
    group = first.lanes != 0 && (first.lanes & living & ~alike) == 0 ? alike : 0;
    rest &= ~alike;
  }
  if (group == 0 && must && waiting != 0) {
    group = lanes_like(warp[std::countr_zero(waiting)], true);
  }
  for (unsigned rest = group; rest != 0; rest &= rest - 1) {
    Fiber& fiber = warp[std::countr_zero(rest)];
    published[std::countr_zero(rest)] = fiber.value;
    fiber.lanes = fiber.lanes != 0 ? fiber.lanes & group : group;
    fiber.state = Fiber::Ready;
  }
  return group != 0;
}

/// Gives whether a lane has only let the others have a turn.
bool Scheduler::advance(std::span<Fiber> warp) {
  for (;;) {
    bool is_taking_turns = false;
    bool is_waiting = false;
    for (Fiber& fiber : warp) {
      if (fiber.state == Fiber::Ready) {
        current = &fiber;
        switch_to(fiber.point, home_);
      }
      is_taking_turns |= fiber.state == Fiber::Ready;
      is_waiting |= fiber.state == Fiber::AtWarp;
    }
    if (!is_waiting || !release(warp, !is_taking_turns)) {
      return is_taking_turns;
    }
  }
}

bool Scheduler::run(const KernelCode& code, const void* parameters, const Block& block) {
  const auto threads = static_cast<size_t>(block.threads[0] * block.threads[1] * block.threads[2]);
  if (!prepare(threads, static_cast<size_t>(code.stack_bytes) + spare_stack_bytes)) {
    return false;
  }
  code_ = &code;
  parameters_ = parameters;
  block_ = &block;
  const std::span all(fibers_.data(), threads);
  for (Fiber& fiber : all) {
    fiber.state = Fiber::Ready;
  }
  for (bool is_alive = true; is_alive;) {
    bool is_taking_turns = false;
    for (size_t first = 0; first < threads; first += warp_size) {
      is_taking_turns |= advance(all.subspan(first, std::min<size_t>(warp_size, threads - first)));
    }
    if (is_taking_turns) {
      continue;
    }
    votes_of_last_barrier = std::exchange(votes, 0);
    is_alive = false;
    bool waits_for_grid = false;
    for (Fiber& fiber : all) {
      waits_for_grid |= fiber.state == Fiber::AtGrid;
      is_alive |= fiber.state != Fiber::Ended;
      fiber.state = fiber.state != Fiber::Ended ? Fiber::Ready : Fiber::Ended;
    }
    if (waits_for_grid) {
      wait_for_other_blocks();
    }
  }
  return true;
}

}  // namespace

bool run_on_fibers(const KernelCode& code, const void* parameters, const Block& block) noexcept {
  thread_local const std::unique_ptr<Scheduler> scheduler(new (std::nothrow) Scheduler);
  running = scheduler.get();
  return running != nullptr && running->run(code, parameters, block);
}

}  // namespace skr::cuf

using namespace skr::cuf;

int skr_cuf_wait_for_block(int holds) {
  running->votes += holds != 0 ? 1 : 0;
  running->wait(Fiber::AtBlock);
  return running->votes_of_last_barrier;
}

void skr_cuf_wait_for_grid() { running->wait(Fiber::AtGrid); }
void skr_cuf_take_turns() { running->wait(Fiber::Ready); }

unsigned skr_cuf_wait_for_warp(unsigned lanes, Word value, const Word** values) {
  Fiber& fiber = *running->current;
  fiber.lanes = lanes;
  fiber.value = value;
  fiber.place = __builtin_return_address(0);
  running->wait(Fiber::AtWarp);
  *values = running->published.data();
  return fiber.lanes;
}
