// Reductions and scans of [outer, length, inner].
//
// The work is cut into strips of columns, and a long reduction also into parts, by the extents
// alone. A strip gives each column a lane. Where that is too few lanes, it takes several rows
// abreast and merges their lanes at the end.
#include <bit>
#include <cstring>

#include "backends/cpu/cpu_backend.hpp"
#include "backends/cpu/map/sequence.hpp"
#include "backends/cpu/reduce/accumulator_loops.hpp"
#include "base/interrupt.hpp"
#include "base/parallel.hpp"

namespace skr::cpu {
namespace {

constexpr int64_t slab_capacity = 1024;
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

/// How many values to ask for at once, which has no bearing on the order of the additions.
int64_t read_capacity(const Accumulation& plan) {
  return std::max(slab_capacity, tile_capacity_for(plan.expression));
}

Sequence values_of(const Accumulation& plan) {
  return {plan.expression, plan.value,
          std::min(read_capacity(plan), plan.outer * plan.length * plan.inner)};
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
  Reducer(const ReducePlan& plan, const AccumulatorLoops& loops, DType output_type)
      : plan_(plan),
        loops_(loops),
        output_bytes_(size_of(output_type)),
        capacity_(read_capacity(plan)),
        columns_(std::min(plan.inner, slab_capacity)),
        abreast_(static_cast<int64_t>(
            std::bit_ceil(static_cast<uint64_t>(divide_up(run_lanes, plan.inner))))),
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
      const int64_t row = task % parts_ * part_length_;
      plan_.inner == 1 ? accumulate_run(values, strip.item, row, lanes)
                       : accumulate(values, strip, row, lanes);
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

  void accumulate_run(Sequence& values, int64_t item, int64_t first, Lanes lanes) const {
    const int64_t end = std::min(plan_.length, first + part_length_);
    for (int64_t at = first, count = 0; at < end; at += count) {
      count = std::min(capacity_, end - at);
      const std::byte* read = values.read(item * plan_.length + at, count);
      if (const std::byte* answer = find_answer(read, count)) {
        return loops_.add_run(lanes, {answer, 1, at, true, true});
      }
      loops_.add_run(lanes, {read, count, at, at == first, at + count == end});
    }
  }

  /// A bool among the first few that answers an "any" or an "all", so that no more need be read.
  const std::byte* find_answer(const std::byte* values, int64_t count) const {
    const bool is_any = plan_.reduction == Reduction::Max;
    if (plan_.type() != DType::Bool || !(is_any || plan_.reduction == Reduction::Min) ||
        !plan_.expression.stores.empty()) {
      return nullptr;
    }
    const auto few = static_cast<size_t>(std::min(count, slab_capacity));
    return static_cast<const std::byte*>(std::memchr(values, is_any ? 1 : 0, few));
  }

  void accumulate(Sequence& values, const Strip& strip, int64_t row, Lanes lanes) const {
    const int64_t width = abreast_ * strip.columns;
    const int64_t at_once = strip.columns == plan_.inner ? capacity_ / width * abreast_ : 1;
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
    loops_.finish(plan_.output + first * output_bytes_, lanes, strip.columns, plan_.divisor);
  }

  const ReducePlan& plan_;
  const AccumulatorLoops& loops_;
  const int64_t output_bytes_;
  const int64_t capacity_;
  const int64_t columns_;  ///< of the widest strip
  const int64_t abreast_;
  const int64_t part_length_;
  const int64_t parts_;
  std::vector<int64_t> row_of_lane_;
};

/// Turns each slab so that its many short reductions lie side by side, with a lane each. They add
/// in the order of the `reduce` loop, which can't be vectorised.
void reduce_abreast(const ReducePlan& plan, const AccumulatorLoops& loops) {
  static constexpr std::array<int64_t, slab_capacity> offsets{};
  for_each_slab(plan, [&](int64_t item, Slab slab) {
    alignas(64) std::array<std::byte, slab_capacity * sizeof(ScalarBits)> turned;
    alignas(64) std::array<std::byte, slab_capacity / 2 * accumulator_bytes> fields;
    const int64_t width = slab.outer * slab.inner;
    const Lanes lanes{fields.data(), round_up(width, 8)};
    copy_box(turned.data(), {width, slab.inner, 1}, slab.values,
             {slab.inner, slab.length * slab.inner, 1}, {slab.length, slab.outer, slab.inner},
             size_of(plan.type()));
    loops.reset(lanes, width);
    loops.add(lanes, turned.data(), width * slab.length, width, 0, offsets.data(), 1);
    loops.finish(plan.output + item * plan.inner * size_of(plan.output_type()), lanes, width,
                 plan.divisor);
  });
}

/// Whether it adds up long runs of unsigned bytes, which its last step widens for that alone.
bool sums_bytes(const ReducePlan& plan) {
  const Step& last = plan.expression.steps.back();
  return plan.reduction == Reduction::Sum && plan.inner == 1 &&
         plan.length > largest_without_lanes && plan.value + 1U == plan.expression.steps.size() &&
         last.kind == Step::Kind::Cast && is_integer(last.type) && size_of(last.type) == 8 &&
         (last.working == DType::U8 || last.working == DType::Bool) &&
         std::ranges::find(plan.expression.stores, plan.value, &Store::step) ==
             plan.expression.stores.end();
}

}  // namespace

void CpuBackend::run(const ReducePlan& plan, Stream& /*stream*/) {
  if (sums_bytes(plan)) {
    ReducePlan narrow = plan;
    narrow.value = narrow.expression.steps.back().arguments[0];
    narrow.expression.steps.pop_back();
    return Reducer(narrow, find_byte_sum_loops(), plan.output_type()).run();
  }
  const AccumulatorLoops& loops = find_accumulator_loops(plan.reduction, plan.type());
  if (plan.length * plan.inner > largest_without_lanes) {
    return Reducer(plan, loops, plan.output_type()).run();
  }
  // A plain total's one instruction for each value costs less than turning it.
  const bool is_plain = plan.reduction == Reduction::Product ||
                        (plan.reduction <= Reduction::Mean && real_of(plan.type()) != DType::F64);
  if (!is_plain && plan.length > 1 && plan.outer >= run_lanes) {
    return reduce_abreast(plan, loops);
  }
  for_each_slab(plan, [&](int64_t item, Slab slab) {
    loops.reduce(plan.output + item * plan.inner * size_of(plan.output_type()), slab, plan.divisor);
  });
}

void CpuBackend::run(const ScanPlan& plan, Stream& stream) {
  // A map can take a transposed operand tile by tile. The scan then runs on its copy, in place.
  if (plan.expression.reads_across_rows() && plan.expression.shape.size() > 1) {
    MapPlan copy{plan.expression, {}};
    copy.expression.add_store(plan.value, plan.output, dense_strides(plan.expression.shape));
    run(copy, stream);
    ScanPlan dense = plan;
    dense.expression = {};
    dense.expression.shape = {element_count(plan.expression.shape)};
    dense.expression.operands.push_back({plan.output, plan.type(), {1}});
    dense.value = dense.expression.append({Step::Kind::Load, Op::copy, plan.type(), plan.type()});
    return run(dense, stream);
  }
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
  const int64_t capacity = read_capacity(plan);
  const auto run_strips = [&](int64_t begin, int64_t end) {
    Sequence values = values_of(plan);
    const LaneMemory memory(widest);
    for (int64_t number = begin; number < end; ++number) {
      const Strip strip(plan, number);
      loops.reset(memory.from(0), strip.columns);
      for (int64_t row = 0, rows = 0; row < plan.length; row += rows) {
        check_interrupt();
        rows = widest < plan.inner ? 1 : std::min(capacity / widest, plan.length - row);
        const int64_t first = (strip.item * plan.length + row) * plan.inner + strip.first;
        loops.scan(output_at(first), memory.from(0),
                   {values.read(first, rows * strip.columns), 1, rows, strip.columns});
      }
    }
  };
  parallel_for(plan.outer * Strip::per_item(plan), grain(plan, plan.length * widest), run_strips);
}

}  // namespace skr::cpu
