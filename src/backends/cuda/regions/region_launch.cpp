#include "backends/cuda/regions/region_launch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/cuda/jit/fixed_kernel.hpp"
#include "backends/cuda/regions/region_arguments.cuh"
#include "base/arithmetic.hpp"
#include "embedded/distance.inc"
#include "embedded/distances.inc"
#include "embedded/label.inc"
#include "embedded/measure.inc"
#include "embedded/measures.inc"
#include "embedded/region_arguments.inc"
#include "embedded/runs.inc"
#include "plan/portable/measures.hpp"

namespace skr::cuda {
namespace {

using portable::EnvelopeArguments;
using portable::LabelArguments;
using portable::MeasureArguments;

std::byte* words_from(const Scratch& scratch, int64_t count) {
  return scratch(static_cast<size_t>(count) * 4);
}

template <class Work>
Launch with_work(Launch launch, int64_t blocks, const Work& work) {
  launch.blocks = blocks;
  launch.arguments.add(work);
  return launch;
}

Launch distance_kernel(const std::string& program, int threads) {
  const KernelFiles files{embedded::region_arguments, embedded::distances, embedded::distance};
  return fixed_kernel(files, program, threads, 2);
}

class DistancePlanner {
 public:
  DistancePlanner(const DistancePlan& plan, int shared_limit, int multiprocessors,
                  const Scratch& scratch)
      : plan_(plan),
        shared_limit_(shared_limit),
        multiprocessors_(multiprocessors),
        scratch_(scratch),
        square_(plan.has_whole_squares() ? DType::I32 : DType::F64) {}

  std::vector<Launch> plan() && {
    const Volume& volume = plan_.volume;
    band();
    work_.band_weight = plan_.weights[0];
    work_.unit = plan_.unit;
    if (volume.columns > 1) {
      // A tile is loaded whole before any of it is stored.
      work_.output = size_of(square_) == size_of(plan_.type)
                         ? plan_.output
                         : scratch_(static_cast<size_t>(volume.count() * size_of(square_)));
      lower(volume.rows, volume.columns, plan_.weights[1]);
      work_.given = work_.output;
    }
    work_.output = plan_.output;
    work_.distance_bytes = size_of(plan_.type);
    volume.columns > 1 ? lower(volume.columns, 1, plan_.weights[2])
                       : lower(volume.rows, 1, plan_.weights[1]);
    return std::move(launches_);
  }

 private:
  void band() {
    constexpr int threads = 256;
    const int64_t plane = plan_.volume.rows * plan_.volume.columns;
    const int64_t words = divide_up(plan_.volume.planes, 32) * plane;
    work_.bands = {plan_.volume.planes, divisor_of(plane, true), words_from(scratch_, words),
                   words_from(scratch_, words), words_from(scratch_, words)};
    const Launch kernel = distance_kernel("Banding", threads);
    launches_.push_back(with_work(kernel, divide_up(words, threads),
                                  portable::BandArguments{work_.bands, plan_.mask}));
    launches_.push_back(with_work(kernel, divide_up(2 * plane, threads),
                                  portable::BandArguments{work_.bands, nullptr}));
  }

  /// A tile's squares and answers, with their padding.
  int64_t tile_bytes(int64_t elements, int64_t answer_bytes) const {
    return (elements + elements / 32) * (size_of(square_) + answer_bytes);
  }

  /// The elements in a tile on chip, or 0 if no such tile holds a line.
  int64_t capacity_for(int64_t length) const {
    constexpr int64_t reserved_bytes = 1024;
    const int64_t usual = 32768 / size_of(square_);
    const auto capacity =
        std::max(usual, static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(length))));
    return capacity <= 65536 && tile_bytes(capacity, 2) + reserved_bytes <= shared_limit_ ? capacity
                                                                                          : 0;
  }

  void lower(int64_t length, int64_t inner, double weight) {
    const int64_t capacity = capacity_for(length);
    const int64_t lines = plan_.volume.count() / length;
    const int64_t enough = 2 * int64_t{multiprocessors_};
    const int64_t tile_lines = std::max<int64_t>(
        std::min(capacity / length, std::max<int64_t>(divide_up(lines, enough), 8)), 1);
    const int64_t blocks =
        std::min(divide_up(lines, tile_lines), capacity > 0 ? INT32_MAX : enough);
    work_.length = divisor_of(length);
    work_.inner = divisor_of(inner, true);
    work_.lines = lines;
    work_.tile_lines = divisor_of(tile_lines);
    work_.weight = weight;
    if (capacity == 0) {
      work_.room_bytes = round_up(tile_bytes(length, 4), 128);
      work_.room = scratch_(static_cast<size_t>(blocks * work_.room_bytes));
    }
    Launch launch = distance_kernel(fmt::format("Envelope<{}, {}>", name_of(square_), capacity),
                                    EnvelopeArguments::threads);
    launch.shared_bytes = tile_bytes(capacity, 2);
    launches_.push_back(with_work(std::move(launch), blocks, work_));
  }

