#include <gmock/gmock.h>
#include <xmmintrin.h>

#include <limits>

#include "support/array_calls.hpp"

namespace test {
namespace {

using testing::Each;

constexpr int64_t enough_for_threads = 1 << 20;

/// Runs `work` with the SSE control word that a program has chosen, and checks that it stays.
Doubles under(unsigned modes, const std::function<Value()>& work) {
  const unsigned before = _mm_getcsr();
  _mm_setcsr(modes);
  const Doubles values = work().doubles();
  const unsigned after = _mm_getcsr();
  _mm_setcsr(before);
  EXPECT_EQ(after, modes);
  return values;
}

Value many(double value) { return Value::of(Doubles(enough_for_threads, value)); }

TEST(FloatModes, TrapsNeverFireInsideACall) {
  const Value zeros = many(0);
  const unsigned traps = _MM_MASK_INVALID | _MM_MASK_DIV_ZERO | _MM_MASK_OVERFLOW;
  EXPECT_THAT(under(_MM_MASK_MASK & ~traps, [&] { return apply(SKR_OP_LOG, zeros); }),
              Each(-std::numeric_limits<double>::infinity()));
  EXPECT_THAT(under(_MM_MASK_MASK & ~traps, [&] { return reduce(SKR_REDUCE_FMAX, zeros); }),
              Each(0));
}

TEST(FloatModes, SubnormalsSurviveFastMath) {
  constexpr unsigned denormals_are_zero = 0x40;
  const Value tiny = many(0x1p-1060);
  EXPECT_THAT(
      under(_MM_MASK_MASK | _MM_FLUSH_ZERO_ON | denormals_are_zero, [&] { return tiny + tiny; }),
      Each(0x1p-1059));
}

TEST(FloatModes, RoundingIsAlwaysToNearest) {
  const Value ones = many(1);
  EXPECT_THAT(under(_MM_MASK_MASK | _MM_ROUND_UP, [&] { return ones + 0x1p-80; }), Each(1));
}

}  // namespace
}  // namespace test
