#include "backends/cpu/map/interpreter.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace skr::cpu {
namespace {

constexpr size_t cache_line = 64;

bool is_computed(const Step& step) { return step.arity() > 0; }

template <class T>
void fetch_loop(void* out, const void* offsets, const void* first, const void* /*c*/, int64_t n) {
  for (int64_t i = 0; i < n; ++i) {
    static_cast<T*>(out)[i] = static_cast<const T*>(first)[static_cast<const int64_t*>(offsets)[i]];
  }
}

}  // namespace

Interpreter::Interpreter(const Expression& expression, std::span<const uint16_t> results,
                         int64_t capacity)
    : expression_(expression), states_(expression.steps.size()) {
  const size_t register_bytes = round_up(static_cast<size_t>(capacity) * 8, cache_line);
  // Small registers aren't worth sharing.
  const bool shares = states_.size() * register_bytes + cache_line > near_.size();
  const size_t slots = shares ? assign_slots(results) : states_.size();
  const size_t bytes = slots * register_bytes + cache_line;
  if (bytes > near_.size()) {
    far_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
  }
  std::byte* first = far_ ? far_.get() : near_.data();
  first += cache_line - address_of(first) % cache_line;
  for (size_t i = 0; i < states_.size(); ++i) {
    const Step& step = expression.steps[i];
    State& state = states_[i];
    state.values = state.scratch = first + (shares ? state.slot : i) * register_bytes;
    if (step.kind == Step::Kind::Fetch) {
      state.loop = with_width(size_of(step.type), []<class T>(T) -> Loop { return fetch_loop<T>; });
    } else if (is_computed(step)) {
      state.loop = find_loop(step);
    } else if (step.kind == Step::Kind::Scalar) {
      with_width(size_of(step.type), [&]<class T>(T) {
        std::fill_n(reinterpret_cast<T*>(state.scratch), capacity,
                    static_cast<T>(expression.scalars[step.arguments[0]]));
      });
    }
  }
}

/// Computed values share registers. Scalars and loads keep theirs from tile to tile.
size_t Interpreter::assign_slots(std::span<const uint16_t> results) {
  const auto& steps = expression_.steps;
  for (size_t i = 0; i < steps.size(); ++i) {
    for (size_t argument = 0; argument < steps[i].arity(); ++argument) {
      states_[steps[i].arguments[argument]].last_reader = i;
    }
  }
  for (const uint16_t result : results) {
    states_[result].last_reader = steps.size();
  }
  size_t slots = 0;
  SmallVector<size_t, 8> vacant;
  for (size_t i = 0; i < steps.size(); ++i) {
    if (is_computed(steps[i]) && !vacant.empty()) {
      states_[i].slot = vacant.back();
      vacant.pop_back();
    } else {
      states_[i].slot = slots++;
    }
    for (size_t argument = 0; argument < steps[i].arity(); ++argument) {
      const uint16_t input = steps[i].arguments[argument];
      if (is_computed(steps[input]) && states_[input].last_reader == i) {
        states_[input].last_reader = 0;
        vacant.push_back(states_[input].slot);
      }
    }
  }
  return slots;
}

void Interpreter::load(const Step& step, State& state, const Tile& tile) const {
  const Operand& operand = expression_.operands[step.arguments[0]];
  const int64_t offset = tile.offset(operand.strides);
  const std::byte* first = nullptr;
  if (step.kind == Step::Kind::Load) {
    first = operand.data + offset * size_of(step.type);
    if (tile.is_contiguous_in(operand.strides)) {
      state.values = first;
      return;
    }
  }
  if (!state.gatherer) {
    state.gatherer =
        std::make_unique<Gatherer>(Gatherer{{operand.strides, size_of(step.type)}, nullptr, {}});
  }
  Gatherer& gatherer = *state.gatherer;
  state.values = state.scratch;
  if (step.kind == Step::Kind::Count) {
    gatherer.mover.count(state.scratch, operand.start + offset, tile);
  } else if (first != gatherer.first || tile.extent != gatherer.extent) {
    gatherer.mover.gather(state.scratch, first, tile);
    gatherer.first = first;
    gatherer.extent = tile.extent;
  }
}

void Interpreter::run(const Tile& tile, std::byte* destination) {
  for (size_t i = 0; i < states_.size(); ++i) {
    const Step& step = expression_.steps[i];
    State& state = states_[i];
    if (state.loop != nullptr) {
      std::byte* out =
          destination != nullptr && i + 1 == states_.size() ? destination : state.scratch;
      const auto [a, b, c] = step.arguments;
      const std::byte* second = step.kind == Step::Kind::Fetch
                                    ? reinterpret_cast<const std::byte*>(expression_.scalars[b])
                                    : states_[b].values;
      state.loop(out, states_[a].values, second, states_[c].values, tile.count);
      state.values = out;
    } else if (step.kind != Step::Kind::Scalar) {
      load(step, state, tile);
    }
  }
}

}  // namespace skr::cpu
