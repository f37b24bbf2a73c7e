// A few rows at a time go through ordinary reductions and maps, and what those pass to each other
// stays in cache. So the additions are the very ones that a ReducePlan would make.
#include <algorithm>

#include "backends/cpu/cpu_backend.hpp"
#include "backends/cpu/map/tiling.hpp"
#include "base/arithmetic.hpp"
#include "base/parallel.hpp"

namespace skr::cpu {
namespace {

constexpr int64_t block_capacity = 8192;
constexpr int64_t not_kept = -1;

/// One reduction or map over a block. Its operands are still those of the whole plan, but for those
/// with no data that stand for kept values, whose `start` is the place in a thread's scratch.
struct Part {
  Expression expression;
  std::vector<uint8_t> is_kept;  ///< for each operand
  bool is_uniform = false;
  std::optional<uint16_t> reduce;
  uint16_t value = 0;
};

class Parts {
 public:
  Parts(const RowsPlan& plan, const Dims& block)
      : plan_(plan), block_(block), places_(plan.expression.steps.size(), not_kept) {
    for (int number = 0; const RowsPlan::Sweep& sweep : plan.sweeps) {
      add_sweep(sweep, number++);
    }
    SmallVector<uint16_t, 2> results;
    for (const Store& store : plan.expression.stores) {
      if (plan.is_uniform(store)) {
        results.push_back(store.step);
      }
    }
    if (!results.empty()) {
      add_stores(start_part(results, true), true);
    }
  }

  std::span<const Part> all() const { return parts_; }
  int64_t scratch_bytes() const { return scratch_bytes_; }
  int64_t place_of(uint16_t step) const { return places_[step]; }

 private:
  const Step& step_at(uint16_t step) const { return plan_.expression.steps[step]; }

  void make_room(uint16_t step) {
    const int64_t count =
        element_count(block_) / (plan_.roles[step].is_uniform ? block_.back() : 1);
    places_[step] = scratch_bytes_;
    scratch_bytes_ += round_up(count * size_of(step_at(step).type), 64);
  }

  Operand kept_operand(uint16_t step) const {
    Dims extent = block_;
    const bool is_uniform = plan_.roles[step].is_uniform;
    extent.back() = is_uniform ? 1 : extent.back();
    Dims strides = dense_strides(extent);
    strides.back() = is_uniform ? 0 : 1;
    return {nullptr, step_at(step).type, strides, places_[step]};
  }

  static uint16_t add_operand(Part& part, Operand operand, bool is_kept) {
    part.expression.operands.push_back(std::move(operand));
    part.is_kept.push_back(is_kept ? 1 : 0);
    return static_cast<uint16_t>(part.is_kept.size() - 1);
  }

  /// A part that computes the results from operands and kept values. It sets `numbers_`.
  Part& start_part(std::span<const uint16_t> results, bool is_uniform) {
    const Expression& whole = plan_.expression;
    Part& part = parts_.emplace_back();
    part.is_uniform = is_uniform;
    part.expression.scalars = whole.scalars;
    part.expression.boxes = whole.boxes;
    numbers_.assign(whole.steps.size(), 0);
    for (const uint16_t i :
         plan_.steps_for(results, [&](uint16_t step) { return is_kept(step); })) {
      Step step = whole.steps[i];
      if (is_kept(i)) {
        step = {Step::Kind::Load,
                Op::copy,
                step.type,
                step.type,
                {add_operand(part, kept_operand(i), true)}};
      } else if (step.reads_an_operand() || step.kind == Step::Kind::Fetch) {
        uint16_t& operand = step.arguments[step.arity()];
        operand = add_operand(part, whole.operands[operand], false);
      }
      for (size_t k = 0; k < step.arity(); ++k) {
        step.arguments[k] = numbers_[step.arguments[k]];
      }
      numbers_[i] = part.expression.append(step);
    }
    return part;
  }

  bool is_kept(uint16_t step) const { return places_[step] != not_kept; }

  void keep(Part& part, uint16_t step) {
    make_room(step);
    part.expression.stores.push_back({numbers_[step], add_operand(part, kept_operand(step), true)});
  }

