#include "backends/cpu/stencil/sweeper.hpp"

#include <algorithm>

#include "backends/cpu/map/overlap.hpp"
#include "backends/cpu/map/slots.hpp"
#include "base/arithmetic.hpp"
#include "base/interrupt.hpp"
#include "plan/readers.hpp"

namespace skr::cpu {
namespace {

constexpr int64_t cache_line = 64;

int64_t wrap(int64_t index, int64_t extent) {
  if (index >= 0 && index < extent) {
    return index;
  }
  index %= extent;
  return index < 0 ? index + extent : index;
}

int64_t with_halo(const StencilPlan& plan, size_t axis, int64_t extent) {
  return extent + plan.halo(axis).first + plan.halo(axis).second;
}

/// An odd number of cache lines, so that rows fall in different sets.
int64_t pitch_for(int64_t bytes) { return (divide_up(bytes, cache_line) | 1) * cache_line; }

}  // namespace

Sweeper::Sweeper(const StencilPlan& plan, int64_t rows, int64_t columns)
    : plan_(plan),
      expression_(plan.expression),
      most_rows_(with_halo(plan, 1, rows)),
      most_columns_(with_halo(plan, 2, columns)),
      chains_(expression_, {}),
      stages_(plan.timings.size()),
      targets_(plan.outputs.size()) {
  for (size_t i = 0; i < stages_.size(); ++i) {
    Stage& stage = stages_[i];
    const Step& step = *(stage.step = &expression_.steps[i]);
    const StencilPlan::Timing& timing = *(stage.timing = &plan.timings[i]);
    stage.bytes = size_of(step.type);
    if (!timing.is_live || step.kind == Step::Kind::Scalar) {
      continue;
    }
    stage.host = &stage;
    if (!chains_.is_absorbed(i)) {
      order_.push_back(&stage);
    }
    if (stage.links = chains_.links_of(i); !stage.links.empty()) {
      stage.chain = find_chain_loop(step.type);
    } else if (step.kind == Step::Kind::Apply || step.kind == Step::Kind::Cast) {
      stage.loop = find_loop(step);
    }
    const auto distance = [&](size_t axis) {
      return step.kind == Step::Kind::Shift && step.arguments[1] == axis ? step.distance() : 0;
    };
    for (size_t k = 0; k < 3; ++k) {
      const auto [source, age] = timing.taps[k < step.arity() ? k : 0];
      const Stage& read = stages_[source];
      const int columns_in = plan.timings[source].before[2] - timing.before[2] + distance(2);
      const bool is_scalar = expression_.steps[source].kind == Step::Kind::Scalar;
      stage.arguments[k] = {&read, age, distance(1), is_scalar ? 0 : columns_in * read.bytes};
    }
  }
  find_hosts();
  lay_out();
}

/// Spares the copy of an interior into the plane that also has its boundary.
void Sweeper::find_hosts() {
  const std::vector<int> readers = count_readers(expression_);
  for (const Stage* stage : order_) {
    const uint16_t inside = stage->step->arguments[0];
    if (stage->step->kind == Step::Kind::Choose && stage->timing->depth > 0 &&
        readers[inside] == 1 && expression_.steps[inside].kind == Step::Kind::Apply) {
      stages_[inside].host = stage;
    }
  }
}

void Sweeper::lay_out() {
  Slots slots(stages_.size());
  for (const StencilPlan::Output& output : plan_.outputs) {
    slots.keep_to_end(output.step);
  }
  for (size_t i = stages_.size(); i-- > 0;) {
    const Stage& stage = stages_[i];
    for (size_t k = 0; stage.timing->is_live && k < stage.step->arity(); ++k) {
      const Step::Kind kind = stage.step->kind;
      slots.read(stage.timing->taps[k].step, chains_.end_of(i),
                 kind == Step::Kind::Shift || kind == Step::Kind::Choose);
    }
  }
  // Offsets first, from the start of each of three areas: scalars, registers and kept planes.
  const int64_t widest = pitch_for(most_columns_ * widest_value(expression_));
  std::vector<int64_t> offsets(stages_.size());
  std::vector<std::pair<DType, ScalarBits>> scalars{{DType::U8, {}}};
  int64_t kept_bytes = 0;
  size_t kept_rows = 0;
  for (size_t i = 0; i < stages_.size(); ++i) {
    Stage& stage = stages_[i];
    const Step& step = *stage.step;
    const int depth = stage.timing->depth;
    const bool has_register = stage.host == &stage && depth == 0 && !chains_.is_absorbed(i);
    const Slots::Need need = step.arity() > 0 ? Slots::Need::Shared : Slots::Need::Own;
    offsets[i] =
        widest * static_cast<int64_t>(slots.assign(i, has_register ? need : Slots::Need::None));
    if (step.kind == Step::Kind::Scalar) {
      const std::pair scalar(step.type, expression_.bits_of(step));
      const auto number = std::ranges::find(scalars, scalar) - scalars.begin();
      scalars.resize(std::max(scalars.size(), static_cast<size_t>(number) + 1), scalar);
      offsets[i] = widest * number;
    } else if (depth > 0) {
      stage.pitch = pitch_for(most_columns_ * stage.bytes);
      offsets[i] = std::exchange(kept_bytes, kept_bytes + (depth + 1) * most_rows_ * stage.pitch);
      kept_rows += static_cast<size_t>((depth + 1) * most_rows_);
    }
  }
  const int64_t scalar_bytes = widest * static_cast<int64_t>(scalars.size());
  const int64_t register_bytes = widest * static_cast<int64_t>(slots.count());
  const int64_t total = scalar_bytes + register_bytes + kept_bytes;
  memory_ = std::make_unique<std::byte[]>(static_cast<size_t>(total + cache_line));
  zeros_ =
      memory_.get() + (cache_line - static_cast<int64_t>(address_of(memory_.get()) % cache_line));
  changing_ = zeros_ + scalar_bytes;
  end_ = zeros_ + total;
  for (int64_t number = 0; const auto& [type, bits] : scalars) {
    fill(zeros_ + widest * number++, most_columns_, type, bits);
  }
  rows_.assign(kept_rows, zeros_);
  const std::byte** rows = rows_.data();
  for (size_t i = 0; i < stages_.size(); ++i) {
    Stage& stage = stages_[i];
    if (stage.step->kind == Step::Kind::Scalar) {
      stage.values = zeros_ + offsets[i];
    } else if (stage.timing->depth > 0) {
      stage.memory = changing_ + register_bytes + offsets[i];
      stage.rows = std::exchange(rows, rows + (stage.timing->depth + 1) * most_rows_);
    } else {
      stage.memory = changing_ + offsets[i];
    }
  }
}

/// The part of a box that `count` columns from `first` meet, on their way round the torus.
Sweeper::Region Sweeper::region_of(uint16_t box, int64_t first, int64_t count) const {
  const auto span_along = [&](size_t axis) {
    return box == 0 ? Span{0, static_cast<uint64_t>(expression_.shape[axis])}
                    : Span{expression_.box(box).low[axis],
                           static_cast<uint64_t>(expression_.box(box).extent[axis])};
  };
  Region region{span_along(0), span_along(1), {}};
  const Span columns = span_along(2);
  const int64_t period = expression_.shape[2];
  int64_t inside = 0;
  for (int64_t at = 0, column = wrap(first, period); at < count; column = 0) {
    const int64_t length = std::min(count - at, period - column);
    const int64_t low = std::max(column, columns.low);
    const int64_t high =
        std::min(column + length, columns.low + static_cast<int64_t>(columns.extent));
    if (low < high) {
      region.runs.push_back({at + low - column, low, high - low});
      inside += high - low;
    }
    at += length;
  }
  region.fills_row = inside == count;
  if (inside == 0) {
    region.planes.extent = 0;
  }
  return region;
}

void Sweeper::enter(const Box& tile) {
  for (Stage* stage : order_) {
    const int64_t first = tile.low[2] - stage->timing->before[2];
    stage->count = tile.high(2) + stage->timing->after[2] - first;
    stage->needed = region_of(stage->step->box, first, stage->count);
    if (stage->step->kind == Step::Kind::Choose) {
      stage->chosen = region_of(stage->step->arguments[2], first, stage->count);
    }
  }
  for (size_t i = 0; i < targets_.size(); ++i) {
    targets_[i] = region_of(expression_.stores[i].box, tile.low[2], tile.extent[2]);
  }
}

bool Sweeper::is_ours(const std::byte* values) const {
  return address_of(values) - address_of(changing_) < address_of(end_) - address_of(changing_);
}

/// Rows count from the first of the tile's halo.
inline const std::byte* Sweeper::find(const Argument& argument, int64_t row) const {
  const Stage& stage = *argument.stage;
  if (argument.age == 0) {
    return stage.values + argument.bytes;
  }
  const int plane = stage.newest - argument.age;
  return stage.rows[(plane < 0 ? plane + stage.timing->depth + 1 : plane) * most_rows_ + row +
                    argument.row] +
         argument.bytes;
}

const std::byte* Sweeper::load(const Stage& stage, std::byte* out, int64_t wrapped) const {
  const Operand& operand = expression_.operands[stage.step->arguments[0]];
  const int64_t step = operand.strides[2];
  const int64_t start = stage.plane * operand.strides[0] + wrapped * operand.strides[1];
  for (const auto [at, column, length] : stage.needed.runs) {
    const int64_t offset = start + column * step;
    if (operand.data == nullptr) {
      for (int64_t i = 0; i < length; ++i) {
        reinterpret_cast<int64_t*>(out)[at + i] = operand.start + offset + i * step;
      }
    } else if (length == stage.count && step == 1) {
      return displaced(operand.data, offset * stage.bytes);
    } else {
      copy_run(out + at * stage.bytes, displaced(operand.data, offset * stage.bytes), length, step,
               stage.bytes);
    }
  }
  return out;
}

const std::byte* Sweeper::choose(const Stage& stage, std::byte* out, int64_t row,
                                 int64_t wrapped) const {
  if (!stage.chosen.has(stage.plane, wrapped)) {
    return find(stage.arguments[1], row);
  }
  const std::byte* inside = find(stage.arguments[0], row);
  if (stage.chosen.fills_row) {
    return inside;
  }
  const std::byte* outside = find(stage.arguments[1], row);
  int64_t done = 0;
  const auto take_until = [&](int64_t end, const std::byte* from) {
    if (from != out) {
      copy_run(out + done * stage.bytes, from + done * stage.bytes, end - done, 1, stage.bytes);
    }
    done = end;
  };
  for (const Run& run : stage.chosen.runs) {
    take_until(run.at, outside);
    take_until(run.at + run.length, inside);
  }
  take_until(stage.count, outside);
  return out;
}

void Sweeper::take_row(int64_t row, int64_t wrapped, int64_t rows_wanted) {
  const int64_t in_tile = row - plan_.halo(1).first;
  for (Stage* each : order_) {
    Stage& stage = *each;
    const StencilPlan::Timing& timing = *stage.timing;
    const Stage& host = *stage.host;
    const int64_t place = host.rows != nullptr ? host.newest * most_rows_ + row : 0;
    std::byte* out = host.memory + place * host.pitch;
    const auto& [a, b, c] = stage.arguments;
    if (!stage.is_due || in_tile < -timing.before[1] || in_tile >= rows_wanted + timing.after[1] ||
        !stage.needed.rows.has(wrapped)) {
      stage.values = zeros_;
    } else if (stage.chain != nullptr) {
      for (Link& link : stage.links) {
        link.values = find(stages_[link.step].arguments[link.argument], row);
      }
      stage.chain(out, stage.links, stage.count);
      stage.values = out;
    } else if (stage.loop != nullptr) {
      stage.loop(out, find(a, row), find(b, row), find(c, row), stage.count);
      stage.values = out;
    } else if (stage.step->kind == Step::Kind::Shift) {
      stage.values = find(a, row);
    } else if (stage.step->kind == Step::Kind::Choose) {
      stage.values = choose(stage, out, row, wrapped);
    } else {
      stage.values = load(stage, out, wrapped);
    }
    if (stage.rows != nullptr) {
      if (stage.values != out && is_ours(stage.values)) {
        copy_row(out, stage.values, static_cast<size_t>(stage.count * stage.bytes));
        stage.values = out;
      }
      stage.rows[place] = stage.values;
    }
  }
}

void Sweeper::sweep(const Box& tile) {
  enter(tile);
  const Dims& shape = expression_.shape;
  const auto [above, below] = plan_.halo(1);
  for (int64_t time = tile.low[0] - plan_.run_up(); time < tile.high(0); ++time) {
    check_interrupt();
    for (Stage* stage : order_) {
      const StencilPlan::Timing& timing = *stage->timing;
      const int64_t plane = time + timing.lead;
      stage->plane = wrap(plane, shape[0]);
      stage->is_due = plane >= tile.low[0] - timing.before[0] &&
                      plane < tile.high(0) + timing.after[0] &&
                      stage->needed.planes.has(stage->plane);
      stage->newest = stage->newest == timing.depth ? 0 : stage->newest + 1;
    }
    for (int64_t y = tile.low[1] - above; y < tile.high(1) + below; ++y) {
      take_row(y - tile.low[1] + above, wrap(y, shape[1]), tile.extent[1]);
      for (size_t i = 0; i < targets_.size() && y >= tile.low[1] && y < tile.high(1); ++i) {
        const Stage& stage = stages_[plan_.outputs[i].step];
        const int64_t plane = time + plan_.outputs[i].lead;
        if (plane < tile.low[0] || plane >= tile.high(0) || !targets_[i].has(plane, y)) {
          continue;
        }
        const Operand& target = expression_.operands[expression_.stores[i].operand];
        const auto [at, column, length] = targets_[i].runs[0];
        const int64_t skipped =
            stage.step->kind == Step::Kind::Scalar ? 0 : stage.timing->before[2];
        const int64_t offset =
            plane * target.strides[0] + y * target.strides[1] + column * target.strides[2];
        copy_row(displaced(target.data, offset * stage.bytes),
                 stage.values + (skipped + at) * stage.bytes,
                 static_cast<size_t>(length * stage.bytes));
      }
    }
  }
}

}  // namespace skr::cpu
