#include "backends/cuda/cuda_backend.hpp"

#include <list>
#include <vector>

#include "backends/cuda/general/stand_in.hpp"
#include "backends/cuda/libraries/product_launch.hpp"
#include "backends/cuda/linalg/library_solver.hpp"
#include "backends/cuda/linalg/matrix_launch.hpp"
#include "backends/cuda/map/custom_launch.hpp"
#include "backends/cuda/map/map_launch.hpp"
#include "backends/cuda/order/order_launch.hpp"
#include "backends/cuda/reduce/accumulate_launch.hpp"
#include "backends/cuda/reduce/rows_launch.hpp"
#include "backends/cuda/regions/region_launch.hpp"
#include "backends/cuda/resample/resample_launch.hpp"
#include "backends/cuda/select/pack_launch.hpp"
#include "backends/cuda/select/tally_launch.hpp"
#include "backends/cuda/signal/signal_fft_launch.hpp"
#include "backends/cuda/signal/signal_launch.hpp"
#include "backends/cuda/sort/rank_launch.hpp"
#include "backends/cuda/sort/sort_launch.hpp"
#include "backends/cuda/stencil/stencil_launch.hpp"
#include "backends/cuda/stencil/stencil_tile.hpp"
#include "backends/cuda/volume/volume_launch.hpp"
#include "backends/cuda/window/direct_launch.hpp"
#include "backends/cuda/window/fft_launch.hpp"
#include "backends/cuda/window/separable_launch.hpp"
#include "base/error.hpp"
#include "memory/buffer.hpp"

