// Reductions and scans of [outer, length, inner].
//
// The work is cut into strips of columns, and a long reduction also into parts, by the extents
// alone. A strip gives each column a lane. Where that is too few lanes, it takes several rows
// abreast and merges their lanes at the end.
#include <bit>

#include "backends/cpu/cpu_backend.hpp"
#include "backends/cpu/map/sequence.hpp"
#include "backends/cpu/reduce/accumulator_loops.hpp"
#include "base/parallel.hpp"

namespace skr::cpu {
namespace {

constexpr int64_t slab_capacity = 1024;
constexpr int64_t fewest_lanes = 32;
/// A smaller [length, inner] costs less to reduce than its lanes would to set up and merge.
constexpr int64_t largest_without_lanes = 128;

class LaneMemory {
 public:
  // The padding keeps one lane's fields in different cache sets.
  explicit LaneMemory(int64_t count)
      : room_(round_up(count, 8) + 8),
        fields_(std::make_unique_for_overwrite<std::byte[]>(room_ * accumulator_bytes)) {}

  Lanes from(int64_t lane) const { return {fields_.get(), room_, lane}; }

 private:
  int64_t room_;
  std::unique_ptr<std::byte[]> fields_;
};

/// Columns [first, first + columns) of one outer item.
struct Strip {
  Strip(const Accumulation& plan, int64_t number)
      : item(number / per_item(plan)),
        first(number % per_item(plan) * slab_capacity),
        columns(std::min(slab_capacity, plan.inner - first)) {}

  static int64_t per_item(const Accumulation& plan) { return divide_up(plan.inner, slab_capacity); }

  int64_t item;
  int64_t first;
  int64_t columns;
};

int64_t grain(const Accumulation& plan, int64_t elements_each) {
  return divide_up(tiles_per_task(plan.expression) * tile_capacity, elements_each);
}

Sequence values_of(const Accumulation& plan) {
  return {plan.expression, plan.value,
          std::min(slab_capacity, plan.outer * plan.length * plan.inner)};
}

/// Calls `use(the first item, slab)` on whole outer items, as many at a time as fit.
template <class Use>
void for_each_slab(const Accumulation& plan, const Use& use) {
  const int64_t item = plan.length * plan.inner;
  parallel_for(plan.outer, grain(plan, item), [&](int64_t begin, int64_t end) {
    Sequence values = values_of(plan);
    for (int64_t count = 0; begin < end; begin += count) {
      count = std::min(slab_capacity / item, end - begin);
      use(begin, Slab{values.read(begin * item, count * item), count, plan.length, plan.inner});
    }
  });
}

class Reducer {
 public:
  explicit Reducer(const ReducePlan& plan)
      : plan_(plan),
        loops_(find_accumulator_loops(plan.reduction, plan.type())),
        columns_(std::min(plan.inner, slab_capacity)),
        abreast_(static_cast<int64_t>(
            std::bit_ceil(static_cast<uint64_t>(divide_up(fewest_lanes, plan.inner))))),
        part_length_(round_up(std::max<int64_t>(256, (1 << 15) / columns_), abreast_)),
        parts_(divide_up(plan.length, part_length_)),
        row_of_lane_(static_cast<size_t>(abreast_ * columns_)) {
    for (int64_t row = 1; row < abreast_; ++row) {
      std::fill_n(row_of_lane_.begin() + row * columns_, columns_, row);
    }
  }

  void run() const {
    const int64_t strips = plan_.outer * Strip::per_item(plan_);
    const LaneMemory partial(parts_ > 1 ? strips * parts_ * columns_ : 0);
    parallel_for(strips * parts_, grain(plan_, std::min(plan_.length, part_length_) * columns_),
                 [&](int64_t begin, int64_t end) { run_parts(begin, end, partial); });
    parallel_for(parts_ > 1 ? strips : 0, grain(plan_, parts_ * columns_),
                 [&](int64_t begin, int64_t end) {
                   for (int64_t number = begin; number < end; ++number) {
                     const Strip strip(plan_, number);
                     const Lanes lanes = partial.from(number * parts_ * columns_);
                     fold(lanes, parts_, strip.columns);
                     finish(strip, lanes);
                   }
                 });
  }

