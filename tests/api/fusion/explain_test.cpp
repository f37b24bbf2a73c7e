#include "skerry/explain.h"

#include <gmock/gmock.h>

#include <thread>

#include "support/array_calls.hpp"

namespace test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string explain(const Value& array) {
  const char* text = nullptr;
  ok(skr_explain(array, &text));
  return text;
}

std::string explain_work(const std::function<void()>& work) {
  ok(skr_explain_begin());
  work();
  const char* text = nullptr;
  ok(skr_explain_end(&text));
  return text;
}

TEST(Explain, ForecastsThePassesThatThenRunAndSaysWhyTheyAreCut) {
  const Value u = Value::of({40, 50}, ramp(2000)).eval();
  const Value row = apply(SKR_OP_EXP, Value::of(ramp(50, 0, 0.01)));
  const Value result = transpose(u - reduce_as(SKR_REDUCE_SUM, SKR_F64, u * row, {1}, true)) + 1.0;
  const std::string forecast = explain(result);
  EXPECT_THAT(forecast, AllOf(HasSubstr("3 passes"), HasSubstr("cut here because it is costly"),
                              HasSubstr("cut here because it is a reduction")));
  EXPECT_EQ(explain_work([&] { result.eval(); }), forecast);
}

TEST(Explain, ShowsOnePassWithItsOperationsAndRunsNothing) {
  const Value a = Value::of({7, 11}, ramp(77));
  const Value result = apply(SKR_OP_SQRT, a * a);
  std::string text;
  EXPECT_EQ(compiles([&] { EXPECT_EQ(passes([&] { text = explain(result); }), 0); }), 0);
  EXPECT_THAT(text, AllOf(HasSubstr("1 pass"), HasSubstr("multiply"), HasSubstr("sqrt")));
  if (result.info().device != SKR_DEVICE_CPU) {
    EXPECT_THAT(text, HasSubstr("__global__"));
  }
  EXPECT_EQ(passes([&] { result.eval(); }), 1);
  EXPECT_EQ(result.doubles(), ramp(77));
  EXPECT_THAT(explain(result), Not(HasSubstr("sqrt")));
}

TEST(Explain, CountsThePassesThatEvaluationThenTakes) {
  const Value result = Value::of({20, 10}, ramp(200)) + apply(SKR_OP_EXP, Value::of(ramp(10)));
  const std::string text = explain(result);
  EXPECT_THAT(text, HasSubstr("2 passes"));
  for (int repeat = 0; repeat < 5; ++repeat) {
    EXPECT_EQ(explain(result), text);
  }
  EXPECT_EQ(passes([&] { result.eval(); }), 2);
}

TEST(Explain, AllocatesNothing) {
  const Value vast = sequence(SKR_F64, {int64_t{1} << 40}) * 3.0;
  EXPECT_THAT(explain(vast), HasSubstr("1099511627776"));
}

TEST(Explain, RecordsThePassesOfThisThreadAsTheyRun) {
  const Value a = Value::of({1, 4, 9});
  Value total;
  const std::string text = explain_work([&] {
    total = reduce(SKR_REDUCE_SUM, apply(SKR_OP_SQRT, a));
    std::thread([&] { apply(SKR_OP_CBRT, a).eval(); }).join();
  });
  EXPECT_THAT(text, AllOf(HasSubstr("1 pass"), HasSubstr("sum"), HasSubstr("sqrt"),
                          Not(HasSubstr("cbrt"))));
  EXPECT_EQ(item(total), 6);
  EXPECT_THAT(explain_work([] {}), Not(HasSubstr("sqrt")));
}

TEST(Explain, RefusesUnpairedCalls) {
  const char* text = nullptr;
  EXPECT_TRUE(failed(skr_explain_end(&text), SKR_ERROR_ARGUMENT, {"skr_explain_begin"}));
  explain_work([] { EXPECT_TRUE(failed(skr_explain_begin(), SKR_ERROR_ARGUMENT)); });
  EXPECT_TRUE(failed(skr_explain(0, &text), SKR_ERROR_HANDLE));
  EXPECT_EQ(text, nullptr);
}

}  // namespace
}  // namespace test
