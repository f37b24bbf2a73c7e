#include "kernels/cpu_grid.hpp"

#include <barrier>
#include <chrono>
#include <exception>
#include <thread>
#include <utility>

#include "entry_points.hpp"
#include "failure.hpp"
#include "kernels/fibers.hpp"
#include "kernels/messages.hpp"

namespace skr::cuf {
namespace {

/// Less work than this is done before other threads could have joined in.
constexpr float shortest_shared_seconds = 20e-6F;

/// Where a kernel's `stop` leaves to.
thread_local void** way_out = nullptr;
thread_local std::barrier<>* grid_barrier = nullptr;

class Run {
 public:
  Run(Kernel& kernel, const Geometry& geometry, const Extents& trips, const Parameters& parameters)
      : kernel_(kernel), geometry_(geometry), trips_(trips), parameters_(parameters) {
    if (kernel.code().prints != 0) {
      expect_messages();
    }
  }

  void on_all_cores(Word units) {
    const Word blocks = volume_of(geometry_.grid);
    if (kernel_.seconds_each.load(std::memory_order_relaxed) * static_cast<float>(units) <
        shortest_shared_seconds) {
      run_blocks(0, blocks);
    } else {
      check(skr_parallel_for(
          blocks,
          [](int64_t begin, int64_t end, void* run) {
            static_cast<Run*>(run)->run_blocks(begin, end);
          },
          this));
    }
    kernel_.seconds_each.store(static_cast<float>(nanoseconds_) * 1e-9F / static_cast<float>(units),
                               std::memory_order_relaxed);
    finish();
  }

  void all_at_once() {
    const Word blocks = volume_of(geometry_.grid);
    std::barrier<> barrier(blocks);
    {
      std::vector<std::jthread> threads;
      for (Word block = 0; block < blocks; ++block) {
        try {
          threads.emplace_back([&, block] {
            grid_barrier = &barrier;
            run_blocks(block, block + 1);
            barrier.arrive_and_drop();
          });
        } catch (const std::exception&) {
          is_short_of_memory_ = true;
          barrier.arrive_and_drop();
        }
      }
    }
    finish();
  }

 private:
  void finish() const {
    if (!is_in_kernel()) {
      deliver_messages();
    } else if (is_halted_) {
      skr_cuf_halt();
    }
    if (is_short_of_memory_) {
      throw std::bad_alloc();
    }
  }

  void run_blocks(Word begin, Word end) noexcept {
    const auto start = std::chrono::steady_clock::now();
    void* own_way_out[5];
    void** const outer = std::exchange(way_out, own_way_out);
    if (__builtin_setjmp(own_way_out) == 0) {
      run_until_halted(begin, end);
    } else {
      is_halted_ = true;
    }
    way_out = outer;
    nanoseconds_ += std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
  }

  /// A `stop` leaves this with a jump, so nothing in it has a destructor.
  [[gnu::noinline]] void run_until_halted(Word begin, Word end) noexcept {
    const KernelCode& code = kernel_.code();
    const auto& [grid, threads, dynamic_bytes] = geometry_;
    char* shared = code.procedure != nullptr ? shared_memory() : nullptr;
    Block block{{begin % grid[0], begin / grid[0] % grid[1], begin / grid[0] / grid[1]},
                {threads[0], threads[1], threads[2]},
                {grid[0], grid[1], grid[2]},
                {},
                {},
                shared,
                shared != nullptr ? shared + code.shared_bytes : nullptr,
                dynamic_bytes};
    for (Word rank = begin; rank < end && !is_halted_.load(std::memory_order_relaxed); ++rank) {
      for (size_t axis = 0; code.procedure == nullptr && axis < 3; ++axis) {
        block.first[axis] = trips_[axis] * block.index[axis] / grid[axis];
        block.end[axis] = trips_[axis] * (block.index[axis] + 1) / grid[axis];
      }
      if (code.waits == 0) {
        code.run_on_cpu(parameters_.data(), &block, 0);
      } else if (!run_on_fibers(code, parameters_.data(), block)) {
        is_short_of_memory_ = is_halted_ = true;
      }
      for (size_t axis = 0; axis < 3 && ++block.index[axis] == grid[axis]; ++axis) {
        block.index[axis] = 0;
      }
    }
  }

  static char* shared_memory() {
    struct alignas(64) Room {
      char bytes[most_shared_bytes_on_cpu];
    };
    thread_local const std::unique_ptr<Room> room = std::make_unique_for_overwrite<Room>();
    return room->bytes;
  }

  Kernel& kernel_;
  Geometry geometry_;
  Extents trips_;
  const Parameters& parameters_;
  std::atomic<int64_t> nanoseconds_ = 0;
  std::atomic<bool> is_halted_ = false;
  std::atomic<bool> is_short_of_memory_ = false;
};

}  // namespace

void run_grid_on_cpu(Kernel& kernel, const Geometry& geometry, const Parameters& parameters) {
  Run run(kernel, geometry, {}, parameters);
  if (kernel.code().is_cooperative != 0) {
    run.all_at_once();
  } else {
    run.on_all_cores(volume_of(geometry.grid) * volume_of(geometry.block));
  }
}

void run_loop_on_cpu(Kernel& kernel, const Extents& pieces, const Extents& trips,
                     const Parameters& parameters) {
  Run(kernel, {pieces, {1, 1, 1}}, trips, parameters).on_all_cores(volume_of(trips));
}

bool is_in_kernel() { return way_out != nullptr; }

void wait_for_other_blocks() { grid_barrier->arrive_and_wait(); }

}  // namespace skr::cuf

void skr_cuf_halt() { __builtin_longjmp(skr::cuf::way_out, 1); }