namespace skr::cuda {
namespace {

/// Memory that is freed, in the stream's order, when the last copy of the function goes.
Scratch scratch_on(DeviceMemory& memory, Stream& stream) {
  return [&memory, &stream, buffers = std::make_shared<std::list<Buffer>>()](size_t bytes) {
    return buffers->emplace_back(memory, bytes, stream).data();
  };
}

Launch plan_sums(const WindowPlan& plan, int shared_limit) {
  if (suits_signal(plan.core)) {
    return plan_signal(plan);
  }
  return suits_separable(plan.core) ? plan_separable(plan, shared_limit) : plan_direct(plan);
}

}  // namespace

template <class Plan>
void CudaBackend::launch_expression(const Plan& plan, const Launch& tuned, Stream& stream) {
  launcher_.launch({&tuned, 1}, [&] { return stand_in_for(plan); }, stream);
}

template <class Plan>
void CudaBackend::accumulate(const Plan& plan, Stream& stream) {
  const Scratch scratch = scratch_on(memory(), stream);
  const std::vector<Launch> tuned = plan_launches(plan, gpu_.properties().multiprocessors, scratch);
  launcher_.launch(tuned, [&] { return stand_in_for(plan, tuned); }, stream);
}

void CudaBackend::run(const MapPlan& plan, Stream& stream) {
  launch_expression(plan, plan_launch(plan), stream);
}

void CudaBackend::run(const StencilPlan& plan, Stream& stream) {
  const Launch tuned = plan_launch(plan, gpu_.properties().multiprocessors);
  Scratch scratch;
  const auto stand_in = [&]() -> StandIn {
    scratch = scratch_on(memory(), stream);
    return stand_in_for(plan, capacity() / 32, scratch);
  };
  launcher_.launch({&tuned, 1}, std::cref(stand_in), stream);
}

void CudaBackend::run(const RowsPlan& plan, Stream& stream) {
  const GpuProperties& gpu = gpu_.properties();
  launch_expression(plan, plan_launch(plan, gpu.shared_bytes, gpu.multiprocessors), stream);
}

double CudaBackend::strain(const StencilPlan& plan) const {
  return StencilTile(plan).strain(gpu_.properties().shared_bytes);
}

int64_t CudaBackend::capacity() const { return static_cast<int64_t>(gpu_.properties().memory); }

std::string CudaBackend::source_of(const FusedPlan& plan) const {
  const GpuProperties& gpu = gpu_.properties();
  if (const auto* stencil = std::get_if<StencilPlan>(&plan)) {
    return generated_source(plan_launch(*stencil, gpu.multiprocessors));
  }
  if (const auto* rows = std::get_if<RowsPlan>(&plan)) {
    return generated_source(plan_launch(*rows, gpu.shared_bytes, gpu.multiprocessors));
  }
  if (const auto* reduction = std::get_if<ReducePlan>(&plan)) {
    const Scratch none = [](size_t) { return nullptr; };
    return generated_source(plan_launches(*reduction, gpu.multiprocessors, none)[0]);
  }
  if (const auto* window = std::get_if<WindowPlan>(&plan)) {
    return takes_formulas(window->core) ? generated_source(plan_sums(*window, gpu.shared_bytes))
                                        : std::string();
  }
  if (const auto* fft = std::get_if<FftPlan>(&plan)) {
    return transformer_.source_of(*fft);
  }
  return generated_source(plan_launch(std::get<MapPlan>(plan)));
}

void CudaBackend::run(const ScatterPlan& plan, Stream& stream) {
  launch_expression(plan, plan_launch(plan), stream);
}

void CudaBackend::run(const ReducePlan& plan, Stream& stream) { accumulate(plan, stream); }

void CudaBackend::run(const ScanPlan& plan, Stream& stream) { accumulate(plan, stream); }

void CudaBackend::run(const SortPlan& plan, Stream& stream) {
  const Scratch scratch = scratch_on(memory(), stream);
  launcher_.launch(plan_launches(plan, scratch), stream);
}

void CudaBackend::run(const RankPlan& plan, Stream& stream) {
  const Scratch scratch = scratch_on(memory(), stream);
  launcher_.launch(plan_launches(plan, gpu_.properties().multiprocessors, scratch), stream);
}

void CudaBackend::run(const SearchPlan& plan, Stream& stream) {
  launcher_.launch(plan_launch(plan), stream);
}

void CudaBackend::run(const OrderPlan& plan, Stream& stream) {
  if (const std::optional<Launch> launch = plan_launch(plan)) {
    return launcher_.launch(*launch, stream);
  }
  const Scratch scratch = scratch_on(memory(), stream);
  const WalkTables tables(plan);
  const auto on_device = [&]<class T>(const std::vector<T>& table) {
    std::byte* copy = scratch(table.size() * sizeof(T));
    memory().upload(copy, table.data(), table.size() * sizeof(T), stream);
    return reinterpret_cast<const T*>(copy);
  };
  portable::order::Walk walk = tables.walk;
  walk.runs = on_device(tables.runs);
  walk.covers = on_device(tables.covers);
  const int64_t most = tiles_at_once(walk);
  for (int64_t first = 0; first < tables.tiles; first += most) {
    const Scratch for_these = scratch_on(memory(), stream);
    launcher_.launch(plan_walk(plan, walk, first, std::min(most, tables.tiles - first), for_these),
                     stream);
  }
}

void CudaBackend::run(const PackPlan& plan, Stream& stream) {
  launcher_.launch(plan_launch(plan), stream);
}

void CudaBackend::run(const TallyPlan& plan, Stream& stream) {
  const Scratch scratch = scratch_on(memory(), stream);
  launcher_.launch(plan_launches(plan, gpu_.properties().multiprocessors, scratch), stream);
}

void CudaBackend::run(const LabelPlan& plan, Stream& stream) {
  const Scratch scratch = scratch_on(memory(), stream);
  launcher_.launch(plan_launches(plan, scratch), stream);
}

void CudaBackend::run(const DistancePlan& plan, Stream& stream) {
  const GpuProperties& gpu = gpu_.properties();
  const Scratch scratch = scratch_on(memory(), stream);
  launcher_.launch(plan_launches(plan, gpu.shared_bytes, gpu.multiprocessors, scratch), stream);
}

void CudaBackend::run(const MeasurePlan& plan, Stream& stream) {
  const Scratch scratch = scratch_on(memory(), stream);
  launcher_.launch(plan_launches(plan, scratch), stream);
}

bool CudaBackend::can_run(const LinalgPlan& plan) {
  return plan.is_tiny() || (cusolver_.is_installed() && library_can_run(plan, cusolver_) &&
                            !(host_is_faster(plan, cusolver_) && host().can_run(plan)));
}

void CudaBackend::run(const LinalgPlan& plan, Stream& stream) {
  const Scratch scratch = scratch_on(memory(), stream);
  std::byte* fault = scratch(sizeof *plan.fault);
  enqueue_store(fault, std::array{~portable::linalg::no_fault}, stream);
  const auto wait = [&] {
    memory().download(plan.fault, fault, sizeof *plan.fault, stream);
    *plan.fault = ~*plan.fault;
  };
  if (plan.is_tiny()) {
    launcher_.launch(plan_tiny(plan, fault), stream);
    return wait();
  }
  cusolver_.use(stream, [&](SolverSession& session) {
    enqueue_by_library(plan, {session, launcher_, scratch, stream, fault, capacity()});
    wait();
  });
}

void CudaBackend::run(const ResamplePlan& plan, Stream& stream) {
  launcher_.launch(plan_launch(plan), stream);
}

bool CudaBackend::has_blas() { return cublas_.is_installed(); }

void CudaBackend::run(const MatmulPlan& plan, Stream& stream) {
  if (is_integer(plan.type)) {
    return launcher_.launch(plan_launch(plan), stream);
  }
  cublas_.multiply(plan, stream, scratch_on(memory(), stream));
}

bool CudaBackend::fft_is_faster(const CorrelationPlan& plan) const {
  // Where the two are close, the FFT has to sum a photograph's darkest parts again.
  constexpr double with_repairs = 1.25;
  if (plan.method == CorrelationPlan::Method::LineFft) {
    return with_repairs * signal_fft_cost(plan, gpu_.properties().shared_bytes) < signal_cost(plan);
  }
  return !suits_separable(plan) &&
         with_repairs * choose_fft_tiling(plan, gpu_.properties().shared_bytes).cost <
             direct_cost(plan);
}

int64_t CudaBackend::longest_line_mask(DType type) const {
  return longest_signal_mask(type, gpu_.properties().shared_bytes);
}

bool CudaBackend::takes_masks_from_host(const CorrelationPlan& plan) const {
  return suits_separable(plan) ||
         (plan.method == CorrelationPlan::Method::Direct && mask_fits_parameter(plan));
}

/// An FFT's later kernels go back to the image, and mend the outputs where they lie.
bool CudaBackend::takes_formulas(const CorrelationPlan& plan) const {
  return plan.method != CorrelationPlan::Method::Fft &&
         plan.method != CorrelationPlan::Method::LineFft;
}

void CudaBackend::run(const WindowPlan& plan, Stream& stream) {
  const GpuProperties& gpu = gpu_.properties();
  if (plan.core.method == CorrelationPlan::Method::Fft) {
    const Scratch scratch = scratch_on(memory(), stream);
    launcher_.launch(plan_fft(plan.core, choose_fft_tiling(plan.core, gpu.shared_bytes),
                              gpu.multiprocessors, scratch),
                     stream);
  } else if (plan.core.method == CorrelationPlan::Method::LineFft) {
    const Scratch scratch = scratch_on(memory(), stream);
    launcher_.launch(plan_signal_fft(plan.core, gpu.shared_bytes, scratch), stream);
  } else {
    const Launch tuned = plan_sums(plan, gpu.shared_bytes);
    launcher_.launch({&tuned, 1}, [&] { return stand_in_for(plan, gpu.shared_bytes); }, stream);
  }
}

bool CudaBackend::can_run(const VolumePlan& plan) { return suits_volume_kernel(plan); }

void CudaBackend::run(const VolumePlan& plan, Stream& stream) {
  launcher_.launch(plan_launch(plan, gpu_.properties().multiprocessors), stream);
}

bool CudaBackend::takes_formulas(const Fourier& transform) const {
  return transformer_.takes_formulas(transform);
}

bool CudaBackend::can_run(const Fourier& transform) { return transformer_.can_run(transform); }

void CudaBackend::run(const FftPlan& plan, Stream& stream) { transformer_.run(plan, stream); }

std::unique_ptr<LoadedModule> CudaBackend::compile(const ModuleSource& source) {
  return modules_.load(ModuleImage::compile(compiler_(), source, gpu_.properties().architecture));
}

std::unique_ptr<LoadedModule> CudaBackend::load(std::string image) {
  return modules_.load(ModuleImage::check(std::move(image)));
}

void CudaBackend::run(const CustomPlan& plan, Stream& stream) {
  launcher_.launch(plan_launch(plan), stream);
}

void CudaBackend::enqueue_store(std::byte* target, std::span<const uint64_t> words,
                                Stream& stream) {
  const CudaDevice::Scope cuda(gpu_);
  for (size_t half = 0; half < 2 * words.size(); ++half) {
    const auto value = static_cast<unsigned>(words[half / 2] >> (half % 2 * 32));
    cuda.check(cuda->store_words(address_of(target) + 4 * half, value, 1, native_of(stream)),
               "set a symbol");
  }
}

}  // namespace skr::cuda
