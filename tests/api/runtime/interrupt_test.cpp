#include <gmock/gmock.h>

#include <thread>

#include "api/fft/fft_reference.hpp"
#include "support/array_calls.hpp"
#include "support/filters.hpp"

namespace test {
namespace {

using testing::Each;

/// Until the end of the scope, lets calls go on `patience` times and then stops them.
class Interrupter {
 public:
  explicit Interrupter(int64_t patience = 0) : patience_(patience) {
    ok(skr_interrupt_set_hook(ask, this));
  }
  Interrupter(const Interrupter&) = delete;
  ~Interrupter() { EXPECT_EQ(skr_interrupt_set_hook(nullptr, nullptr), SKR_OK); }

 private:
  static int32_t ask(void* context) {
    auto& self = *static_cast<Interrupter*>(context);
    EXPECT_EQ(std::this_thread::get_id(), self.thread_);
    return self.patience_-- <= 0 ? 1 : 0;
  }

  const std::thread::id thread_ = std::this_thread::get_id();
  int64_t patience_;
};

class Interrupts : public testing::TestWithParam<const char*> {
 protected:
  static constexpr int64_t side = 1024;

  static void expect_stop(const std::function<void()>& call, int64_t patience = 0) {
    const Interrupter interrupter(patience);
    EXPECT_TRUE(throws(call, SKR_ERROR_INTERRUPTED, {"interrupted"}));
  }

  const Setting device{"device", "cpu"};
  const Setting threads{"threads", GetParam()};
  const Value ones = Value::full({side, side}, 1).eval();
};

INSTANTIATE_TEST_SUITE_P(Threads, Interrupts, testing::Values("1", "2"));

TEST_P(Interrupts, EndAPassThatWouldTakeHours) {
  const Value vast = apply(SKR_OP_SIN, broadcast(ones, {1 << 14, side, side}));
  expect_stop([&] { reduce(SKR_REDUCE_SUM, vast); }, 3);
}

TEST_P(Interrupts, EndEachKindOfPassAndLeaveItsResultPending) {
  const auto shifted = [](const Value& x, int64_t by) { return slice(x, {range(by, side - 2)}); };
  const Value costly = apply(SKR_OP_SQRT, ones);
  const std::vector<std::pair<Value, double>> results{
      {ones * 3.0, 3},
      {shifted(costly, 0) + shifted(costly, 1) + shifted(costly, 2), 3},
      {reduce(SKR_REDUCE_SUM, ones, {1}), side},
      {ones / reduce_as(SKR_REDUCE_SUM, SKR_F64, ones, {1}, true), 1.0 / side},
      {box(ones * 2.0, 5, 5), 2}};
  for (const auto& each : results) {
    expect_stop([&] { each.first.eval(); });
  }
  for (const auto& [result, expected] : results) {
    EXPECT_THAT(result.doubles(), Each(expected));
  }
}

TEST_P(Interrupts, EndTheScanOrTheSortOfOneLongRow) {
  const Value falling = sequence(SKR_F64, {side * side}, 0, -1).eval();
  expect_stop([&] { Value::made_by([&](skr_array* out) { return skr_sort(falling, 0, out); }); });
  expect_stop([&] { cumulate(SKR_REDUCE_SUM, reshape(ones, {side * side}), 0); });
}

TEST_P(Interrupts, EndTheTransformOfOneLongRow) {
  const Value row = reshape(ones, {side * side});
  const Value spectrum = fft(SKR_FFT_REAL_FORWARD, row);
  expect_stop([&] { spectrum.eval(); }, 2);
  EXPECT_EQ(item(apply(SKR_OP_REAL, slice(spectrum, {at(0)}))), side * side);
}

TEST_P(Interrupts, LeaveHeldBackWorkForTheNextWait) {
  slice(ones, {range(1, side - 1)}).assign(slice(ones, {range(0, side - 1)}) + 1.0);
  expect_stop([] { ok(skr_synchronize()); });
  const Interrupter patient(INT64_MAX);
  ok(skr_synchronize());
  EXPECT_EQ(passes([&] { ones.eval(); }), 0);
  EXPECT_EQ(item(reduce(SKR_REDUCE_SUM, ones)), (2 * side - 1) * side);
}

TEST_P(Interrupts, LetAWriteInPlaceFinish) {
  const Value part = slice(ones, {range(0, side / 2, 2)});
  const Value rows = sequence(SKR_I64, {side / 2}, 1, 2).eval();
  const Value root = apply(SKR_OP_SQRT, Value::full({side / 2, side}, 4));
  {
    const Interrupter interrupter;
    part.assign(root);
    ok(skr_scatter(ones, rows, 0, root));
  }
  EXPECT_THAT(ones.doubles(), Each(2));
}

TEST_P(Interrupts, ChangeAllOfATargetOrNoneOfItWhereverTheyCome) {
  for (int64_t patience = 0;; patience += 1 + patience / 2) {
    const Value target = apply(SKR_OP_SQRT, ones);
    const Value reader = slice(target, {range(0, side / 4)}) + 1.0;
    skr_status status = SKR_OK;
    {
      const Interrupter interrupter(patience);
      status = skr_assign(slice(target, {range(0, side / 2, 2)}), Value(3));
    }
    ASSERT_THAT(status, testing::AnyOf(SKR_OK, SKR_ERROR_INTERRUPTED));
    ASSERT_EQ(item(reduce(SKR_REDUCE_SUM, target)), (status == SKR_OK ? 2 : 1) * side * side);
    ASSERT_EQ(item(reduce(SKR_REDUCE_SUM, reader)), side * side / 2);
    if (status == SKR_OK) {
      EXPECT_GT(patience, 0);
      return;
    }
  }
}

}  // namespace
}  // namespace test
