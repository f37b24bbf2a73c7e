#pragma once

#include "backends/cuda/fft/transformer.hpp"
#include "backends/cuda/jit/launcher.hpp"
#include "backends/cuda/libraries/cublas.hpp"
#include "backends/cuda/libraries/cusolver.hpp"
#include "backends/cuda/modules/module_loader.hpp"
#include "plan/gpu_backend.hpp"

namespace skr::cuda {

/// Runs plans as kernels generated for them.
class CudaBackend final : public GpuBackend {
 public:
  /// `compiler` gives NVRTC or throws. It is called on the first launch: the allocator needs none.
  CudaBackend(CudaDevice& device, Backend& host, std::function<const Compiler&()> compiler)
      : GpuBackend(device, &host),
        gpu_(device),
        compiler_(compiler),
        launcher_(device, std::move(compiler)),
        cublas_(device, compiler_),
        cusolver_(device, compiler_),
        transformer_(*this, device, launcher_, compiler_),
        modules_(device) {}

  CudaDevice& gpu() const { return gpu_; }
  void finish_tuning() { launcher_.finish_tuning(); }

  void run(const MapPlan& plan, Stream& stream) override;
  void run(const StencilPlan& plan, Stream& stream) override;
  void run(const RowsPlan& plan, Stream& stream) override;
  void run(const ScatterPlan& plan, Stream& stream) override;
  void run(const ReducePlan& plan, Stream& stream) override;
  void run(const ScanPlan& plan, Stream& stream) override;
  void run(const SortPlan& plan, Stream& stream) override;
  void run(const RankPlan& plan, Stream& stream) override;
  void run(const SearchPlan& plan, Stream& stream) override;
  void run(const OrderPlan& plan, Stream& stream) override;
  void run(const PackPlan& plan, Stream& stream) override;
  void run(const TallyPlan& plan, Stream& stream) override;
  void run(const LabelPlan& plan, Stream& stream) override;
  void run(const DistancePlan& plan, Stream& stream) override;
  void run(const MeasurePlan& plan, Stream& stream) override;
  void run(const LinalgPlan& plan, Stream& stream) override;
  bool can_run(const LinalgPlan& plan) override;
  void run(const MatmulPlan& plan, Stream& stream) override;
  void run(const ResamplePlan& plan, Stream& stream) override;
  void run(const WindowPlan& plan, Stream& stream) override;
  void run(const VolumePlan& plan, Stream& stream) override;
  bool can_run(const VolumePlan& plan) override;
  void run(const FftPlan& plan, Stream& stream) override;
  double strain(const StencilPlan& plan) const override;
  int64_t capacity() const override;
  bool has_blas() override;
  bool fft_is_faster(const CorrelationPlan& plan) const override;
  int64_t longest_line_mask(DType type) const override;
  bool takes_masks_from_host(const CorrelationPlan& plan) const override;
  bool takes_formulas(const CorrelationPlan& plan) const override;
  bool takes_formulas(const Fourier& transform) const override;
  bool can_run(const Fourier& transform) override;
  std::string source_of(const FusedPlan& plan) const override;

  std::unique_ptr<LoadedModule> compile(const ModuleSource& source) override;
  int attribute(int which) override { return gpu_.attribute(which); }
  std::unique_ptr<LoadedModule> load(std::string image) override;
  void run(const CustomPlan& plan, Stream& stream) override;
  void enqueue_store(std::byte* target, std::span<const uint64_t> words, Stream& stream) override;

 private:
  template <class Plan>
  void launch_expression(const Plan& plan, const Launch& tuned, Stream& stream);
  template <class Plan>
  void accumulate(const Plan& plan, Stream& stream);

  CudaDevice& gpu_;
  const std::function<const Compiler&()> compiler_;
  Launcher launcher_;
  Cublas cublas_;
  Cusolver cusolver_;
  Transformer transformer_;
  ModuleLoader modules_;
};

}  // namespace skr::cuda