  void add_stores(Part& part, bool uniform) {
    for (const Store& store : plan_.expression.stores) {
      if (plan_.is_uniform(store) == uniform) {
        const uint16_t operand = add_operand(part, plan_.expression.operands[store.operand], false);
        part.expression.stores.push_back({numbers_[store.step], operand});
      }
    }
  }

  void add_sweep(const RowsPlan::Sweep& sweep, int number) {
    const std::vector<uint16_t> steps = plan_.steps_for(sweep.results, [&](uint16_t step) {
      return is_kept(step) || plan_.roles[step].is_uniform;
    });
    const auto is_computed = [&](uint16_t step) {
      return !is_kept(step) && step_at(step).arity() > 0;
    };
    SmallVector<uint16_t, 2> uniform;
    std::ranges::copy_if(steps, std::back_inserter(uniform), [&](uint16_t step) {
      return is_computed(step) && plan_.roles[step].is_uniform;
    });
    if (!uniform.empty()) {
      Part& once = start_part(uniform, true);
      for (const uint16_t step : uniform) {
        keep(once, step);
      }
    }
    Part& part = start_part(sweep.results, false);
    for (const uint16_t step : steps) {
      if (is_computed(step) && plan_.roles[step].last > number) {
        keep(part, step);
      }
    }
    if (!sweep.reduce) {
      return add_stores(part, false);
    }
    part.reduce = sweep.reduce;
    part.value = numbers_[sweep.results[0]];
    make_room(*sweep.reduce);
  }

  const RowsPlan& plan_;
  const Dims block_;
  std::vector<int64_t> places_;
  std::vector<uint16_t> numbers_;
  std::vector<Part> parts_;
  int64_t scratch_bytes_ = 0;
};

/// The part's expression over one block.
Expression over(const Part& part, const Tile& block, std::byte* scratch) {
  Expression expression = part.expression;
  expression.shape = block.extent;
  expression.shape.back() = part.is_uniform ? 1 : expression.shape.back();
  for (size_t i = 0; i < expression.operands.size(); ++i) {
    Operand& operand = expression.operands[i];
    if (part.is_kept[i] != 0) {
      operand.data = scratch + operand.start;
    } else if (operand.data != nullptr) {
      operand.data = displaced(operand.data, block.offset(operand.strides) * size_of(operand.type));
    } else {
      operand.start += block.offset(operand.strides);
    }
  }
  for (Box& box : expression.boxes) {
    std::ranges::transform(box.low, block.origin, box.low.begin(), std::minus());
  }
  if (expression.boxes.empty()) {
    expression.simplify();
  }
  return expression;
}

}  // namespace

void CpuBackend::run(const RowsPlan& plan, Stream& stream) {
  const Dims& shape = plan.expression.shape;
  const int64_t length = shape.back();
  // Only the first axis that a block doesn't span may be cut short, so its rows stay consecutive.
  const Tiling blocks(shape,
                      Tiling::best_extent(shape, std::nullopt, std::max(block_capacity, length)));
  const Parts parts(plan, blocks.extent());
  const int64_t grain = tiles_per_task(plan.expression) * tile_capacity / block_capacity;
  parallel_for(blocks.count(), std::max<int64_t>(grain, 1), [&](int64_t begin, int64_t end) {
    const auto memory = std::make_unique_for_overwrite<std::byte[]>(parts.scratch_bytes() + 64);
    std::byte* scratch = memory.get() + (64 - address_of(memory.get()) % 64);
    for (Tile block = blocks.at(begin); begin++ < end; blocks.advance(block)) {
      for (const Part& part : parts.all()) {
        if (!part.reduce) {
          run(MapPlan{over(part, block, scratch), {}}, stream);
          continue;
        }
        const Step& step = plan.expression.steps[*part.reduce];
        run(ReducePlan{{static_cast<Reduction>(step.arguments[1]), over(part, block, scratch),
                        part.value, block.count / length, length, 1, plan.source_bytes,
                        scratch + parts.place_of(*part.reduce)},
                       std::bit_cast<double>(plan.expression.scalars[step.arguments[2]])},
            stream);
      }
    }
  });
}

}  // namespace skr::cpu
