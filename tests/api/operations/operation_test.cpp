#include "support/op_trial.hpp"

namespace test {
namespace {

struct Cell {
  skr_op op;
  skr_dtype stored;
  skr_dtype dtype;
};

const OpCase& row_of(skr_op op) { return op_cases().at(static_cast<size_t>(op)); }

std::vector<Cell> every_operation() {
  std::vector<Cell> cells;
  for (const OpCase& row : op_cases()) {
    for (const skr_dtype dtype : all_dtypes) {
      if (row.accepts(dtype)) {
        cells.push_back({row.op, dtype, dtype});
      }
    }
  }
  return cells;
}

std::vector<Cell> every_cast() {
  std::vector<Cell> cells;
  for (const skr_dtype from : all_dtypes) {
    for (const skr_dtype to : all_dtypes) {
      if (from != to) {
        cells.push_back({SKR_OP_COPY, from, to});
      }
    }
  }
  return cells;
}

const std::vector<Cell> mixed_types{{SKR_OP_ADD, SKR_F64, SKR_U8},
                                    {SKR_OP_DIVIDE, SKR_I32, SKR_F32},
                                    {SKR_OP_LESS, SKR_I8, SKR_U64},
                                    {SKR_OP_BIT_XOR, SKR_F32, SKR_BOOL},
                                    {SKR_OP_CLIP, SKR_I64, SKR_I16}};

std::string cell_name(const testing::TestParamInfo<Cell>& info) {
  const auto [op, stored, dtype] = info.param;
  return row_of(op).name + ("_" + name_of(stored)) +
         (stored == dtype ? "" : "_as_" + name_of(dtype));
}

class Elementwise : public testing::TestWithParam<Cell> {};

TEST_P(Elementwise, MatchesItsDefinitionInAnyLayout) {
  const auto [op, stored, dtype] = GetParam();
  const OpTrial trial(row_of(op), stored, dtype);
  ASSERT_TRUE(trial.holds_lazily());
  EXPECT_TRUE(trial.holds_in(Arrangement::Contiguous));
  EXPECT_TRUE(trial.holds_in(Arrangement::Empty));

  // On a GPU each of these is another compile, so the cells take turns.
  const int turn = (op + stored + (stored == dtype ? 0 : dtype)) % 3;
  const bool all = default_device() == SKR_DEVICE_CPU;
  if (all || turn == 0) {
    EXPECT_TRUE(trial.holds_in(Arrangement::Strided));
  }
  if (all || turn == 1) {
    EXPECT_TRUE(trial.holds_in(Arrangement::Reversed));
  }
  if (all || turn == 2) {
    EXPECT_TRUE(trial.holds_in(Arrangement::Misaligned));
  }
}

INSTANTIATE_TEST_SUITE_P(Operations, Elementwise, testing::ValuesIn(every_operation()), cell_name);
INSTANTIATE_TEST_SUITE_P(Casts, Elementwise, testing::ValuesIn(every_cast()), cell_name);
INSTANTIATE_TEST_SUITE_P(MixedTypes, Elementwise, testing::ValuesIn(mixed_types), cell_name);

TEST(OperationTable, DescribesExactlyTheOperationsThatAreTested) {
  int32_t count = 0;
  ok(skr_op_count(&count));
  ASSERT_EQ(count, std::ssize(op_cases()) + 1);
  for (skr_op op = 0; op < SKR_OP_COMPLEX; ++op) {
    const OpCase& row = row_of(op);
    skr_op_info info{};
    info.size = sizeof info;
    ok(skr_op_describe(op, &info));
    EXPECT_STREQ(info.name, row.name);
    EXPECT_EQ(std::tuple(op, info.arity, info.gives_bool != 0, info.dtypes),
              std::tuple(row.op, row.arity, row.gives_bool, row.dtypes));
  }
}

TEST(OperationTable, OtherTypesAreRefusedByNameAndNothingIsWritten) {
  const Value target = Value::of({5, 6});
  const std::vector<skr_array> operands(3, target);
  for (const OpCase& row : op_cases()) {
    for (const skr_dtype dtype : all_dtypes) {
      if (!row.accepts(dtype)) {
        EXPECT_TRUE(failed(skr_apply_into(row.op, row.arity, operands.data(), dtype, target),
                           SKR_ERROR_TYPE, {row.name, name_of(dtype)}));
      }
    }
  }
  EXPECT_TRUE(failed(skr_apply_into(SKR_OP_ADD, 3, operands.data(), SKR_F64, target),
                     SKR_ERROR_ARGUMENT, {"add", "2", "3"}));
  const auto beyond = static_cast<skr_op>(op_cases().size() + 1);
  EXPECT_TRUE(failed(skr_apply_into(beyond, 2, operands.data(), SKR_F64, target),
                     SKR_ERROR_ARGUMENT, {std::to_string(beyond)}));
  EXPECT_EQ(target.doubles(), (Doubles{5, 6}));
}

Numbers pairwise(skr_op op, skr_dtype dtype, const Numbers& a, const Numbers& b) {
  return numbers_in(
      apply(op, upload(dtype, {std::ssize(a)}, a), upload(dtype, {std::ssize(b)}, b)));
}

TEST(Integers, DivisionTruncatesAndNeverSignals) {
  const Numbers dividends{INT32_MIN, 7, -7, 7};
  const Numbers divisors{-1, 0, 2, -2};
  EXPECT_EQ(pairwise(SKR_OP_DIVIDE, SKR_I32, dividends, divisors), (Numbers{INT32_MIN, 0, -3, -3}));
  EXPECT_EQ(pairwise(SKR_OP_REMAINDER, SKR_I32, dividends, divisors), (Numbers{0, 0, -1, 1}));
}

TEST(Integers, PowersAreExactAndNegativeOnesFinish) {
  EXPECT_EQ(pairwise(SKR_OP_POW, SKR_I32, {-5, 2, -1, 0, 0}, {2, -1, -3, -1, 0}),
            (Numbers{25, 0, -1, 0, 1}));
  EXPECT_EQ(numbers_in(apply(SKR_OP_POW, upload(SKR_I32, {1}, {-5}), Value(2))), Numbers{25});
  // In u8 the exponent is 254, and 3^254 is 57 modulo 256.
  const Value bases = upload(SKR_U8, {4}, {0, 1, 2, 3});
  EXPECT_EQ(numbers_in(apply(SKR_OP_POW, bases, upload(SKR_I32, {}, {-2}))),
            (Numbers{0, 1, 0, 57}));
}

TEST(Casting, FloatsSaturateAtSixtyFourBitsAndThenWrap) {
  const Value floats = upload(SKR_F64, {5}, {-1.9L, 300.5, not_a_number, infinity, -infinity});
  EXPECT_EQ(numbers_in(floats.cast(SKR_I64)), (Numbers{-1, 300, 0, INT64_MAX, INT64_MIN}));
  EXPECT_EQ(numbers_in(floats.cast(SKR_U64)), (Numbers{UINT64_MAX, 300, 0, UINT64_MAX, 0x1p63}));
  EXPECT_EQ(numbers_in(floats.cast(SKR_I32)), (Numbers{-1, 300, 0, -1, 0}));
  EXPECT_EQ(numbers_in(floats.cast(SKR_U8)), (Numbers{255, 44, 0, 255, 0}));
}

TEST(Casting, ASelectsConditionIsTestedBeforeItIsNarrowed) {
  const Value condition = upload(SKR_F64, {4}, {0.5, 256, not_a_number, -0.0});
  EXPECT_EQ(numbers_in(apply_as(SKR_OP_SELECT, SKR_U8, {condition, Value(7), Value(9)})),
            (Numbers{7, 7, 7, 9}));
}

}  // namespace
}  // namespace test
