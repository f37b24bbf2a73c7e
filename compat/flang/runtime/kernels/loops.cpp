// `!$cuf kernel do` and `do concurrent`. How iterations are grouped depends only on the loop and
// the device, and partial results are combined in order, so a reduction has the same bits every
// time.
#include <algorithm>
#include <bit>
#include <span>

#include "cudafor/cudafor.hpp"
#include "data/memory.hpp"
#include "device.hpp"
#include "entry_points.hpp"
#include "kernels/cpu_grid.hpp"
#include "kernels/host_arrays.hpp"

using namespace skr::cuf;

namespace {

constexpr Word usual_threads = 256;

Word divide_up(Word a, Word b) { return (a - 1) / b + 1; }

std::span<LoopResult> results_of(const Loop& loop) {
  return {loop.results, static_cast<size_t>(loop.result_count)};
}

/// `<<<1, 1>>>` is how programs ask for the iterations in order.
bool is_serial(const Launch& launch) {
  return std::ranges::count(launch.grid, 1) + std::ranges::count(launch.block, 1) == 6;
}

void combine_partials(const Loop& loop, const Partial* partials, Word blocks) {
  for (LoopResult& result : results_of(loop)) {
    for (Word block = 0; block < blocks; ++block) {
      result.value = combine(static_cast<Reduction>(result.reduction),
                             static_cast<Number>(result.number), result.value, *partials++);
    }
  }
}

/// The program's choice where it makes one that works. The result can't depend on it.
Extents choose_block(Kernel& kernel, const Loop& loop) {
  const auto choose = [&](const Word* given) {
    Extents block{};
    Word room = usual_threads;
    for (size_t axis = 0; axis < 3; ++axis) {
      const Word widest = axis == 0 && loop.trips[1] > 1 ? room / 2 : room;
      const auto fitting =
          static_cast<Word>(std::bit_ceil(static_cast<Bits>(std::min(loop.trips[axis], widest))));
      block[axis] = std::min(given != nullptr && given[axis] > 0 ? given[axis] : fitting,
                             largest_block[axis]);
      room = std::max<Word>(room / block[axis], 1);
    }
    return block;
  };
  Extents block = choose(loop.launch.block);
  const Word threads = volume_of(block);
  if ((threads > usual_threads && threads > kernel.describe(1, 0).most_threads) ||
      (loop.result_count > 0 && threads > 1 && threads % warp_size != 0)) {
    block = choose(nullptr);
    block[0] *= divide_up(warp_size, volume_of(block));
  }
  return block;
}

Extents choose_grid(Kernel& kernel, const Loop& loop, const Extents& block) {
  // With results, a thread takes many iterations so that there are few partials.
  Word room = loop.result_count > 0 ? kernel.resident_blocks(static_cast<int>(volume_of(block)), 0)
                                    : INT64_MAX;
  Extents grid{};
  for (size_t axis = 0; axis < 3; ++axis) {
    const Word given = loop.is_flat != 0 ? -1 : loop.launch.grid[axis];
    grid[axis] = std::min({divide_up(loop.trips[axis], block[axis]), given > 0 ? given : INT64_MAX,
                           largest_grid[axis], std::max<Word>(room, 1)});
    room /= grid[axis];
  }
  return grid;
}

void run_on_gpu(Kernel& kernel, const Loop& loop, const Parameters& parameters, bool must_finish) {
  const intptr_t stream =
      loop.launch.stream != nullptr ? *loop.launch.stream : skr_cuf_get_thread_stream();
  const Extents block = choose_block(kernel, loop);
  const Extents grid = choose_grid(kernel, loop, block);
  // The blocks write their partials straight to the host's memory.
  Scratch partials;
  if (loop.result_count > 0) {
    partials.reset(allocate(volume_of(grid) * loop.result_count * sizeof(Partial),
                            SKR_MEMORY_PINNED, &stream));
    parameters.services().scratch = partials.get();
  }
  // A flat loop takes several launches if it is larger than the largest grid.
  const auto span = [&](size_t axis) {
    return loop.is_flat != 0 ? grid[axis] * block[axis] : loop.trips[axis];
  };
  Word* done = parameters.services().done;
  for (done[2] = 0; done[2] < loop.trips[2]; done[2] += span(2)) {
    for (done[1] = 0; done[1] < loop.trips[1]; done[1] += span(1)) {
      for (done[0] = 0; done[0] < loop.trips[0]; done[0] += span(0)) {
        kernel.launch_on_gpu({grid, block}, parameters, stream);
      }
    }
  }
  if (must_finish || loop.result_count > 0 || loop.is_concurrent != 0) {
    wait_for_stream(stream);
    combine_partials(loop, static_cast<const Partial*>(partials.get()), volume_of(grid));
  }
}

void run_on_cpu(Kernel& kernel, const Loop& loop, const Parameters& parameters) {
  const Extents trips = std::to_array(loop.trips);
  Word wanted = is_serial(loop.launch) ? 1 : std::clamp<Word>(volume_of(trips) / 1024, 16, 256);
  Extents pieces{};
  for (size_t axis = 3; axis-- > 0;) {
    pieces[axis] = std::min(trips[axis], wanted);
    wanted = divide_up(wanted, pieces[axis]);
  }
  std::vector<Partial> partials(static_cast<size_t>(volume_of(pieces) * loop.result_count));
  parameters.services().scratch = partials.data();
  run_loop_on_cpu(kernel, pieces, trips, parameters);
  combine_partials(loop, partials.data(), volume_of(pieces));
}

}  // namespace

void skr_cuf_run_loop(KernelCode* code, const Loop* loop, const void* arguments) {
  Statement{loop->launch.file, static_cast<int>(loop->launch.line)}.run([&] {
    Kernel& kernel = Kernel::of(require_code(code));
    const bool has_gpu = current_device() != SKR_DEVICE_CPU && !is_in_kernel();
    Parameters parameters(*code, arguments, has_gpu);
    if (has_gpu && code->ptx != nullptr && parameters.host_data() == nullptr) {
      // Copying some arrays costs far less than managed pages moving to the host and back.
      HostArrays on_host(*loop);
      if (on_host.empty() ||
          (on_host.have_known_sizes() && (on_host.have_company() || loop->uses_device_data != 0))) {
        on_host.upload(arguments, parameters);
        run_on_gpu(kernel, *loop, parameters, !on_host.empty());
        on_host.download();
        return;
      }
    }
    if (has_gpu && loop->uses_device_data != 0) {
      throw Failure(
          code->ptx == nullptr
              ? std::string("The loop uses device data, but has no code for a GPU, since ") +
                    code->why_no_ptx
              : "The loop uses both device data and a host array that can't be copied, since it "
                "has an assumed size or only a called procedure names it: make that array "
                "allocatable, or give it the attribute device or managed");
    }
    if (has_gpu) {
      wait_for_noted_work();
    }
    run_on_cpu(kernel, *loop, parameters);
  });
}