  const DistancePlan& plan_;
  const int shared_limit_;
  const int multiprocessors_;
  const Scratch& scratch_;
  const DType square_;
  EnvelopeArguments work_{};
  std::vector<Launch> launches_;
};

struct MeasureKind {
  std::string name;
  int64_t width;
};

MeasureKind kind_of(const MeasurePlan& plan) {
  using namespace portable;
  const std::string_view type = name_of(plan.type);
  switch (plan.measure) {
    case Measure::Area: return {"AreaMeasure", AreaMeasure::width};
    case Measure::Centroid: return {"CentroidMeasure", CentroidMeasure::width};
    case Measure::Box: return {"BoxMeasure", BoxMeasure::width};
    case Measure::Sum: return {fmt::format("SumMeasure<{}>", type), SumMeasure<u8>::width};
    case Measure::Minimum:
    case Measure::Maximum:
      return {fmt::format("ExtremeMeasure<{}, {}>", type, plan.measure == Measure::Minimum),
              ExtremeMeasure<u8, true>::width};
    default: fail_for_lack_of_code();
  }
}

}  // namespace

std::vector<Launch> plan_launches(const LabelPlan& plan, const Scratch& scratch) {
  const KernelFiles files{embedded::region_arguments, embedded::runs, embedded::label};
  constexpr int threads = LabelArguments::threads;
  const Volume& volume = plan.volume;
  const int64_t lines = volume.planes * volume.rows;
  const int64_t words = divide_up(volume.columns, 32);
  const int64_t blocks = divide_up(lines * words, threads);
  LabelArguments work{.task = LabelArguments::packing,
                      .planes = volume.planes,
                      .rows = divisor_of(volume.rows),
                      .columns = volume.columns,
                      .words = divisor_of(words),
                      .connectivity = plan.connectivity,
                      .fills_holes = plan.fills_holes ? 1 : 0,
                      .mask = plan.mask,
                      .bits = words_from(scratch, lines * words),
                      .before = words_from(scratch, lines * words),
                      .parents = words_from(scratch, lines * divide_up(volume.columns, 2) + 1),
                      .runs = words_from(scratch, blocks + 1),
                      .roots = words_from(scratch, blocks + 1),
                      .summed = nullptr,
                      .blocks = blocks,
                      .output = plan.output,
                      .count = plan.count};
  std::vector<Launch> launches;
  const Launch kernel = fixed_kernel(files, "Labelling", threads, 4);
  const auto add = [&](LabelArguments::Task task, const void* summed = nullptr) {
    work.task = task;
    work.summed = summed;
    launches.push_back(with_work(kernel, summed != nullptr ? 1 : blocks, work));
  };
  add(LabelArguments::packing);
  add(LabelArguments::summing, work.runs);
  add(LabelArguments::planting);
  add(LabelArguments::joining);
  add(LabelArguments::flattening);
  if (!plan.fills_holes) {
    add(LabelArguments::summing, work.roots);
    add(LabelArguments::numbering);
  }
  launches.push_back(with_work(fixed_kernel(files, "Painting", threads, 4), blocks, work));
  return launches;
}

std::vector<Launch> plan_launches(const DistancePlan& plan, int shared_limit, int multiprocessors,
                                  const Scratch& scratch) {
  return DistancePlanner(plan, shared_limit, multiprocessors, scratch).plan();
}

std::vector<Launch> plan_launches(const MeasurePlan& plan, const Scratch& scratch) {
  const KernelFiles files{embedded::region_arguments, embedded::measures, embedded::measure};
  constexpr int threads = MeasureArguments::threads;
  const MeasureKind kind = kind_of(plan);
  const int64_t cells = plan.count * kind.width;
  MeasureArguments work{.task = MeasureArguments::clearing,
                        .elements = plan.volume.count(),
                        .rows = divisor_of(plan.volume.rows),
                        .columns = divisor_of(plan.volume.columns),
                        .rank = plan.rank,
                        .count = plan.count,
                        .labels = plan.labels,
                        .values = plan.values,
                        .table = words_from(scratch, 2 * cells),
                        .output = plan.output};
  const Launch kernel = fixed_kernel(files, fmt::format("Measuring<{}>", kind.name), threads, 4);
  std::vector<Launch> launches{with_work(kernel, divide_up(cells, threads), work)};
  work.task = MeasureArguments::gathering;
  launches.push_back(with_work(kernel, divide_up(work.elements, MeasureArguments::tile), work));
  work.task = MeasureArguments::finishing;
  launches.push_back(with_work(kernel, divide_up(plan.count, threads), work));
  return launches;
}

}  // namespace skr::cuda
