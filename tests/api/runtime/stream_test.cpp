#include <thread>

#include "support/value.hpp"

namespace test {
namespace {

skr_stream per_thread() {
  skr_stream stream = 0;
  ok(skr_stream_per_thread(SKR_DEVICE_DEFAULT, &stream));
  return stream;
}

uint64_t stream_id_of(const Value& array) {
  skr_stream stream = 0;
  ok(skr_array_get_stream(array, &stream));
  return Stream(stream).info().id;
}

TEST(Streams, WrappingANativeHandleGivesTheSameStream) {
  const Stream original;
  skr_stream handle = 0;
  ok(skr_stream_wrap(SKR_DEVICE_DEFAULT, original.info().native, &handle));
  EXPECT_EQ(Stream(handle).info().id, original.info().id);
  ok(skr_stream_wrap(SKR_DEVICE_DEFAULT, nullptr, &handle));
  EXPECT_EQ(Stream(handle).info().id, 0U);
}

TEST(Streams, EachThreadHasItsOwnPerThreadStream) {
  const Stream mine(per_thread());
  EXPECT_EQ(Stream(per_thread()).info().id, mine.info().id);
  std::thread([&] {
    const Stream theirs(per_thread());
    EXPECT_EQ(theirs.info().native, mine.info().native);
    EXPECT_NE(theirs.info().id, mine.info().id);
    EXPECT_TRUE(failed(skr_stream_set_current(mine), SKR_ERROR_ARGUMENT, {"another thread"}));
  }).join();
}

TEST(Streams, ReleasingTheCurrentOneClearsIt) {
  skr_stream current = 0;
  {
    const Stream stream;
    ok(skr_stream_set_current(stream));
    ok(skr_stream_get_current(&current));
    EXPECT_EQ(Stream(current).info().id, stream.info().id);
  }
  ok(skr_stream_get_current(&current));
  EXPECT_EQ(current, 0U);
}

TEST(Streams, AnArrayReportsWhereItWasEvaluatedOrHanded) {
  const Value array = Value::full({100'000}, 1) + 1.0;
  const Stream second;
  {
    const Stream first;
    first.use([&] { array.eval(); });
    EXPECT_EQ(stream_id_of(array), first.info().id);
  }
  EXPECT_EQ(stream_id_of(array), 0U);
  ok(skr_array_set_stream(array, second));
  EXPECT_EQ(stream_id_of(array), second.info().id);
  EXPECT_EQ(array.doubles(), Doubles(100'000, 2));
}

TEST(Streams, ABlockingOneIsAStreamOfItsOwnAndIsDoneOnceWaitedFor) {
  const Value array = Value::full({100'000}, 1) + 1.0;
  skr_stream handle = 0;
  ok(skr_stream_create_blocking(SKR_DEVICE_DEFAULT, &handle));
  int32_t done = 0;
  {
    const Stream stream(handle);
    EXPECT_NE(stream.info().id, 0U);
    stream.use([&] { array.eval(); });
    EXPECT_EQ(stream_id_of(array), stream.info().id);
    ok(skr_stream_synchronize(stream));
    ok(skr_stream_done(stream, &done));
    EXPECT_EQ(done, 1);
    EXPECT_TRUE(failed(skr_stream_done(stream, nullptr), SKR_ERROR_NULL_POINTER, {"done"}));
  }
  EXPECT_TRUE(failed(skr_stream_done(handle, &done), SKR_ERROR_HANDLE, {"stream"}));
}

TEST(Events, AreDoneOnceWaitedForAndGiveTheTimeBetween) {
  const Stream first;
  const Stream second;
  skr_event start = 0;
  skr_event end = 0;
  ok(skr_event_record(first, &start));
  first.use([] { (Value::full({1 << 20}, 1) + 1.0).eval(); });
  ok(skr_stream_wait(second, start));
  ok(skr_event_record(first, &end));
  double seconds = 0;
  ok(skr_event_elapsed(start, end, &seconds));
  EXPECT_GT(seconds, 0);
  int32_t done = 0;
  ok(skr_event_done(end, &done));
  EXPECT_EQ(done, 1);
  ok(skr_event_release(start));
  ok(skr_event_release(end));
  EXPECT_TRUE(failed(skr_event_synchronize(end), SKR_ERROR_HANDLE, {"event"}));
}

}  // namespace
}  // namespace test