 private:
  void run_parts(int64_t begin, int64_t end, const LaneMemory& partial) const {
    Sequence values = values_of(plan_);
    const LaneMemory memory(abreast_ * columns_);
    const Lanes lanes = memory.from(0);
    for (int64_t task = begin; task < end; ++task) {
      const Strip strip(plan_, task / parts_);
      accumulate(values, strip, task % parts_ * part_length_, lanes);
      if (parts_ == 1) {
        finish(strip, lanes);
      } else {
        const Lanes kept =
            partial.from(task / parts_ * parts_ * columns_ + task % parts_ * strip.columns);
        loops_.reset(kept, strip.columns);
        loops_.merge(kept, lanes, strip.columns);
      }
    }
  }

  void accumulate(Sequence& values, const Strip& strip, int64_t row, Lanes lanes) const {
    const int64_t width = abreast_ * strip.columns;
    const int64_t at_once = strip.columns == plan_.inner ? slab_capacity / width * abreast_ : 1;
    loops_.reset(lanes, width);
    for (const int64_t end = std::min(plan_.length, row + part_length_); row < end;
         row += at_once) {
      const int64_t count = std::min(at_once, end - row) * strip.columns;
      const int64_t first = (strip.item * plan_.length + row) * plan_.inner + strip.first;
      loops_.add(lanes, values.read(first, count), count, width, row, row_of_lane_.data(),
                 abreast_);
    }
    fold(lanes, abreast_, strip.columns);
  }

  /// Merges `rows` rows of lanes into the first, pairwise.
  void fold(Lanes lanes, int64_t rows, int64_t columns) const {
    for (; rows > 1; rows -= rows / 2) {
      loops_.merge(lanes, lanes.from((rows - rows / 2) * columns), rows / 2 * columns);
    }
  }

  void finish(const Strip& strip, Lanes lanes) const {
    const int64_t first = strip.item * plan_.inner + strip.first;
    loops_.finish(plan_.output + first * size_of(plan_.output_type()), lanes, strip.columns,
                  plan_.divisor);
  }

  const ReducePlan& plan_;
  const AccumulatorLoops& loops_;
  const int64_t columns_;  ///< of the widest strip
  const int64_t abreast_;
  const int64_t part_length_;
  const int64_t parts_;
  std::vector<int64_t> row_of_lane_;
};

}  // namespace

void CpuBackend::run(const ReducePlan& plan, Stream& /*stream*/) {
  if (plan.length * plan.inner > largest_without_lanes) {
    Reducer(plan).run();
    return;
  }
  const AccumulatorLoops& loops = find_accumulator_loops(plan.reduction, plan.type());
  for_each_slab(plan, [&](int64_t item, Slab slab) {
    loops.reduce(plan.output + item * plan.inner * size_of(plan.output_type()), slab, plan.divisor);
  });
}

void CpuBackend::run(const ScanPlan& plan, Stream& /*stream*/) {
  const AccumulatorLoops& loops = find_accumulator_loops(plan.reduction, plan.type());
  const auto output_at = [&](int64_t first) { return plan.output + first * size_of(plan.type()); };
  if (plan.length * plan.inner <= largest_without_lanes) {
    for_each_slab(plan, [&](int64_t item, Slab slab) {
      alignas(8) std::array<std::byte, largest_without_lanes * accumulator_bytes> fields;
      const Lanes lanes{fields.data(), largest_without_lanes};
      loops.reset(lanes, plan.inner);
      loops.scan(output_at(item * plan.length * plan.inner), lanes, slab);
    });
    return;
  }
  const int64_t widest = std::min(plan.inner, slab_capacity);
  const auto run_strips = [&](int64_t begin, int64_t end) {
    Sequence values = values_of(plan);
    const LaneMemory memory(widest);
    for (int64_t number = begin; number < end; ++number) {
      const Strip strip(plan, number);
      loops.reset(memory.from(0), strip.columns);
      for (int64_t row = 0, rows = 0; row < plan.length; row += rows) {
        rows = std::min(slab_capacity / widest, plan.length - row);
        const int64_t first = (strip.item * plan.length + row) * plan.inner + strip.first;
        loops.scan(output_at(first), memory.from(0),
                   {values.read(first, rows * strip.columns), 1, rows, strip.columns});
      }
    }
  };
  parallel_for(plan.outer * Strip::per_item(plan), grain(plan, plan.length * widest), run_strips);
}

}  // namespace skr::cpu
