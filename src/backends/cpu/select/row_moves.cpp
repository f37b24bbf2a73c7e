#include "backends/cpu/select/row_moves.hpp"

#include <algorithm>

#include "backends/cpu/map/interpreter.hpp"
#include "base/arithmetic.hpp"
#include "base/parallel.hpp"

namespace skr::cpu {
namespace {

/// How much a step's value grows from each position to the next along the last axis, if that is the
/// same everywhere.
std::optional<int64_t> slope_of(const Expression& expression, uint16_t last) {
  SmallVector<std::optional<int64_t>, 24> slopes;
  for (size_t i = 0; i <= last; ++i) {
    const Step& step = expression.steps[i];
    const auto operands = std::span(step.arguments).first(step.arity());
    std::optional<int64_t> slope;
    if (step.reads_an_operand()) {
      const int64_t stride = expression.operands[step.arguments[0]].strides.back();
      slope = stride == 0 || step.kind == Step::Kind::Count ? std::optional(stride) : std::nullopt;
    } else if (std::ranges::all_of(operands, [&](uint16_t k) { return slopes[k] == 0; })) {
      slope = 0;
    } else if (step.kind == Step::Kind::Apply && step.op == Op::add &&
               std::ranges::any_of(operands, [&](uint16_t k) { return slopes[k] == 0; })) {
      slope = slopes[operands[slopes[operands[0]] == 0 ? 1 : 0]];
    }
    slopes.push_back(step.type == DType::I64 || slope == 0 ? slope : std::nullopt);
  }
  return slopes.back();
}

bool has_rows(const Expression& expression) {
  constexpr int64_t shortest = 8;
  constexpr int64_t fewest_elements = 1024;
  return expression.shape.back() >= shortest && expression.boxes.empty() &&
         element_count(expression.shape) >= fewest_elements;
}

class RowMover {
 public:
  /// Where one side's rows lie.
  struct Side {
    std::byte* data;
    uint16_t offset;  ///< the step that has each row's
    int64_t stride;
  };

  RowMover(const Expression& expression, uint16_t value)
      : starts_(expression), length_(expression.shape.back()), value_(value) {
    starts_.shape.back() = 1;
    starts_.stores.clear();
  }

  Side strided(std::byte* data, const Dims& strides) {
    const auto counter = static_cast<uint16_t>(starts_.operands.size());
    starts_.operands.push_back({nullptr, DType::I64, strides});
    return {data, starts_.append({Step::Kind::Count, Op::copy, DType::I64, DType::I64, {counter}}),
            strides.back()};
  }

  void run(Side from, Side to, bool in_order) {
    starts_.simplify();
    const int64_t capacity = std::clamp<int64_t>(longest_piece / length_, 1, tile_capacity);
    const Tiling tiling(starts_.shape, Tiling::best_extent(starts_.shape, std::nullopt, capacity));
    const int64_t pieces = divide_up(length_, longest_piece);
    const int64_t tasks = tiling.count() * pieces;
    const int64_t rows = element_count(tiling.extent());
    const int64_t grain = in_order ? tasks : divide_up(2 * longest_piece, rows * length_);
    parallel_for(tasks, grain, [&](int64_t begin, int64_t end) {
      Interpreter interpreter(starts_, std::array{from.offset, to.offset, value_}, rows);
      for (int64_t task = begin; task < end; ++task) {
        const Tile tile = tiling.at(task / pieces);
        interpreter.run(tile);
        with_width(size_of(starts_.steps[value_].type), [&]<class T>(T) {
          move<T>(interpreter, tile.count, task % pieces * longest_piece, from, to);
        });
      }
    });
  }

 private:
  static constexpr int64_t longest_piece = 1 << 15;

  template <class T>
  void move(const Interpreter& interpreter, int64_t rows, int64_t first, Side from, Side to) const {
    const auto start_of = [&](Side side, int64_t row) {
      const auto* offsets = reinterpret_cast<const int64_t*>(interpreter.values(side.offset));
      return reinterpret_cast<T*>(side.data) + (offsets[row] + first * side.stride);
    };
    const int64_t length = std::min(longest_piece, length_ - first);
    for (int64_t row = 0; row < rows; ++row) {
      const T* source = start_of(from, row);
      T* target = start_of(to, row);
      if (to.stride == 1 && from.stride == 1) {
        std::copy_n(source, length, target);
      } else if (to.stride == 1 && from.stride == 0) {
        std::fill_n(target, length, T{*source});
      } else {
        for (int64_t i = 0; i < length; ++i) {
          target[i * to.stride] = source[i * from.stride];
        }
      }
    }
  }

  /// The expression, at the start of each row.
  Expression starts_;
  const int64_t length_;
  const uint16_t value_;
};

}  // namespace

bool try_to_gather_rows(const Expression& expression) {
  if (expression.stores.size() != 1) {
    return false;
  }
  const Store store = expression.stores[0];
  const Step& fetch = expression.steps[store.step];
  if (fetch.kind != Step::Kind::Fetch || !has_rows(expression) ||
      slope_of(expression, fetch.arguments[0]) != 1) {
    return false;
  }
  const Operand& target = expression.operands[store.operand];
  RowMover mover(expression, store.step);
  mover.run({expression.operands[fetch.arguments[1]].data, fetch.arguments[0], 1},
            mover.strided(target.data, target.strides), false);
  return true;
}

bool try_to_scatter_rows(const ScatterPlan& plan) {
  const Expression& expression = plan.expression;
  const Step& value = expression.steps[plan.value];
  if ((value.kind != Step::Kind::Load && value.kind != Step::Kind::Scalar) ||
      !has_rows(expression) || !wants_all(plan) || slope_of(expression, plan.offset) != 1) {
    return false;
  }
  const bool is_loaded = value.kind == Step::Kind::Load;
  ScalarBits scalar = is_loaded ? ScalarBits() : expression.bits_of(value);
  const Operand source = is_loaded ? expression.operands[value.arguments[0]]
                                   : Operand{reinterpret_cast<std::byte*>(&scalar), value.type,
                                             Dims(expression.shape.size(), 0)};
  RowMover mover(expression, plan.value);
  // Rows may repeat, so no two threads may write them.
  mover.run(mover.strided(source.data, source.strides), {plan.target, plan.offset, 1}, true);
  return true;
}

}  // namespace skr::cpu
