#include "backends/cpu/map/sequence.hpp"

#include <cstring>

namespace skr::cpu {

Sequence::Sequence(const Expression& expression, uint16_t value, int64_t capacity)
    : shape_(expression.shape),
      value_(value),
      element_bytes_(size_of(expression.steps[value].type)),
      tile_{shape_, shape_} {
  if (expression.steps.size() == 1 && expression.steps[0].kind == Step::Kind::Load &&
      expression.stores.empty()) {
    const Operand& operand = expression.operands[expression.steps[0].arguments[0]];
    dense_ = tile_.is_contiguous_in(operand.strides) ? operand.data : nullptr;
  }
  if (dense_ == nullptr) {
    interpreter_.emplace(expression, std::span(&value_, 1), capacity);
  }
}

/// The largest tile that holds consecutive positions from `first`.
void Sequence::place_tile(int64_t first, int64_t most) {
  tile_.count = 1;
  bool whole_so_far = true;
  for (size_t axis = shape_.size(); axis-- > 0;) {
    tile_.origin[axis] = axis == 0 ? first : first % shape_[axis];
    first = axis == 0 ? 0 : first / shape_[axis];
    tile_.extent[axis] =
        whole_so_far ? std::min(shape_[axis] - tile_.origin[axis], most / tile_.count) : 1;
    tile_.count *= tile_.extent[axis];
    whole_so_far = whole_so_far && tile_.extent[axis] == shape_[axis];
  }
}

const std::byte* Sequence::read(int64_t first, int64_t count) {
  if (!interpreter_) {
    return dense_ + first * element_bytes_;
  }
  Interpreter& interpreter = *interpreter_;
  for (int64_t done = 0; done < count; done += tile_.count) {
    place_tile(first + done, count - done);
    interpreter.run(tile_);
    if (tile_.count == count) {
      return interpreter.values(value_);
    }
    joined_.resize(std::max(joined_.size(), static_cast<size_t>(count * element_bytes_)));
    std::memcpy(joined_.data() + done * element_bytes_, interpreter.values(value_),
                static_cast<size_t>(tile_.count * element_bytes_));
  }
  return joined_.data();
}

}  // namespace skr::cpu
