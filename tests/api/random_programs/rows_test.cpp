// Chains of reductions along the last axis, with the formulas that use them.
#include "api/random_programs/author.hpp"

namespace test {
namespace {

class RowChain : public Author {
 public:
  using Author::Author;

  void write() {
    const Shape shape = any_shape();
    Name rows = input(usual_dtype(), shape);
    const Name first = rows;
    for (int64_t left = between(1, 5); left > 0; --left) {
      rows = chance(3) ? rows : formula(rows);
      switch (between(0, 7)) {
        case 0: rows = softmax(rows); break;
        case 1: rows = normalised(rows); break;
        default: rows = with_reduction(rows);
      }
      if (chance(6)) {
        keep(rows);
      }
      if (chance(8) && first.writable) {
        const bool whole = chance(2);
        const Name source = whole ? rows : per_row(rows, false);
        assign(whole ? first : slice_along(first, shape.size() - 1, at(0)), source);
        keep(first);
      }
      maybe_interrupt(rows);
    }
    keep(chance(4) ? any_view(rows) : chance(4) ? per_row(rows, false) : rows);
    rows = {};
    finish();
  }

 private:
  Shape any_shape() {
    const int64_t near =
        one_of({2, 8, 32, 32, 64, 128, 256, 512, 1024, 2048, 4096, 16'384, 20'000});
    const int64_t length = chance(4) ? between(1, near) : near + between(-1, 1);
    const int64_t most = std::max(chance(10) ? 250'000 / length : 12'000 / length, int64_t{3});
    switch (between(0, 7)) {
      case 0: return {length};
      case 1: return {between(1, 3), between(1, most / 2), length};
      case 2: return {length < 300 ? length : 2, length};
      default: return {between(1, most), length};
    }
  }

  static Shape last_axis(const Name& array) { return {static_cast<int64_t>(array.rank()) - 1}; }

  Name per_row(const Name& rows, bool keepdims) {
    const Name result = any_reduction(rows, last_axis(rows), keepdims);
    return chance(2) ? formula(result) : result;
  }

  Name with_reduction(const Name& rows) {
    const bool keepdims = !chance(3);
    Name result = per_row(chance(8) ? any_roll(rows) : rows, keepdims);
    if (chance(4)) {
      result = combine(result, per_row(formula(rows), keepdims));
    }
    if (chance(4)) {
      keep(chance(3) && result.rank() > 0 ? per_row(result, false) : result);
    }
    // A row that needs another row's result can't be finished alone. Nor can one of a square whose
    // results are broadcast down the columns.
    if (result.rank() > 0 && chance(8)) {
      result = any_roll(result);
    }
    const bool square = rows.rank() == 2 && rows.shape[0] == rows.shape[1];
    if (!keepdims && !(square && chance(2))) {
      result = slice_along(result, result.rank(), new_axis);
    }
    switch (between(0, 9)) {
      case 0: return combine(any_roll(rows), result);
      case 1: return combine(input(rows.dtype, rows.shape), result);
      case 2: return combine(combine(rows, result), any_reduction(rows, {0}, true));
      default: return combine(rows, result);
    }
  }

  static Name floats(const Name& rows) {
    return is_float(rows.dtype) ? rows : compute(SKR_OP_SIN, SKR_F32, {rows});
  }

  static Name over_rows(skr_reduction reduction, const Name& rows) {
    return reduce(reduction, rows.dtype, rows, last_axis(rows), true);
  }

  static Name softmax(const Name& rows) {
    const Name x = floats(rows);
    const Name weights =
        compute(SKR_OP_EXP, compute(SKR_OP_SUBTRACT, x, over_rows(SKR_REDUCE_MAX, x)));
    return compute(SKR_OP_DIVIDE, weights, over_rows(SKR_REDUCE_SUM, weights));
  }

  Name normalised(const Name& rows) {
    const Name x = floats(rows);
    const Name centred = compute(SKR_OP_SUBTRACT, x, over_rows(SKR_REDUCE_MEAN, x));
    const Name variance = chance(2) ? over_rows(SKR_REDUCE_VARIANCE, x)
                                    : over_rows(SKR_REDUCE_MEAN, compute(SKR_OP_SQUARE, centred));
    return compute(SKR_OP_DIVIDE, centred,
                   compute(SKR_OP_SQRT, compute(SKR_OP_ADD, variance, 1e-5)));
  }
};

constexpr Batches batches{8, 240};

class RandomRowProgram : public testing::TestWithParam<int> {};

TEST_P(RandomRowProgram, FusesToTheSameBits) {
  Program::check(batches.seeds(GetParam()),
                 [](Program& program, uint64_t seed) { RowChain(program, seed).write(); });
}

INSTANTIATE_TEST_SUITE_P(Batches, RandomRowProgram, testing::Range(0, batches.count));

}  // namespace
}  // namespace test
