#include "backends/cpu/map/interpreter.hpp"

#include <algorithm>
#include <cstring>

#include "backends/cpu/map/slots.hpp"
#include "base/arithmetic.hpp"

namespace skr::cpu {
namespace {

constexpr size_t cache_line = 64;

std::byte* tile_start(const Operand& operand, const Tile& tile) {
  return displaced(operand.data, tile.offset(operand.strides) * size_of(operand.type));
}

/// Whether a tile is one plane of rows that are each long enough to be worth a call of a chain.
bool is_plane_of_long_rows(const Tile& tile, int64_t element_bytes) {
  constexpr int64_t shortest_row_bytes = 512;
  const size_t rank = tile.extent.size();
  return rank >= 2 && tile.extent[rank - 1] * element_bytes >= shortest_row_bytes &&
         tile.extent[rank - 1] * tile.extent[rank - 2] == tile.count;
}

}  // namespace

Interpreter::Interpreter(const Expression& expression, std::span<const uint16_t> results,
                         int64_t capacity)
    : expression_(expression),
      states_(expression.steps.size()),
      overlaps_(expression.boxes.size() + 1) {
  constexpr int64_t fewest_worth_chains = 4096;
  if (expression.steps.size() > 4 && element_count(expression.shape) >= fewest_worth_chains) {
    chains_.emplace(expression, results);
  }
  const size_t register_bytes =
      round_up(static_cast<size_t>(capacity * widest_value(expression)), cache_line);
  // Small registers aren't worth sharing.
  const bool shares = states_.size() * register_bytes + cache_line > near_.size();
  const size_t slots = shares ? assign_slots(results) : states_.size();
  const size_t bytes = slots * register_bytes + cache_line;
  if (bytes > near_.size()) {
    far_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
  }
  std::byte* first = far_ ? far_.get() : near_.data();
  if (!expression.boxes.empty()) {
    std::memset(first, 0, bytes);  // what lies outside a box is computed with, though never used
  }
  first += cache_line - address_of(first) % cache_line;
  for (size_t i = 0; i < states_.size(); ++i) {
    const Step& step = expression.steps[i];
    State& state = states_[i];
    state.values = state.out = state.scratch = first + (shares ? state.slot : i) * register_bytes;
    state.feeds_chains = chains_ && chains_->feeds_only_chains(i);
    if (chains_ && (chains_->is_absorbed(i) || !chains_->links_of(i).empty())) {
      state.chain = chains_->is_absorbed(i) ? nullptr : find_chain_loop(step.type);
    } else if (step.kind == Step::Kind::Apply || step.kind == Step::Kind::Cast) {
      const Loop by_scalar = find_scalar_loop(step, expression);
      state.loop = by_scalar != nullptr ? by_scalar : find_loop(step);
    } else if (step.kind == Step::Kind::Scalar) {
      fill(state.scratch, capacity, step.type, expression.bits_of(step));
    }
  }
}

/// Computed values share registers. Scalars and loads keep theirs from tile to tile.
size_t Interpreter::assign_slots(std::span<const uint16_t> results) {
  const auto& steps = expression_.steps;
  Slots slots(steps.size());
  for (const uint16_t result : results) {
    slots.keep_to_end(result);
  }
  for (const Store& each : expression_.stores) {
    slots.keep_to_end(each.step);
  }
  for (size_t i = steps.size(); i-- > 0;) {
    for (size_t k = steps[i].arity(); k-- > 0;) {
      slots.read(steps[i].arguments[k], chains_ ? chains_->end_of(i) : i,
                 steps[i].kind == Step::Kind::Choose);
    }
  }
  for (size_t i = 0; i < steps.size(); ++i) {
    const Slots::Need need = steps[i].arity() > 0 ? Slots::Need::Shared : Slots::Need::Own;
    states_[i].slot =
        slots.assign(i, chains_ && chains_->is_absorbed(i) ? Slots::Need::None : need);
  }
  return slots.count();
}

void Interpreter::run_chain(std::span<Link> links, State& state, const Tile& tile,
                            int64_t bytes) const {
  const auto source_of = [&](const Link& link) -> const State& {
    return states_[expression_.steps[link.step].arguments[link.argument]];
  };
  bool has_gaps = false;
  for (Link& link : links) {
    link.values = source_of(link).values;
    has_gaps = has_gaps || source_of(link).pitch != 0;
  }
  state.values = state.out;
  if (!has_gaps) {
    return state.chain(state.out, links, tile.count);
  }
  const int64_t length = tile.extent.back();
  for (int64_t done = 0; done < tile.count; done += length) {
    state.chain(state.out + done * bytes, links, length);
    for (Link& link : links) {
      const int64_t pitch = source_of(link).pitch;
      link.values = displaced(link.values, pitch != 0 ? pitch : length * bytes);
    }
  }
}

void Interpreter::load(const Step& step, State& state, const Tile& tile) const {
  state.pitch = 0;
  if (!overlaps_[step.box].is_whole()) {
    return load_part(step, state, tile);
  }
  const Operand& operand = expression_.operands[step.arguments[0]];
  const std::byte* first = tile_start(operand, tile);
  if (tile.is_contiguous_in(operand.strides)) {
    state.values = first;
    return;
  }
  if (state.feeds_chains && is_plane_of_long_rows(tile, size_of(step.type)) &&
      operand.strides.back() == 1 && operand.strides[operand.strides.size() - 2] != 0) {
    state.values = first;
    state.pitch = operand.strides[operand.strides.size() - 2] * size_of(step.type);
    return;
  }
  if (!state.gatherer) {
    state.gatherer = std::make_unique<Gatherer>();
  }
  Gatherer& gatherer = *state.gatherer;
  state.values = state.scratch;
  if (first != gatherer.first || tile.extent != gatherer.extent) {
    copy_box(state.scratch, dense_strides(tile.extent), first, operand.strides, tile.extent,
             size_of(step.type));
    gatherer.first = first;
    gatherer.extent = tile.extent;
  }
}

void Interpreter::load_part(const Step& step, State& state, const Tile& tile) const {
  const Operand& operand = expression_.operands[step.arguments[0]];
  const int64_t bytes = size_of(step.type);
  const Dims packing = dense_strides(tile.extent);
  overlaps_[step.box].with_inside([&](const Dims& origin, const Dims& extent) {
    copy_box(state.scratch + offset_of(origin, packing) * bytes, packing,
             displaced(tile_start(operand, tile), offset_of(origin, operand.strides) * bytes),
             operand.strides, extent, bytes);
  });
  state.values = state.scratch;
  if (state.gatherer) {
    state.gatherer->first = nullptr;
  }
}

void Interpreter::count(const Step& step, State& state, const Tile& tile) const {
  const Operand& operand = expression_.operands[step.arguments[0]];
  if (!state.gatherer) {
    state.gatherer = std::make_unique<Gatherer>();
  }
  std::vector<int64_t>& offsets = state.gatherer->offsets;
  if (tile.extent != state.gatherer->extent) {
    state.gatherer->extent = tile.extent;
    offsets.resize(static_cast<size_t>(tile.count));
    // Each axis repeats the table of those after it, a stride further on each time.
    int64_t* table = offsets.data();
    int64_t done = 1;
    for (size_t axis = tile.extent.size(); axis-- > 0; done *= tile.extent[axis]) {
      const int64_t stride = operand.strides[axis];
      for (int64_t i = done, end = done * tile.extent[axis]; i < end; ++i) {
        table[i] = table[i - done] + stride;
      }
    }
  }
  copy_offsets(reinterpret_cast<int64_t*>(state.scratch), offsets,
               operand.start + tile.offset(operand.strides));
  state.values = state.scratch;
}

void Interpreter::fetch(const Step& step, State& state, const Tile& tile) const {
  const Operand& operand = expression_.operands[step.arguments[1]];
  const auto* offsets = reinterpret_cast<const int64_t*>(values(step.arguments[0]));
  with_width(size_of(step.type), [&]<class T>(T) {
    T* to = reinterpret_cast<T*>(state.out);
    const T* from = reinterpret_cast<const T*>(operand.data);
    const auto run = [=](int64_t at, int64_t length, int64_t /*offset*/) {
      for (int64_t i = at; i < at + length; ++i) {
        to[i] = from[offsets[i]];
      }
    };
    const Overlap& overlap = overlaps_[step.box];
    overlap.is_whole() ? run(0, tile.count, 0) : overlap.for_each_run(tile, operand.strides, run);
  });
  state.values = state.out;
}

void Interpreter::choose(const Step& step, State& state, const Tile& tile) const {
  const std::byte* inside = values(step.arguments[0]);
  const std::byte* outside = values(step.arguments[1]);
  const Overlap& overlap = overlaps_[step.arguments[2]];
  if (overlap.is_whole() || overlap.is_empty()) {
    state.values = overlap.is_whole() ? inside : outside;
    return;
  }
  const int64_t bytes = size_of(step.type);
  const Dims packing = dense_strides(tile.extent);
  const auto taking = [&](const std::byte* from) {
    return [&, from](const Dims& origin, const Dims& extent) {
      const int64_t at = offset_of(origin, packing) * bytes;
      copy_box(state.out + at, packing, from + at, packing, extent, bytes);
    };
  };
  overlap.with_inside(taking(inside));
  overlap.for_each_outside(tile, taking(outside));
  state.values = state.out;
}

void Interpreter::store(const Tile& tile) {
  for (const Store& each : expression_.stores) {
    const Operand& target = expression_.operands[each.operand];
    std::byte* first = tile_start(target, tile);
    State& state = states_[each.step];
    state.out = state.scratch;
    if (!tile.is_contiguous_in(target.strides)) {
      copy_box(first, target.strides, state.values, dense_strides(tile.extent), tile.extent,
               size_of(target.type));
    } else if (state.values != first) {
      copy_row(first, state.values, static_cast<size_t>(tile.count * size_of(target.type)));
    }
  }
}

void Interpreter::run(const Tile& tile, const std::byte* window) {
  for (size_t i = 0; i < expression_.boxes.size(); ++i) {
    overlaps_[i + 1].find(tile, expression_.boxes[i]);
  }
  for (const Store& each : expression_.stores) {
    if (const Operand& target = expression_.operands[each.operand];
        tile.is_contiguous_in(target.strides)) {
      states_[each.step].out = tile_start(target, tile);
    }
  }
  for (size_t i = 0; i < states_.size(); ++i) {
    const Step& step = expression_.steps[i];
    State& state = states_[i];
    if (step.box != 0 && overlaps_[step.box].is_empty()) {
      state.values = state.scratch;
      state.pitch = 0;
    } else if (state.loop != nullptr) {
      const auto [a, b, c] = step.arguments;
      state.loop(state.out, values(a), values(b), values(c), tile.count);
      state.values = state.out;
    } else if (state.chain != nullptr && chains_) {
      run_chain(chains_->links_of(i), state, tile, size_of(step.type));
    } else if (step.kind == Step::Kind::Load) {
      load(step, state, tile);
    } else if (step.kind == Step::Kind::Count) {
      count(step, state, tile);
    } else if (step.kind == Step::Kind::Fetch) {
      fetch(step, state, tile);
    } else if (step.kind == Step::Kind::Choose) {
      choose(step, state, tile);
    } else if (step.kind == Step::Kind::Window) {
      state.values = window;
    }
  }
  store(tile);
}

}  // namespace skr::cpu
