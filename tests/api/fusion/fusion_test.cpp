#include <cmath>
#include <limits>
#include <thread>

#include "support/value.hpp"

namespace test {
namespace {

TEST(Fusion, AChainRunsNothingUntilItIsNeededAndThenOnePass) {
  const Value a = Value::of(ramp(1001, 1));
  const Value b = Value::of(ramp(1001, 2));
  Value result;
  EXPECT_EQ(passes([&] { result = apply(SKR_OP_SQRT, apply(SKR_OP_POW, a + b, 2.0)) / 4.0 - a; }),
            0);
  EXPECT_EQ(passes([&] { result.eval().eval(); }), 1);
  EXPECT_EQ(result.doubles(), ramp(1001, -0.25, -0.5));
}

TEST(Fusion, MultipliesAndAddsAreNotContracted) {
  const Value a = Value::of({1}, std::vector<float>{2396747});
  const Value b = Value::of({1}, std::vector<float>{7});
  const Value c = Value::of({1}, std::vector<float>{2396747});
  const Value d = Value::of({1}, std::vector<float>{7});
  EXPECT_EQ((a * b - c * d).doubles(), Doubles{0});
}

TEST(Fusion, SubnormalsAreNotFlushed) {
  const float least = std::numeric_limits<float>::min();
  EXPECT_EQ((Value::of({1}, std::vector{least}) / 2.0).read<float>()[0], least / 2);
}

TEST(Fusion, AChangingScalarCompilesOnce) {
  const Value a = Value::of(ramp(100));
  EXPECT_LE(compiles([&] {
              for (int i = 0; i < 20; ++i) {
                ASSERT_EQ((a * double(i) + 1.0).doubles(), ramp(100, 1, i));
              }
            }),
            1);
}

TEST(Fusion, TypesAndConstantsAreKeptExactly) {
  const double inf = std::numeric_limits<double>::infinity();
  const Value wide = Value::of({1});
  EXPECT_EQ((wide * (1.0 / 3)).doubles()[0], 1.0 / 3);
  EXPECT_EQ((wide.cast(SKR_F32).eval() * (1.0 / 3)).doubles()[0], 1.0F / 3);
  EXPECT_EQ((wide * inf).doubles()[0], inf);
  EXPECT_TRUE(std::isnan((wide * std::nan("")).doubles()[0]));
}

TEST(Fusion, AddingAHundredThousandTimesStaysSmall) {
  const Value step = Value::of(ramp(64));
  Value total = Value::of(Doubles(64, 0));
  ok(skr_stats_reset_peak());
  const int64_t before = stats().live_bytes;
  EXPECT_LE(compiles([&] {
              for (int i = 0; i < 100'000; ++i) {
                total = total + step;
              }
              EXPECT_EQ(total.doubles(), ramp(64, 0, 100'000));
            }),
            4);
  EXPECT_LT(stats().peak_bytes - before, 16 * 64 * 8);
}

TEST(Fusion, ALoopOfTwoCoupledArraysSettlesAndRepeatsNoWork) {
  const Doubles start = noise(50, 3, -0.3, 0.2);
  const Value c = Value::of(start);
  Value x = c;
  Value y = c;
  int64_t count = 0;
  EXPECT_LE(compiles([&] {
              count = passes([&] {
                for (int i = 0; i < 1000; ++i) {
                  const Value next = x * x - y * y + c;
                  y = x * y * 2.0 + c;
                  x = next;
                }
                x.eval();
              });
            }),
            5);
  EXPECT_LE(count, 7000 / 48);
  const Doubles results = x.doubles();
  for (size_t i = 0; i < start.size(); ++i) {
    double re = start[i];
    double im = start[i];
    for (int trip = 0; trip < 1000; ++trip) {
      std::tie(re, im) = std::pair(re * re - im * im + start[i], re * im * 2 + start[i]);
    }
    ASSERT_EQ(results[i], re);
  }
}

TEST(Fusion, TwoHundredArraysAddUp) {
  std::vector<Value> terms;
  terms.reserve(200);
  for (int i = 0; i < 200; ++i) {
    terms.push_back(Value::of(ramp(33, i)));
  }
  Value total = terms[0];
  for (size_t i = 1; i < terms.size(); ++i) {
    total = total + terms[i];
  }
  EXPECT_EQ(total.doubles(), ramp(33, 199 * 100, 200));
}

TEST(Fusion, APendingResultKeepsTheOldContentsOfItsOperand) {
  const Value a = Value::of({1, 2});
  const Value b = a + 1.0;
  a.assign(Value::of({10, 20}));
  const Value c = a + 1.0;
  a.assign(Value(0));
  EXPECT_EQ(b.doubles(), (Doubles{2, 3}));
  EXPECT_EQ(c.doubles(), (Doubles{11, 21}));
}

TEST(Fusion, PendingSumsDoNotKeepManyDeadArraysAlive) {
  constexpr int64_t count = 4 << 20;
  ok(skr_stats_reset_peak());
  const int64_t before = stats().live_bytes;
  Value total = Value::full({count}, 0);
  for (int i = 0; i < 24; ++i) {
    total = total + Value::full({count}, 1).eval();
  }
  EXPECT_EQ(total.doubles().back(), 24);
  EXPECT_LE(stats().peak_bytes - before, 8 * count * 8);
}

TEST(Fusion, ACostlyNodeIsStoredRatherThanRecomputedForEveryConsumer) {
  const Value costly = apply(SKR_OP_SIN, apply(SKR_OP_EXP, Value::of(ramp(10))));
  for (int i = 0; i < 3; ++i) {
    (costly + double(i)).eval();
  }
  EXPECT_EQ(passes([&] { costly.eval(); }), 0);
}

TEST(Fusion, OnlyCheapNodesAreRecomputedAcrossABroadcast) {
  const Value row = Value::of(ramp(10));
  const Value matrix = Value::of({20, 10}, ramp(200));
  EXPECT_EQ(passes([&] { (matrix + row * 2.0).eval(); }), 1);
  EXPECT_EQ(passes([&] { (matrix + apply(SKR_OP_EXP, row)).eval(); }), 2);
}

TEST(Fusion, ThreadsMayEvaluateTheSameGraph) {
  for (int round = 0; round < 20; ++round) {
    const Value shared = Value::of(ramp(5000)) * 2.0 + double(round);
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int i = 0; i < 4; ++i) {
      threads.emplace_back([&, i] {
        Stream().use([&] {
          EXPECT_EQ((i % 2 == 0 ? shared : shared + 0.0).doubles(), ramp(5000, round, 2));
        });
      });
    }
  }
}

TEST(Fusion, AnIntegerScalarIsCastOnceAndToTheSameValue) {
  const int64_t number = (int64_t{1} << 40) + 300;
  const Value scalar =
      Value::made_by([&](skr_array* out) { return skr_scalar(SKR_I64, &number, out); });
  for (const skr_dtype dtype : {SKR_BOOL, SKR_U8, SKR_I32, SKR_F32, SKR_F64}) {
    const Value zeros = Value::full({3}, 0, dtype).eval();
    const Value result = apply(SKR_OP_MAXIMUM, zeros, scalar);
    const char* text = nullptr;
    ok(skr_explain(result, &text));
    EXPECT_EQ(std::string_view(text).find("cast("), std::string_view::npos);
    const Value stored = Value::of({3}, std::vector<int64_t>(3, number));
    EXPECT_EQ(result.doubles(), apply(SKR_OP_MAXIMUM, zeros, stored).doubles());
  }
}

}  // namespace
}  // namespace test
