// Views, joins, gathers and writes of pending formulas, in any order.
#include "api/random_programs/author.hpp"

namespace test {
namespace {

class Mover : public Author {
 public:
  using Move = Name (Mover::*)(const Name&);

  Mover(Program& program, uint64_t seed) : Author(program, seed) {
    const Shape shape = awkward_shape(static_cast<size_t>(one_of({1, 2, 2, 2, 3, 3, 4})));
    live_.push_back(input(usual_dtype(), shape));
    live_.push_back(formula(input(usual_dtype(), shape)));
  }

  /// Writes a program of `moves`, with formulas and writes between them.
  void write(const std::vector<Move>& moves) {
    const int64_t steps = between(2, live_[0].count() > 100'000 ? 5 : 14);
    for (int64_t step = 0; step < steps; ++step) {
      Name next = any_live();
      next = chance(3) ? next : formula(next);
      if (chance(5)) {
        keep(next);
      }
      next = (this->*one_of(moves))(next);
      if (next.count() > 0 && chance(3)) {
        next = combine(next, fitted(any_live(), next.shape));
      }
      maybe_interrupt(next);
      // What is too small or too large to go on with is still read.
      if (next.rank() == 0 || next.rank() > 5 || next.count() == 0 || next.count() > 400'000) {
        keep(next);
      } else {
        live_.push_back(next);
      }
      if (chance(6)) {
        overwrite(any_live());
      }
      if (live_.size() > 2 && !chance(3)) {
        live_.erase(live_.begin() + between(0, std::ssize(live_) - 2));
      }
    }
    for (; !live_.empty(); live_.pop_back()) {
      keep(live_.back());
    }
    finish();
  }

  Name viewed(const Name& array) { return any_view(array); }
  Name reshaped(const Name& array) { return any_reshape(array); }
  Name rolled(const Name& array) { return any_roll(array); }
  Name padded(const Name& array) { return any_pad(array); }
  Name filtered(const Name& array) { return any_filter(array); }
  Name scanned(const Name& array) { return any_scan(shifted(array)); }

  /// Reads one array at two places.
  Name shifted(const Name& array) {
    if (chance(2)) {
      return combine(any_roll(array), array);
    }
    const size_t axis = any_axis(array);
    const int64_t extent = array.shape[axis];
    const int64_t count = std::max<int64_t>(1, extent - between(1, 3));
    const Name first = slice_along(array, axis, any_range(extent, count));
    return combine(first, slice_along(array, axis, any_range(extent, count)));
  }

  /// Over every axis, the first, or any.
  Name reduced(const Name& array) {
    Shape axes = chance(3) ? Shape{0} : all_axes(array.rank());
    if (chance(3)) {
      std::erase_if(axes, [&](int64_t) { return chance(2); });
    }
    const Name terms = shifted(array);
    const bool keepdims = chance(2);
    const Name result = any_reduction(terms, axes, keepdims);
    return keepdims || result.rank() == 0 ? combine(terms, result) : result;
  }

  Name joined(const Name& array) {
    const size_t axis = any_axis(array);
    const int64_t extent = array.shape[axis];
    Names parts{array};
    for (int64_t left = between(0, 5); left > 0; --left) {
      Shape shape = array.shape;
      shape[axis] = std::min(extent, one_of<int64_t>({0, 1, 1, 2, 3, 65, extent / 2, extent}));
      Name part;
      switch (between(0, 3)) {
        case 0: part = input(usual_dtype(), shape); break;
        case 1: part = broadcast(fitted(any_live(), shape), shape); break;
        default: part = slice_along(array, axis, any_range(extent, shape[axis]));
      }
      parts.push_back(chance(3) ? formula(part) : part);
    }
    shuffle(parts);
    return concatenate(parts, axis, chance(3) ? usual_dtype() : array.dtype);
  }

  /// Writes to the source or the indices afterwards must leave the result alone.
  Name gathered(const Name& array) {
    if (chance(3)) {
      evaluate(array);
    }
    const size_t axis = any_axis(array);
    const bool flat = chance(4);
    const int64_t extent = flat ? array.count() : array.shape[axis];
    const Name indices = any_indices(extent, flat ? 1 : array.count() / extent);
    Name result =
        gather(array, indices, flat ? int64_t{SKR_AXIS_FLAT} : static_cast<int64_t>(axis));
    result = chance(3) ? result : formula(result);
    if (chance(2)) {
      overwrite(array);
      keep(array);
    }
    if (chance(4)) {
      assign(indices, scalar(program(), 0));
    }
    if (array.writable && chance(6)) {
      const Name places = any_indices(array.count(), 1);
      program().write(
          "scatter($0, $1, flat, $2)", {array, places, fitted(result, places.shape)},
          [](const Values& in, Run&) { ok(skr_scatter(in[0], in[1], SKR_AXIS_FLAT, in[2])); });
      keep(array);
    }
    return result;
  }

 private:
  /// Recent results are likelier, so that chains grow.
  Name any_live() { return chance(3) ? one_of(live_) : live_.back(); }

  /// A view of `array` that broadcasts to `shape`.
  Name fitted(const Name& array, const Shape& shape) {
    if (array.count() == 0) {
      return any_scalar();
    }
    Slices slices(array.rank(), at(0));
    for (size_t back = 1; back <= std::min(array.rank(), shape.size()); ++back) {
      const int64_t extent = array.shape[array.rank() - back];
      const int64_t wanted = shape[shape.size() - back];
      slices[array.rank() - back] = any_range(extent, wanted <= extent ? wanted : 1);
    }
    return slice(array, slices);
  }

  /// Indices into `extent`, each of which picks `inner` elements.
  Name any_indices(int64_t extent, int64_t inner) {
    const int64_t most = std::clamp<int64_t>(30'000 / inner, 1, 2 * extent);
    const int64_t count = between(1, most);
    const auto dtype =
        one_of<skr_dtype>({SKR_I32, SKR_I64, SKR_U32, extent < 128 ? SKR_I8 : SKR_I64});
    const int64_t kind = between(0, 5);
    if (kind == 0) {
      const Name any = formula(input(SKR_U32, {count}));
      return compute(SKR_OP_REMAINDER, SKR_U32,
                     {any, scalar(program(), static_cast<double>(extent))});
    }
    Grid grid = Grid::counting({count}, dtype);
    if (kind < 4) {
      // A constant step may be taken for a slice, so some have one index out of step.
      const skr_slice steps = any_range(extent, std::min(count, extent));
      if (kind == 1) {
        return sequence(program(), SKR_I64, {steps.count}, steps.start, steps.step);
      }
      grid = slice(Grid::counting({extent}, dtype), {steps});
      if (kind == 2) {
        grid.values[bits() % grid.values.size()] = between(0, extent - 1);
      }
    } else {
      for (Number& index : grid.values) {
        index = between(dtype == SKR_U32 ? 0 : -extent, extent - 1);
      }
    }
    if (const int64_t length = grid.shape[0]; length == 1) {
      grid.shape = chance(2) ? Shape{} : grid.shape;
    } else if (length % 3 == 0 && chance(2)) {
      grid.shape = {length / 3, 3};
    }
    return upload(program(), grid);
  }

  void overwrite(const Name& array) {
    if (!array.writable) {
      return;
    }
    for (int64_t left = between(1, 3); left > 0; --left) {
      const Name target = chance(5) ? array : any_view(array);
      if (!target.writable || target.count() == 0) {
        continue;
      }
      const Name source = fitted(chance(2) ? array : any_live(), target.shape);
      switch (between(0, 5)) {
        case 0: set_element(target, between(0, target.count() - 1), 7); break;
        case 1: assign(target, source); break;
        case 2:
          compute_into(target.dtype == SKR_BOOL ? SKR_OP_BIT_XOR : SKR_OP_ADD, target, source);
          break;
        default: assign(target, formula(source));
      }
    }
  }

  Names live_;
};

constexpr Batches batches{3, 120};

class RandomMovementProgram : public testing::TestWithParam<int> {
 protected:
  static void check(const std::vector<Mover::Move>& moves) {
    Program::check(batches.seeds(GetParam()), [&](Program& program, uint64_t seed) {
      Mover(program, seed * 8 + moves.size()).write(moves);
    });
  }
};

TEST_P(RandomMovementProgram, OfViewsFusesToTheSameBits) {
  check({&Mover::viewed, &Mover::viewed, &Mover::reshaped, &Mover::shifted});
}

TEST_P(RandomMovementProgram, OfJoinsFusesToTheSameBits) {
  check({&Mover::rolled, &Mover::padded, &Mover::joined, &Mover::shifted, &Mover::viewed,
         &Mover::reshaped});
}

TEST_P(RandomMovementProgram, OfGathersFusesToTheSameBits) {
  check({&Mover::gathered, &Mover::gathered, &Mover::gathered, &Mover::viewed, &Mover::joined});
}

TEST_P(RandomMovementProgram, OfReductionsScansAndFiltersFusesToTheSameBits) {
  check({&Mover::reduced, &Mover::reduced, &Mover::scanned, &Mover::filtered, &Mover::filtered,
         &Mover::padded, &Mover::viewed});
}

TEST_P(RandomMovementProgram, OfFiltersFusesToTheSameBits) {
  check({&Mover::filtered, &Mover::filtered, &Mover::filtered, &Mover::rolled, &Mover::viewed,
         &Mover::filtered, &Mover::gathered, &Mover::joined});
}

INSTANTIATE_TEST_SUITE_P(Batches, RandomMovementProgram, testing::Range(0, batches.count));

}  // namespace
}  // namespace test
