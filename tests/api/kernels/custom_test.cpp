#include "support/array_calls.hpp"
#include "support/kernels.hpp"

namespace test {
namespace {

using Custom = KernelTest;

Value custom(const std::string& parameters, const std::string& expression,
             const std::vector<Value>& operands, skr_dtype dtype = SKR_F64) {
  const std::vector<skr_array> handles(operands.begin(), operands.end());
  return Value::made_by([&](skr_array* made) {
    return skr_apply_custom(parameters.c_str(), expression.c_str(),
                            static_cast<int32_t>(handles.size()), handles.data(), dtype, made);
  });
}

Value leaky(const Value& x, const Value& slope) {
  return custom("x, slope", "x > 0 ? x : slope * x", {x, slope});
}

TEST_F(Custom, CoversEveryElementAndCompilesOnce) {
  for (const int64_t count : {0, 1, 1000, (1 << 20) + 3}) {
    const Doubles values = noise(count, 1);
    Doubles expected = values;
    for (double& x : expected) {
      x = x > 0 ? x : 0.25 * x;
    }
    const Value array = Value::of(values);
    EXPECT_TRUE(leaky(array, 0.25).doubles() == expected) << count;
    EXPECT_EQ(compiles([&] { leaky(array, 0.75); }), 0) << count;
  }
}

TEST_F(Custom, BroadcastsViewsAndScalars) {
  const Value column = Value::of<double>({2, 1}, {10, 20});
  const Value result =
      custom("a,b", "a - b", {column, slice(Value::of({1, 2, 3}), {range(2, 3, -1)})});
  EXPECT_EQ(result.shape(), (Shape{2, 3}));
  EXPECT_EQ(result.doubles(), (Doubles{7, 8, 9, 17, 18, 19}));
  EXPECT_EQ(leaky(transpose(Value::of<double>({2, 2}, {1, -2, 3, -4})), 0.5).doubles(),
            (Doubles{1, 3, -1, -2}));
  EXPECT_EQ(leaky(-4.0, 0.5).doubles(), Doubles{-2});
  EXPECT_TRUE(throws([] { leaky(Value::of({1, 2}), Value::of({1, 2, 3})); }, SKR_ERROR_SHAPE));
}

TEST_F(Custom, OperandsKeepTheirTypesAndTheResultIsT) {
  const Value bytes = Value::of<uint8_t>({2}, {7, 255});
  const Value result =
      custom("byte, real", "byte / 2 + real + 1000 * sizeof(real) + 10000 * sizeof(T)",
             {bytes, Value::of<float>({2}, {0.5, 1.75})}, SKR_I16);
  EXPECT_EQ(result.dtype(), SKR_I16);
  EXPECT_EQ(result.read<int16_t>(), (std::vector<int16_t>{24003, 24128}));
  EXPECT_EQ(custom("x", "x - 7", {bytes}, SKR_BOOL).read<uint8_t>(), (std::vector<uint8_t>{0, 1}));
  EXPECT_EQ(custom("x", "__popc(x) + sqrt(T(4))", {bytes}).doubles(), (Doubles{5, 10}));
}

TEST_F(Custom, TheExpressionIsPartOfTheCachesKey) {
  const Value x = Value::of({5.0, 6.0});
  const Value y = Value::of({1.0, 1.0});
  EXPECT_EQ(custom("x, y", "x - y", {x, y}).doubles(), (Doubles{4, 5}));
  EXPECT_EQ(custom("y, x", "x - y", {x, y}).doubles(), (Doubles{-4, -5}));
  EXPECT_EQ(custom("x, y", "x + y // a comment", {x, y}).doubles(), (Doubles{6, 7}));
  EXPECT_EQ(custom("x, y", "x + y", {x, x}).doubles(), (Doubles{10, 12}));
}

TEST_F(Custom, RunsAtOnceInOnePassWithItsOperands) {
  const Value x = Value::of({-2.0, 3.0}).eval();
  Value result;
  EXPECT_EQ(passes([&] { result = leaky(x * x - 5.0, x + 4.0); }), 1);
  EXPECT_EQ(passes([&] { result.eval(); }), 0);
  x.assign(0.0);
  EXPECT_EQ(result.doubles(), (Doubles{-2, 4}));
}

TEST_F(Custom, TakesUpToSixteenOperands) {
  std::string parameters = "p0";
  std::string sum = "p0";
  std::vector<Value> operands{Value::of({0.0, 1.0})};
  const auto add_operand = [&] {
    const std::string name = "p" + std::to_string(operands.size());
    parameters += ", " + name;
    sum += " + " + name;
    operands.push_back(Value::of(ramp(2, static_cast<double>(operands.size()))) * 2.0);
  };
  while (operands.size() < 16) {
    add_operand();
  }
  EXPECT_EQ(custom(parameters, sum, operands).doubles(), (Doubles{240, 271}));
  add_operand();
  EXPECT_TRUE(throws([&] { custom(parameters, sum, operands); }, SKR_ERROR_ARGUMENT, {"16", "17"}));
  skr_array made = 0;
  const skr_array operand = operands[0];
  EXPECT_TRUE(failed(skr_apply_custom("", "1", 0, &operand, SKR_F64, &made), SKR_ERROR_ARGUMENT));
}

TEST_F(Custom, BadTextIsAnErrorFromTheCall) {
  const Value x = Value::of({1.0, 2.0});
  EXPECT_TRUE(throws([&] { custom("x", "x + missing", {x}); }, SKR_ERROR_COMPILE, {"missing"}));
  EXPECT_TRUE(throws([&] { custom("x, y", "x", {x}); }, SKR_ERROR_ARGUMENT, {"2", "1"}));
  EXPECT_THROW(custom("x y", "x", {x}), Failure);
  EXPECT_THROW(custom("x", "", {x}), Failure);
  EXPECT_THROW(custom("x", "x", {x}, 99), Failure);
  EXPECT_EQ(custom("x", "-x", {x}).doubles(), (Doubles{-1, -2}));
}

TEST_F(Custom, BringsSmallArraysOverUnderAuto) {
  const Setting automatic("device", "auto");
  const Value x = Value::of({-2.0, 3.0});
  ASSERT_EQ(x.info().device, SKR_DEVICE_CPU);
  EXPECT_EQ((leaky(x + x, 0.5) + x).doubles(), (Doubles{-4, 9}));
}

TEST_F(Custom, WaitsForItsOperandsOnOtherStreams) {
  const Stream slow;
  Gate gate;
  gate.rehearse_and_run([&] {
    const Value x = Value::of({-2.0, 3.0}) * 4.0;
    gate.stall(slow);
    slow.use([&] { x.eval(); });
    const Value result = leaky(x, 0.5);
    gate.open();
    EXPECT_EQ(result.doubles(), (Doubles{-4, 12}));
  });
}

}  // namespace
}  // namespace test
