#include <algorithm>
#include <cmath>

#include "support/array_calls.hpp"

namespace test {
namespace {

Value draw(skr_distribution distribution, skr_dtype dtype, const Shape& shape, uint64_t seed,
           uint64_t skip = 0, skr_device device = SKR_DEVICE_DEFAULT) {
  return Value::made_by([&](skr_array* out) {
    return skr_array_random(distribution, dtype, static_cast<int32_t>(shape.size()), shape.data(),
                            seed, skip, device, out);
  });
}

using Block = std::array<uint32_t, 4>;

Block philox(Block words, uint64_t key) {
  for (uint32_t round = 0; round < 10; ++round) {
    const uint64_t even = uint64_t{0xD2511F53} * words[0];
    const uint64_t odd = uint64_t{0xCD9E8D57} * words[2];
    const uint32_t key_low = static_cast<uint32_t>(key) + round * 0x9E3779B9;
    const uint32_t key_high = static_cast<uint32_t>(key >> 32) + round * 0xBB67AE85;
    words = {static_cast<uint32_t>(odd >> 32) ^ words[1] ^ key_low, static_cast<uint32_t>(odd),
             static_cast<uint32_t>(even >> 32) ^ words[3] ^ key_high, static_cast<uint32_t>(even)};
  }
  return words;
}

TEST(RandomBits, AreThoseOfPhilox) {
  // Two of the known answers that come with the generator. The second pins the reference's key.
  ASSERT_EQ(philox({}, 0), (Block{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  ASSERT_EQ(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822),
            (Block{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
  EXPECT_EQ(draw(SKR_UNIFORM, SKR_U64, {1}, 0).read<uint64_t>()[0], 0xe169c58d6627e8d5);

  constexpr uint64_t seed = 0xfedcba9876543210;
  for (const uint64_t skip :
       {uint64_t{0}, uint64_t{0xffffff00}, uint64_t{INT64_MAX}, ~uint64_t{9}}) {
    uint64_t counter = skip;
    for (const uint64_t bits : draw(SKR_UNIFORM, SKR_U64, {30, 31}, seed, skip).read<uint64_t>()) {
      const Block words =
          philox({static_cast<uint32_t>(counter), static_cast<uint32_t>(counter >> 32)}, seed);
      ASSERT_EQ(bits, uint64_t{words[1]} << 32 | words[0]) << "number " << counter;
      ++counter;
    }
  }
}

class Uniform : public testing::TestWithParam<skr_dtype> {};

TEST_P(Uniform, IsTheSameOnEveryDeviceAndThreadCount) {
  const skr_dtype dtype = GetParam();
  const Shape shape{100'003};
  const Grid expected = [&] {
    const Setting threads("threads", "1");
    return Grid::read(draw(SKR_UNIFORM, dtype, shape, 7, 0, SKR_DEVICE_CPU));
  }();
  const Setting threads("threads", "5");
  EXPECT_TRUE(holds(draw(SKR_UNIFORM, dtype, shape, 7, 0, default_device()), expected));
  EXPECT_TRUE(holds(draw(SKR_UNIFORM, dtype, {99}, 7, 1001), slice(expected, {range(1001, 99)})));
  EXPECT_FALSE(holds(draw(SKR_UNIFORM, dtype, shape, 8), expected));
}

TEST_P(Uniform, CoversItsRangeEvenly) {
  constexpr int64_t count = 1 << 16;
  const skr_dtype dtype = GetParam();
  const Number least = is_float(dtype) ? 0 : least_of(dtype);
  const Number span = is_float(dtype) ? 1 : most_of(dtype) - least + 1;
  Numbers bins(dtype == SKR_BOOL ? 2 : 64);
  for (const Number value : numbers_in(draw(SKR_UNIFORM, dtype, {count}, 3))) {
    ASSERT_TRUE(value >= least && value < least + span) << value;
    ++bins[static_cast<size_t>((value - least) / span * bins.size())];
  }
  const Number share = Number{count} / bins.size();
  for (const Number bin : bins) {
    EXPECT_LT(std::abs(bin - share), 5 * std::sqrt(share));
  }
}

INSTANTIATE_TEST_SUITE_P(EveryType, Uniform, testing::ValuesIn(all_dtypes), dtype_test_name);

class Normal : public testing::TestWithParam<skr_dtype> {};

TEST_P(Normal, HasTheMomentsAndTailsOfOne) {
  constexpr int64_t count = 1'000'000;
  const Numbers values = numbers_in(draw(SKR_NORMAL, GetParam(), {count}, 11));
  // Each of these has a known mean and variance, and its average must be within five errors.
  const auto check = [&](const char* what, double mean, double variance, auto term) {
    Number total = 0;
    for (size_t i = 0; i < values.size(); ++i) {
      total += term(values[i], values[(i + 1) % values.size()]);
    }
    EXPECT_NEAR(static_cast<double>(total / count), mean, 5 * std::sqrt(variance / count)) << what;
  };
  const double tail = std::erfc(3.5 / std::sqrt(2.0));
  check("mean", 0, 1, [](Number x, Number) { return x; });
  check("variance", 1, 2, [](Number x, Number) { return x * x; });
  check("skew", 0, 15, [](Number x, Number) { return x * x * x; });
  check("kurtosis", 3, 96, [](Number x, Number) { return x * x * x * x; });
  check("tails", tail, tail, [](Number x, Number) { return std::abs(x) > 3.5 ? 1 : 0; });
  check("neighbours", 0, 1, [](Number x, Number next) { return x * next; });
  check("neighbours' sizes", 1, 12, [](Number x, Number next) { return x * x * next * next; });
}

TEST_P(Normal, ContinuesFromAnySkip) {
  const Grid all = Grid::read(draw(SKR_NORMAL, GetParam(), {100}, 5));
  EXPECT_TRUE(holds(draw(SKR_NORMAL, GetParam(), {63}, 5, 37), slice(all, {range(37, 63)})));
}

INSTANTIATE_TEST_SUITE_P(Floats, Normal, testing::Values(SKR_F32, SKR_F64), dtype_test_name);

TEST(RandomArrays, FuseWithAReductionAndTakeNoMemory) {
  constexpr int64_t count = 1 << 20;
  ok(skr_stats_reset_peak());
  const int64_t before = stats().live_bytes;
  Value hits;
  EXPECT_EQ(passes([&] {
              const Value x = draw(SKR_UNIFORM, SKR_F64, {count}, 1);
              const Value y = draw(SKR_UNIFORM, SKR_F64, {count}, 1, count);
              hits = reduce(SKR_REDUCE_COUNT, apply(SKR_OP_LESS, x * x + y * y, Value(1)));
            }),
            1);
  EXPECT_LT(stats().peak_bytes - before, count);
  EXPECT_NEAR(static_cast<double>(item(hits)) * 4 / count, M_PI, 0.008);
}

TEST(RandomArrays, NameAnUnsuitableDistribution) {
  EXPECT_TRUE(throws([] { draw(SKR_NORMAL, SKR_I32, {3}, 0); }, SKR_ERROR_TYPE, {"i32"}));
  EXPECT_TRUE(throws([] { draw(42, SKR_F64, {3}, 0); }, SKR_ERROR_ARGUMENT, {"42"}));
}

}  // namespace
}  // namespace test
