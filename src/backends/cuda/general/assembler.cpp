#include "backends/cuda/general/assembler.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "backends/cuda/general/general_source.hpp"
#include "base/arithmetic.hpp"

namespace skr::cuda {
namespace {

using portable::GeneralFrame;

/// The slot of instructions that have no value.
constexpr uint8_t discarded = 0;
static_assert(GeneralFrame::most_slots <= 64);

void require_room(bool has_room) {
  if (!has_room) {
    throw Assembler::TooLarge();
  }
}

uint8_t box_byte(uint16_t box) { return static_cast<uint8_t>(box); }

}  // namespace

uint16_t under_shifts(const Expression& expression, uint16_t step) {
  while (expression.steps[step].kind == Step::Kind::Shift) {
    step = expression.steps[step].arguments[0];
  }
  return step;
}

uint16_t Assembler::add_words(const void* data, size_t bytes) {
  const size_t count = divide_up(bytes, 8);
  require_room(words_ + count <= GeneralFrame::most_words);
  std::memcpy(frame.words + words_, data, bytes);
  return std::exchange(words_, static_cast<uint16_t>(words_ + count));
}

void Assembler::take_up(const Expression& expression) {
  require_room(expression.shape.size() <= GeneralFrame::most_axes && expression.boxes.size() < 256);
  expression_ = &expression;
  given_.clear();
  kept_.clear();
  operand_words_.assign(expression.operands.size(), 0);
  common_.rank = static_cast<uint8_t>(expression.shape.size());
  common_.accumulator = portable::Section::no_accumulator;
  common_.shape = words_;
  for (const int64_t extent : expression.shape) {
    const portable::Divisor divisor = divisor_of(extent, true);
    add_words(&divisor, sizeof divisor);
  }
  common_.boxes = words_;
  for (const Box& box : expression.boxes) {
    add_words(box.low.data(), 8 * box.low.size());
    add_words(box.extent.data(), 8 * box.extent.size());
  }
}

uint16_t Assembler::operand_word(uint16_t operand) {
  if (operand_words_[operand] == 0) {
    const Operand& found = expression_->operands[operand];
    operand_words_[operand] = found.data != nullptr
                                  ? add_words(static_cast<const void*>(&found.data), 8)
                                  : add_words(&found.start, 8);
    add_words(found.strides.data(), 8 * found.strides.size());
  }
  return operand_words_[operand];
}

void Assembler::emit(uint8_t code, DType type, Instruction rest) {
  require_room(instructions_ < GeneralFrame::most_instructions);
  rest.code = code;
  rest.format = format_of(type);
  frame.has_complex |= is_complex(type) || code == static_cast<uint8_t>(Op::complex) ? 1 : 0;
  frame.code[instructions_++] = rest;
}

/// Whether its instructions read no slot.
bool Assembler::is_leaf(uint16_t step) const {
  const Step& found = expression_->steps[step];
  return found.arity() == 0 || found.kind == Step::Kind::Shift || given_.contains(step) ||
         kept_.contains(step);
}

void Assembler::emit_leaf(uint16_t step, uint8_t to) {
  const Step& found = expression_->steps[step];
  Instruction rest{};
  rest.to = to;
  uint8_t code = Instruction::given;
  if (kept_.contains(step)) {
    code = Instruction::load;
    rest.word = operand_word(kept_.at(step));
  } else if (found.reads_an_operand()) {
    code = found.kind == Step::Kind::Load ? Instruction::load : Instruction::count;
    rest.word = operand_word(found.arguments[0]);
    rest.c = found.kind == Step::Kind::Load ? box_byte(found.box) : 0;
  } else if (found.kind == Step::Kind::Scalar) {
    code = Instruction::constant;
    ScalarBits words = expression_->bits_of(found);
    if (found.type == DType::CF32) {
      words = {words[0] & UINT32_MAX, words[0] >> 32};
    }
    rest.word = add_words(words.data(), is_complex(found.type) ? 16 : 8);
  } else if (found.kind != Step::Kind::Window) {
    rest.word = given_.at(step);
  }
  emit(code, found.type, rest);
}

/// What is shifted must be a leaf. It is read with the position moved there, and then moved back.
void Assembler::emit_shift(uint16_t step, uint8_t to) {
  const Expression& expression = *expression_;
  Dims distances(expression.shape.size(), 0);
  for (; expression.steps[step].kind == Step::Kind::Shift;
       step = expression.steps[step].arguments[0]) {
    distances[expression.steps[step].arguments[1]] += expression.steps[step].distance();
  }
  const auto move = [&](int64_t direction) {
    for (size_t axis = 0; axis < distances.size(); ++axis) {
      if (const int64_t distance = distances[axis] % expression.shape[axis]; distance != 0) {
        emit(Instruction::move, DType::I64,
             {{},
              {},
              discarded,
              0,
              0,
              static_cast<uint8_t>(axis),
              static_cast<uint16_t>(direction * distance)});
      }
    }
  };
  move(1);
  emit_leaf(step, to);
  move(-1);
}

void Assembler::emit_step(uint16_t step, std::span<const uint8_t> slots) {
  const Step& found = expression_->steps[step];
  if (is_leaf(step)) {
    return emit_shift(step, slots[step]);
  }
  const auto slot = [&](size_t k) {
    return k < found.arity() ? slots[found.arguments[k]] : discarded;
  };
  Instruction rest{{}, {}, slots[step], slot(0), slot(1), slot(2), 0};
  if (found.kind == Step::Kind::Apply) {
    emit(static_cast<uint8_t>(found.op), found.working, rest);
  } else if (found.kind == Step::Kind::Cast) {
    rest.word = format_of(expression_->steps[found.arguments[0]].type).wide();
    emit(Instruction::convert, found.type, rest);
  } else if (found.kind == Step::Kind::Choose) {
    rest.c = box_byte(found.arguments[2]);
    emit(Instruction::choose, found.type, rest);
  } else {
    rest.c = box_byte(found.box);
    rest.word = operand_word(found.arguments[1]);
    emit(Instruction::fetch, found.type, rest);
  }
}

portable::Section& Assembler::add_section(const Goals& goals) {
  require_room(frame.section_count < GeneralFrame::most_sections);
  const auto& steps = expression_->steps;
  const size_t end = steps.size();
  // 0 for a step that isn't needed, since the first reads nothing.
  std::vector<size_t> last_reader(end);
  for (const Store& store : goals.stores) {
    last_reader[store.step] = end;
  }
  for (const uint16_t step : goals.scattered) {
    last_reader[step] = end;
  }
  if (goals.result) {
    last_reader[*goals.result] = end;
  }
  const auto arguments_of = [&](size_t step) {
    return std::span(steps[step].arguments)
        .first(is_leaf(static_cast<uint16_t>(step)) ? 0 : steps[step].arity());
  };
  for (size_t step = end; step-- > 0;) {
    for (const uint16_t argument : arguments_of(step)) {
      last_reader[argument] = std::max(last_reader[argument], last_reader[step] != 0 ? step : 0);
    }
  }

  portable::Section& section = frame.sections[frame.section_count++] = common_;
  section.first = instructions_;
  std::vector<uint8_t> slots(end);
  uint64_t taken = uint64_t{1} << discarded;
  for (size_t step = 0; step < end; ++step) {
    if (last_reader[step] == 0) {
      continue;
    }
    for (const uint16_t argument : arguments_of(step)) {
      taken &= ~(last_reader[argument] == step ? uint64_t{1} << slots[argument] : 0);
    }
    require_room(std::countr_one(taken) < GeneralFrame::most_slots);
    slots[step] = static_cast<uint8_t>(std::countr_one(taken));
    taken |= uint64_t{1} << slots[step];
    emit_step(static_cast<uint16_t>(step), slots);
  }
  // These come last, since a target may be what a load reads.
  for (const Store& store : goals.stores) {
    emit(Instruction::store, steps[store.step].type,
         {{},
          {},
          discarded,
          slots[store.step],
          0,
          box_byte(store.box),
          operand_word(store.operand)});
  }
  if (const std::span<const uint16_t> three = goals.scattered; !three.empty()) {
    emit(Instruction::scatter, steps[three[0]].type,
         {{},
          {},
          discarded,
          slots[three[0]],
          slots[three[1]],
          slots[three[2]],
          add_words(static_cast<const void*>(&goals.target), 8)});
  }
  section.end = instructions_;
  section.result = goals.result ? slots[*goals.result] : discarded;
  return section;
}

}  // namespace skr::cuda
