#pragma once

#include "base/resources.hpp"
#include "plan/backend.hpp"

namespace skr::cpu {

/// Runs plans with SIMD and threads. Each `run` is defined in the file of its kind of plan.
class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(Device& device) : Backend(device, nullptr) {}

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
  void run(const TallyPlan& plan, Stream& stream) override;
  void run(const LabelPlan& plan, Stream& stream) override;
  void run(const DistancePlan& plan, Stream& stream) override;
  void run(const MeasurePlan& plan, Stream& stream) override;
  void run(const PackPlan& plan, Stream& stream) override;
  void run(const LinalgPlan& plan, Stream& stream) override;
  bool can_run(const LinalgPlan& plan) override;
  void run(const MatmulPlan& plan, Stream& stream) override;
  void run(const ResamplePlan& plan, Stream& stream) override;
  void run(const WindowPlan& plan, Stream& stream) override;
  void run(const FftPlan& plan, Stream& stream) override;
  double strain(const StencilPlan& plan) const override;
  int64_t capacity() const override { return capacity_; }
  bool has_blas() override;
  bool fft_is_faster(const CorrelationPlan& plan) const override;
  using Backend::takes_formulas;
  bool takes_formulas(const Fourier& transform) const override;

 private:
  const int64_t capacity_ = memory_capacity();
};

/// Enough tiles of the expression to be worth handing to another thread.
inline int64_t tiles_per_task(const Expression& expression) {
  return 1 + 768 / (expression.cost() + 2 * static_cast<int64_t>(expression.operands.size()) + 1);
}

}  // namespace skr::cpu
