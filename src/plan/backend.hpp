#pragma once

#include <string>
#include <variant>

#include "memory/device_memory.hpp"
#include "plan/map_plan.hpp"
#include "plan/matmul_plan.hpp"
#include "plan/pack_plan.hpp"
#include "plan/reduce_plan.hpp"
#include "plan/rows_plan.hpp"
#include "plan/sort_plan.hpp"
#include "plan/stencil_plan.hpp"
#include "plan/tally_plan.hpp"
#include "plan/window_plan.hpp"

namespace skr {

struct DistancePlan;
struct LabelPlan;
struct MeasurePlan;
struct FftPlan;
struct Fourier;

/// The kinds of pass that compute pending results.
using FusedPlan = std::variant<MapPlan, StencilPlan, RowsPlan, ReducePlan, WindowPlan, FftPlan>;

struct LinalgPlan;
struct VolumePlan;
struct ResamplePlan;
struct OrderPlan;

/// Runs plans on one device. `run` enqueues on the stream, which the caller has already ordered
/// after the work on the plan's memory. Thread-safe, and never destroyed while arrays exist.
class Backend {
 public:
  /// `host` is null for the CPU's own back end.
  Backend(Device& device, Backend* host) : memory_(device), host_(host != nullptr ? host : this) {}
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  Device& device() const { return memory_.device(); }
  DeviceMemory& memory() { return memory_; }
  Backend& host() const { return *host_; }

  /// Allocates nothing from the pools, so no pressure hook runs during a write in place.
  virtual void run(const MapPlan& plan, Stream& stream) = 0;

  virtual void run(const StencilPlan& plan, Stream& stream) = 0;
  virtual void run(const RowsPlan& plan, Stream& stream) = 0;
  virtual void run(const ScatterPlan& plan, Stream& stream) = 0;
  virtual void run(const ReducePlan& plan, Stream& stream) = 0;
  virtual void run(const ScanPlan& plan, Stream& stream) = 0;
  virtual void run(const SortPlan& plan, Stream& stream) = 0;
  virtual void run(const RankPlan& plan, Stream& stream) = 0;
  virtual void run(const SearchPlan& plan, Stream& stream) = 0;
  virtual void run(const OrderPlan& plan, Stream& stream) = 0;
  virtual void run(const TallyPlan& plan, Stream& stream) = 0;
  virtual void run(const LabelPlan& plan, Stream& stream) = 0;
  virtual void run(const DistancePlan& plan, Stream& stream) = 0;
  virtual void run(const MeasurePlan& plan, Stream& stream) = 0;
  virtual void run(const PackPlan& plan, Stream& stream) = 0;
  /// Only if can_run(), which looks at no address. A GPU leaves what it can't run to the host.
  virtual void run(const LinalgPlan& /*plan*/, Stream& /*stream*/) { fail_for_lack_of_code(); }
  virtual bool can_run(const LinalgPlan& /*plan*/) { return false; }
  /// Only if has_blas(), or with a tiny right matrix on the CPU, or of integers on a GPU.
  virtual void run(const MatmulPlan& plan, Stream& stream) = 0;
  virtual void run(const ResamplePlan& /*plan*/, Stream& /*stream*/) { fail_for_lack_of_code(); }
  virtual void run(const WindowPlan& plan, Stream& stream) = 0;
  /// Only if can_run(), which looks at no address. Other volumes are taken a plane at a time.
  virtual void run(const VolumePlan& /*plan*/, Stream& /*stream*/) { fail_for_lack_of_code(); }
  virtual bool can_run(const VolumePlan& /*plan*/) { return false; }
  /// Only if can_run().
  virtual void run(const FftPlan& plan, Stream& stream) = 0;

  /// The share that the plan takes of what one pass can hold on chip, roughly in proportion to the
  /// steps of a loop that it covers. Above 1 it can't run.
  virtual double strain(const StencilPlan& plan) const = 0;
  /// The bytes of memory that the device has.
  virtual int64_t capacity() const = 0;
  virtual bool has_blas() = 0;
  /// These look only at the plan's type and extents, and all but the first at its method.
  virtual bool fft_is_faster(const CorrelationPlan& plan) const = 0;
  virtual bool takes_masks_from_host(const CorrelationPlan& /*plan*/) const { return true; }
  /// The most weights that Method::LineFft takes in a float type, or 0.
  virtual int64_t longest_line_mask(DType /*type*/) const { return 0; }
  /// Whether its WindowPlan may have a producer and a consumer.
  virtual bool takes_formulas(const CorrelationPlan& /*plan*/) const { return true; }
  /// The same for its FftPlan.
  virtual bool takes_formulas(const Fourier& transform) const = 0;
  /// False if it needs a library that isn't installed. The host's needs none.
  virtual bool can_run(const Fourier& /*transform*/) { return true; }
  /// The source that running the plan would generate, if any.
  virtual std::string source_of(const FusedPlan& /*plan*/) const { return {}; }

 private:
  DeviceMemory memory_;
  Backend* host_;
};

}  // namespace skr
