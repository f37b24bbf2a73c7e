#include "support/array_calls.hpp"

namespace test {
namespace {

bool is_pending(const Value& array) {
  const char* text = nullptr;
  ok(skr_explain(array, &text));
  return !std::string_view(text).starts_with("0 passes");
}

/// An array whose latest write hasn't run.
Value written() {
  const Value array = Value::of(ramp(1000)).eval();
  slice(array, {range(1, 998)}).assign(slice(array, {range(0, 998)}) * 2.0);
  EXPECT_TRUE(is_pending(array));
  return array;
}

TEST(HeldBack, WritesAreSentByEveryWaitEventAndBorrow) {
  const Value other = Value::of(ramp(4)).eval();
  const std::vector<std::function<void()>> senders{
      [] { ok(skr_synchronize()); }, [] { ok(skr_stream_synchronize(0)); }, [] { stats(); },
      [] {
        skr_event event = 0;
        ok(skr_event_record(0, &event));
        ok(skr_event_release(event));
      },
      [&] {
        void* data = nullptr;
        skr_borrow borrow = 0;
        ok(skr_array_borrow(other, 0, &data, &borrow));
        ok(skr_borrow_release(borrow));
      }};
  for (const auto& send : senders) {
    const Value array = written();
    send();
    EXPECT_FALSE(is_pending(array));
    EXPECT_EQ(array.doubles()[998], 2 * 997);
  }
}

TEST(HeldBack, AskingForLiveBytesSendsNothing) {
  const Value array = written();
  int64_t bytes = 0;
  ok(skr_stats_live_bytes(&bytes));
  EXPECT_GE(bytes, 8000);
  EXPECT_TRUE(is_pending(array));
}

TEST(HeldBack, WorkGoesOnTheStreamThatWasCurrent) {
  const Stream stream;
  Value array;
  stream.use([&] { array = written(); });
  EXPECT_TRUE(is_pending(array));
  const uint64_t id = stream.info().id;
  EXPECT_FALSE(is_pending(array)) << "describing a stream gives its native handle";
  skr_stream found = 0;
  skr_stream_info info{};
  info.size = sizeof info;
  ok(skr_array_get_stream(array, &found));
  ok(skr_stream_describe(found, &info));
  ok(skr_stream_release(found));
  if (array.info().device == stream.info().device) {
    EXPECT_EQ(info.id, id);
  }
}

TEST(HeldBack, ReleasingAStreamSendsItsWork) {
  Value array;
  Stream().use([&] { array = written(); });
  EXPECT_FALSE(is_pending(array));
}

TEST(HeldBack, AWriteToBorrowedMemoryRunsAtOnce) {
  Doubles memory = ramp(1000);
  const int64_t count = 1000;
  const Value array = Value::made_by([&](skr_array* out) {
    return skr_array_wrap(SKR_F64, 1, &count, nullptr, memory.data(), SKR_DEVICE_CPU, out);
  });
  slice(array, {range(1, 998)}).assign(5.0);
  EXPECT_EQ(memory[500], 5);
}

TEST(HeldBack, OnlyTheLastValueOfAVariableIsStored) {
  Value x = Value::of(ramp(100)).eval();
  EXPECT_EQ(passes([&] {
              for (int i = 0; i < 10; ++i) {
                x = x + 1.0;
                ok(skr_eval_later(x));
              }
              ok(skr_synchronize());
              EXPECT_FALSE(is_pending(x));
            }),
            1);
  EXPECT_EQ(x.doubles(), ramp(100, 10));
}

TEST(HeldBack, WorkThatFailsIsReportedByItsOwnArray) {
  const Value vast = sequence(SKR_F64, {int64_t{1} << 50});
  ok(skr_eval_later(vast));
  ok(skr_synchronize());
  EXPECT_TRUE(failed(skr_eval(vast), SKR_ERROR_OUT_OF_MEMORY));
}

}  // namespace
}  // namespace test
