// Arrays of more elements than a 32-bit index can count.
#include "support/array_calls.hpp"

namespace test {
namespace {

constexpr int64_t boundary = int64_t{1} << 31;
constexpr int64_t count = boundary + 1'000'003;

class HugeArrays : public testing::Test {
 protected:
  void SetUp() override {
    if (default_device() == SKR_DEVICE_CPU) {
      GTEST_SKIP() << "needs a GPU, for speed and for several arrays of 2 GiB";
    }
  }

  // Other processes may be waiting for the memory.
  void TearDown() override { ok(skr_memory_trim()); }

  /// Element i is i modulo 251, which differs from that at any position cut to 31 or 32 bits.
  static Value residues() {
    return apply(SKR_OP_REMAINDER, sequence(SKR_I64, {count}), Value(251)).cast(SKR_U8).eval();
  }

  /// Checks the elements at both ends and around 2^31.
  static void expect_samples(const Value& array, const std::function<int64_t(int64_t)>& rule) {
    for (const int64_t first : {int64_t{0}, boundary - 500, count - 1000}) {
      Grid expected{array.dtype(), {1000}, {}};
      for (int64_t i = first; i < first + 1000; ++i) {
        expected.values.push_back(wrapped(rule(i), expected.dtype));
      }
      EXPECT_TRUE(holds(slice(array, {range(first, 1000)}), expected)) << "from " << first;
    }
  }

  static int64_t sum_of_first(int64_t elements) {
    const int64_t rest = elements % 251;
    return elements / 251 * (251 * 250 / 2) + rest * (rest - 1) / 2;
  }
};

TEST_F(HugeArrays, AreMappedToTheLastElement) {
  const Value array = residues();
  expect_samples((array * 3.0 + 1.0).eval(), [](int64_t i) { return i % 251 * 3 + 1; });
  expect_samples((slice(array, {range(-1, count, -1)}) + 1.0).eval(),
                 [](int64_t i) { return (count - 1 - i) % 251 + 1; });
}

TEST_F(HugeArrays, AreReducedWholeAndAlongAxes) {
  const Value array = residues();
  EXPECT_EQ(item(reduce_as(SKR_REDUCE_SUM, SKR_I64, array, {0})), sum_of_first(count));
  EXPECT_EQ(item(reduce(SKR_REDUCE_COUNT, array)), count - (count + 250) / 251);

  constexpr int64_t rows = count / 251;
  const Value matrix = reshape(slice(array, {range(0, rows * 251)}), {rows, 251});
  EXPECT_EQ(reduce_as(SKR_REDUCE_SUM, SKR_I64, matrix, {0}).doubles(), ramp(251, 0, rows));
  EXPECT_TRUE(reduce_as(SKR_REDUCE_SUM, SKR_I32, matrix, {1}).read<int32_t>() ==
              std::vector<int32_t>(rows, 251 * 250 / 2));
}

TEST_F(HugeArrays, GivePositionsPastTwoToThe31) {
  const Value array = residues();
  slice(array, {range(boundary + 77, 2, 999'000)}).assign(Value(255));
  EXPECT_EQ(item(reduce(SKR_REDUCE_ARGMAX, array)), boundary + 77);
  EXPECT_EQ(numbers_in(where(apply(SKR_OP_EQUAL, array, Value(255)))),
            (Numbers{boundary + 77, boundary + 999'077}));
}

TEST_F(HugeArrays, CarryARunningTotalToTheEnd) {
  expect_samples(cumulate(SKR_REDUCE_SUM, residues(), 0),
                 [](int64_t i) { return sum_of_first(i + 1); });
}

TEST_F(HugeArrays, AreGatheredFromAndScatteredTo) {
  const Value array = residues();
  const Value indices = upload(SKR_I64, {4}, {5, boundary - 1, boundary + 9, -1});
  EXPECT_EQ(numbers_in(gather(array, indices, 0)),
            (Numbers{5, (boundary - 1) % 251, (boundary + 9) % 251, (count - 1) % 251}));
  ok(skr_scatter(array, indices, 0, Value(255)));
  expect_samples(array, [](int64_t i) {
    return i == 5 || i == boundary - 1 || i == boundary + 9 || i == count - 1 ? 255 : i % 251;
  });
}

}  // namespace
}  // namespace test
