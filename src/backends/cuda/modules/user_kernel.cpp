#include "backends/cuda/modules/user_kernel.hpp"

#include "base/error.hpp"

namespace skr::cuda {
namespace {

using Extents = std::array<int64_t, 3>;

std::vector<LoadedKernel::Parameter> parameters_of(CudaDevice& gpu, CUfunc_st* function,
                                                   const std::string& kinds) {
  const CudaDevice::Scope cuda(gpu);
  std::vector<LoadedKernel::Parameter> parameters;
  for (size_t index = 0;; ++index) {
    size_t offset = 0;
    size_t bytes = 0;
    const Result result = cuda->function_parameter(function, index, &offset, &bytes);
    if (result == constants::invalid_value) {
      return parameters;
    }
    cuda.check(result, "describe a kernel");
    parameters.push_back(
        {static_cast<int32_t>(bytes), index < kinds.size() ? kinds[index] - '0' : 0});
  }
}

bool within(const Extents& extents, const Extents& least, const Extents& most) {
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    if (extents[axis] < least[axis] || extents[axis] > most[axis]) {
      return false;
    }
  }
  return true;
}

std::string text_of(const Extents& extents) {
  return to_string(Dims(extents.data(), extents.data() + 3));
}

}  // namespace

CudaKernel::CudaKernel(CudaDevice& gpu, CUfunc_st* function, std::string kernel_name,
                       const std::string& kinds)
    : LoadedKernel(std::move(kernel_name), parameters_of(gpu, function, kinds)),
      gpu_(gpu),
      function_(function) {
  const CudaDevice::Scope cuda(gpu);
  int static_bytes = 0;
  cuda.check(cuda->function_get(&most_threads_, constants::most_threads, function),
             "describe a kernel");
  cuda.check(cuda->function_get(&static_bytes, constants::static_shared, function),
             "describe a kernel");
  most_shared_bytes_ = gpu.properties().shared_bytes - static_bytes;
  cuda.check(cuda->function_set(function, constants::max_dynamic_shared, most_shared_bytes_),
             "give a kernel its shared memory");
}

skr_kernel_info CudaKernel::describe(int threads, int shared_bytes) const {
  constexpr const char* doing = "describe a kernel";
  const CudaDevice::Scope cuda(gpu_);
  skr_kernel_info info{};
  info.most_threads = most_threads_;
  cuda.check(cuda->function_get(&info.registers, constants::registers, function_), doing);
  cuda.check(cuda->function_get(&info.local_bytes, constants::local_bytes, function_), doing);
  cuda.check(cuda->function_get(&info.shared_bytes, constants::static_shared, function_), doing);
  cuda.check(cuda->function_get(&info.constant_bytes, constants::constant_bytes, function_), doing);
  cuda.check(cuda->function_occupancy(&info.resident_blocks, function_, threads,
                                      static_cast<size_t>(shared_bytes)),
             doing);
  return info;
}

void CudaKernel::check(const Grid& grid) const {
  // These are the same on every supported GPU.
  constexpr Extents largest_block{1024, 1024, 64};
  constexpr Extents largest_grid{2147483647, 65535, 65535};
  const Extents& threads = grid.threads;
  if (!within(threads, {1, 1, 1}, largest_block) ||
      threads[0] * threads[1] * threads[2] > most_threads_) {
    fail(SKR_ERROR_ARGUMENT,
         "the kernel {} can't have a block of {}: it needs 1 to {} threads in all, within {}", name,
         text_of(threads), most_threads_, text_of(largest_block));
  }
  if (!within(grid.blocks, {0, 1, 1}, largest_grid)) {
    fail(SKR_ERROR_ARGUMENT, "the kernel {} can't have a grid of {}: the largest is {}", name,
         text_of(grid.blocks), text_of(largest_grid));
  }
  if (grid.shared_bytes < 0 || grid.shared_bytes > most_shared_bytes_) {
    fail(SKR_ERROR_ARGUMENT,
         "the kernel {} can't have {} bytes of dynamic shared memory: the most is {}", name,
         grid.shared_bytes, most_shared_bytes_);
  }
}

void CudaKernel::launch(const Grid& grid, void** arguments, Stream& stream) const {
  const auto narrow = [](int64_t number) { return static_cast<unsigned>(number); };
  const CudaDevice::Scope cuda(gpu_);
  const auto enqueue = [&](auto function, auto... extra) {
    return function(function_, narrow(grid.blocks[0]), narrow(grid.blocks[1]),
                    narrow(grid.blocks[2]), narrow(grid.threads[0]), narrow(grid.threads[1]),
                    narrow(grid.threads[2]), narrow(grid.shared_bytes), native_of(stream),
                    arguments, extra...);
  };
  cuda.check(grid.cooperative ? enqueue(cuda->launch_cooperative) : enqueue(cuda->launch, nullptr),
             "launch a kernel");
}

}  // namespace skr::cuda
