// `<<< >>>`. As in CUDA, a launch that can't start sets the last error and does nothing else.

#include "cuda_error.hpp"
#include "cudafor/cudafor.hpp"
#include "data/memory.hpp"
#include "device.hpp"
#include "entry_points.hpp"
#include "kernels/cpu_grid.hpp"

using namespace skr::cuf;

namespace {

struct Refusal {
  CudaError error = Success;
  std::string cause;
};

std::string text_of(const Extents& extents) {
  return std::to_string(extents[0]) + " x " + std::to_string(extents[1]) + " x " +
         std::to_string(extents[2]);
}

bool is_within(const Extents& extents, const Word* largest) {
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    if (extents[axis] < 1 || extents[axis] > largest[axis]) {
      return false;
    }
  }
  return true;
}

/// Also chooses the grid of a cooperative kernel, where that is `*`.
Refusal settle(Kernel& kernel, Geometry& geometry) {
  if (!is_within(geometry.block, largest_block) || volume_of(geometry.block) > most_threads) {
    return {InvalidConfiguration, "a block can't have " + text_of(geometry.block) + " threads"};
  }
  if (geometry.shared_bytes < 0 ||
      geometry.shared_bytes + kernel.code().shared_bytes > most_shared_bytes_on_cpu) {
    return {InvalidValue, "a block can't have that much shared memory"};
  }
  if (kernel.code().is_cooperative != 0) {
    const Word resident = kernel.resident_blocks(static_cast<int>(volume_of(geometry.block)),
                                                 static_cast<int>(geometry.shared_bytes));
    geometry.grid[0] = geometry.grid[0] == -1 ? resident : geometry.grid[0];
    if (is_within(geometry.grid, largest_grid) &&
        volume_of(geometry.grid) >
            (current_device() == SKR_DEVICE_CPU ? most_cooperative_blocks : resident)) {
      return {CooperativeLaunchTooLarge,
              "a grid of " + text_of(geometry.grid) + " blocks can't run at once"};
    }
  }
  if (!is_within(geometry.grid, largest_grid)) {
    return {InvalidConfiguration, "a grid can't have " + text_of(geometry.grid) + " blocks"};
  }
  return {};
}

Refusal launch_on_gpu(Kernel& kernel, const Geometry& geometry, const Parameters& parameters,
                      intptr_t stream) {
  if (parameters.host_data() != nullptr) {
    throw Failure(std::string("The kernel uses '") + parameters.host_data() +
                  "', which is in the host's memory: give it the attribute device or managed");
  }
  // The counter of a grid's barrier is freed in the stream's order.
  Scratch counter;
  try {
    if (kernel.code().is_cooperative != 0) {
      const Bits zero = 0;
      counter.reset(allocate(sizeof zero, SKR_MEMORY_DEVICE, &stream));
      check(skr_memory_copy(counter.get(), &zero, sizeof zero, stream_for(stream)));
      parameters.services().scratch = counter.get();
    }
    kernel.launch_on_gpu(geometry, parameters, stream);
  } catch (const Failure& failure) {
    if (failure.status() != SKR_ERROR_ARGUMENT && failure.status() != SKR_ERROR_DEVICE_LOST) {
      throw;
    }
    const bool lacks_registers = failure.status() == SKR_ERROR_ARGUMENT &&
                                 volume_of(geometry.block) > kernel.describe(1, 0).most_threads;
    return {lacks_registers ? LaunchOutOfResources : cuda_error_of(failure), failure.what()};
  }
  return {};
}

}  // namespace

void skr_cuf_launch(KernelCode* code, const Launch* launch, const void* arguments) {
  Statement{launch->file, static_cast<int>(launch->line)}.run([&] {
    Kernel& kernel = Kernel::of(require_code(code));
    Geometry geometry{std::to_array(launch->grid), std::to_array(launch->block),
                      launch->shared_bytes};
    Refusal refusal = settle(kernel, geometry);
    if (refusal.error == Success) {
      const bool has_gpu = current_device() != SKR_DEVICE_CPU;
      const Parameters parameters(*code, arguments, has_gpu);
      if (has_gpu) {
        refusal = launch_on_gpu(
            kernel, geometry, parameters,
            launch->stream != nullptr ? *launch->stream : skr_cuf_get_thread_stream());
      } else {
        run_grid_on_cpu(kernel, geometry, parameters);
      }
    }
    if (refusal.error != Success) {
      record_launch(refusal.error, std::string(launch->file) + ":" + std::to_string(launch->line) +
                                       ": the launch of " + code->name + " failed, since " +
                                       refusal.cause);
    }
  });
}
