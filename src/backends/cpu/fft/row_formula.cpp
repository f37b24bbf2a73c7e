#include "backends/cpu/fft/row_formula.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/parallel.hpp"

namespace skr::cpu {
namespace {

Expression storing_producer(const FftPlan& plan) {
  Expression producer = plan.producer;
  producer.add_store(plan.input_value, nullptr, dense_strides(producer.shape));
  return producer;
}

/// A row of 2^k + 1 frequencies mustn't leave one for a tile of its own.
int64_t capacity_in_even_parts(const Expression& expression) {
  const int64_t usual = tile_capacity_for(expression);
  const int64_t length = expression.shape.back();
  return length > usual ? divide_up(length, length / usual)
                        : std::min(usual, element_count(expression.shape));
}

/// The largest box whose positions are the first of these.
Tile leading_tile(const Dims& shape, int64_t position, int64_t count) {
  Tile tile{index_at(position, shape), Dims(shape.size(), 1), 1};
  for (size_t axis = shape.size(); axis-- > 0;) {
    tile.extent[axis] = std::min(shape[axis] - tile.origin[axis], count / tile.count);
    tile.count *= tile.extent[axis];
    if (tile.extent[axis] != shape[axis]) {
      break;
    }
  }
  return tile;
}

}  // namespace

RowFormula::RowFormula(const FftPlan& plan, Role role)
    : plan_(plan),
      role_(role),
      element_bytes_(
          size_of(role == Role::Producer ? plan.core.input_type() : plan.core.output_type())),
      expression_(role == Role::Producer ? storing_producer(plan) : plan.expression),
      capacity_(capacity_in_even_parts(expression_)),
      interpreter_(expression_, {}, capacity_) {}

void RowFormula::run(int64_t first_row, int64_t rows, std::byte* buffer) {
  constexpr int64_t positions_per_task = int64_t{1} << 16;
  const int64_t first = first_row * expression_.shape.back();
  const int64_t count = rows * expression_.shape.back();
  buffer = displaced(buffer, -first * element_bytes_);
  if (count <= positions_per_task) {
    return run_range(first, first + count, buffer);
  }
  parallel_for(count, positions_per_task, [&](int64_t begin, int64_t end) {
    RowFormula(plan_, role_).run_range(first + begin, first + end, buffer);
  });
}

void RowFormula::run_range(int64_t begin, int64_t end, std::byte* buffer) {
  if (role_ == Role::Producer) {
    expression_.operands.back().data = buffer;
  }
  while (begin < end) {
    const Tile tile = leading_tile(expression_.shape, begin, std::min(capacity_, end - begin));
    interpreter_.run(tile, displaced(buffer, begin * element_bytes_));
    begin += tile.count;
  }
}

}  // namespace skr::cpu
