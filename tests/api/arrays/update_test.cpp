// What it costs to update part of an array from the rest of it.
#include "support/array_calls.hpp"

namespace test {
namespace {

TEST(Updates, StencilStepsIntoAViewSharePasses) {
  constexpr size_t side = 200;
  constexpr int steps = 10;
  Doubles expected = noise(side * side, 1);
  const Value u = Value::of({side, side}, expected).eval();
  const auto part = [&](int64_t top, int64_t left) {
    return slice(u, {range(top, side - 2), range(left, side - 2)});
  };
  std::vector<Value> uncollected;  // as under a garbage collector
  EXPECT_LE(passes([&] {
              for (int step = 0; step < steps; ++step) {
                uncollected.push_back(part(0, 1) + part(2, 1));
                uncollected.push_back((uncollected.back() + part(1, 0) + part(1, 2)) * 0.25);
                part(1, 1).assign(uncollected.back());
              }
              u.eval();
            }),
            steps / 4);

  for (int step = 0; step < steps; ++step) {
    const Doubles old = expected;
    for (size_t i = side; i < side * (side - 1); ++i) {
      if (i % side != 0 && i % side != side - 1) {
        expected[i] = (old[i - side] + old[i + side] + old[i - 1] + old[i + 1]) * 0.25;
      }
    }
  }
  EXPECT_EQ(u.doubles(), expected);
}

TEST(Updates, ARowRecurrenceIsOnePassARowAndCopiesNoArray) {
  constexpr int64_t rows = 500;
  constexpr int64_t columns = 256;
  const Value a = Value::full({rows, columns}, 0).eval();
  slice(a, {at(0)}).assign(Value::of(ramp(columns)));
  a.eval();
  ok(skr_stats_reset_peak());
  const int64_t before = stats().live_bytes;
  std::vector<Value> uncollected;
  EXPECT_EQ(passes([&] {
              for (int64_t i = 0; i + 1 < rows; ++i) {
                uncollected.push_back(slice(a, {at(i)}) + double{columns});
                slice(a, {at(i + 1)}).assign(uncollected.back());
              }
              a.eval();
            }),
            rows - 1);
  EXPECT_LT(stats().peak_bytes - before, rows * columns * 8 / 2);
  EXPECT_EQ(a.doubles(), ramp(rows * columns));
  EXPECT_EQ(uncollected.front().doubles(), ramp(columns, columns));
}

TEST(Updates, APendingResultKeepsWhatAPartialWriteReplaces) {
  for (const int64_t read : {4, 50'000}) {
    const Value a = Value::of(ramp(50'000));
    const Value b = slice(a, {range(0, read)}) + 1.0;
    slice(a, {range(1, 2)}).assign(Value::of({-1, -2}));
    EXPECT_EQ(b.doubles(), ramp(read, 1));
    EXPECT_EQ(slice(a, {range(0, 4)}).doubles(), (Doubles{0, -1, -2, 3}));
  }
}

TEST(Updates, AddingInPlaceAHundredThousandTimesStaysSmall) {
  const Value step = Value::of(ramp(64));
  const Value total = Value::of(Doubles(64, 0));
  const std::vector<skr_array> operands{total, step};
  ok(skr_stats_reset_peak());
  const int64_t before = stats().live_bytes;
  EXPECT_LE(compiles([&] {
              for (int i = 0; i < 100'000; ++i) {
                ok(skr_apply_into(SKR_OP_ADD, 2, operands.data(), SKR_F64, total));
              }
              EXPECT_EQ(total.doubles(), ramp(64, 0, 100'000));
            }),
            4);
  EXPECT_LT(stats().peak_bytes - before, 16 * 64 * 8);
}

}  // namespace
}  // namespace test
