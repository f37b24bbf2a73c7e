#include <gmock/gmock.h>

#include "support/cpp_checks.hpp"

namespace skerry {
namespace {

using test::raises;
using testing::HasSubstr;
using Floats = std::vector<float>;

TEST(CppRuntime, ReportsItsVersionSettingsAndDevices) {
  EXPECT_EQ(version(), skr_version());
  EXPECT_THAT(describe(), HasSubstr(version()));
  const test::Setting restore("threads", "1");
  set_setting("threads", "3");
  EXPECT_EQ(setting("threads"), "3");
  EXPECT_TRUE(raises([] { set_setting("colour", "red"); }, SKR_ERROR_ARGUMENT, "colour"));
  EXPECT_EQ(find_device("cpu"), Device::cpu);
  EXPECT_EQ(cuda_device(0), Device::cuda);
  EXPECT_TRUE(raises([] { cuda_device(-1); }, SKR_ERROR_ARGUMENT, "-1"));
}

TEST(CppRuntime, AFailedExplanationLetsTheNextOneStart) {
  const Array x = upload(Floats{1, 2});
  EXPECT_TRUE(raises([&] { explain_run([&] { sum(x, 3); }); }, SKR_ERROR_INDEX, "3"));
  EXPECT_THAT(explain_run([&] { sum(x); }), HasSubstr("1 pass"));
}

TEST(CppStreams, OneIsCurrentUntilItIsDestroyed) {
  {
    const Stream stream = Stream::create();
    EXPECT_EQ(stream.device(), find_device("default"));
    EXPECT_EQ(Stream::wrap(stream.native()).id(), stream.id());
    EXPECT_NE(Stream::per_thread().id(), stream.id());
    stream.make_current();
    EXPECT_EQ(Stream::current().id(), stream.id());
    Array array = full({4}, 1.0F, stream.device());
    EXPECT_EQ(array.stream().id(), stream.id());
    array.set_stream(Stream());
    EXPECT_EQ(array.stream().id(), 0U);
  }
  EXPECT_EQ(Stream::current().handle(), 0U);
}

TEST(CppStreams, RecordAndWaitForEvents) {
  const Stream first = Stream::create();
  const Stream second = Stream::create();
  const Event start = first.record();
  second.wait(start);
  const Event end = second.record();
  end.synchronize();
  EXPECT_TRUE(start.done());
  EXPECT_GE(end.seconds_since(start), 0);
}

TEST(CppMemory, IsFreedByItsLastOwner) {
  const Device device = find_device("default");
  const auto live = [&] { return memory_usage(device, MemoryKind::device).live_bytes; };
  const int64_t before = live();
  const Stream stream = Stream::create();
  Memory memory(1024);
  EXPECT_EQ(live(), before + 1024);
  memory = Memory(512, MemoryKind::device, device, stream.native());
  EXPECT_EQ(live(), before + 512);
  EXPECT_EQ(describe_memory(memory.data()).stream_id, stream.id());
  set_memory_stream(memory.data(), Stream());
  EXPECT_EQ(describe_memory(memory.data()).stream_id, 0U);

  const int value = 42;
  int copy = 0;
  set_memory_stream(memory.data(), device, stream.native());
  copy_memory(memory.data(), &value, sizeof value, stream);
  copy_memory(&copy, memory.data(), sizeof copy, stream);
  EXPECT_EQ(copy, 42);
  memory = Memory();
  EXPECT_EQ(live(), before);
  reset_peak_bytes();
  EXPECT_EQ(stats().peak_bytes, stats().live_bytes);
}

TEST(CppMemory, ARegistrationEndsWithItsScope) {
  char block[64] = {};
  {
    const Registration registration(block, sizeof block, MemoryKind::host);
    EXPECT_EQ(describe_memory(block + 9).base, block);
  }
  EXPECT_TRUE(raises([&] { describe_memory(block + 9); }, SKR_ERROR_UNKNOWN_POINTER));
}

TEST(CppMemory, RunningOutCallsTheHookAndThenThrows) {
  trim_memory();
  const test::Setting limit("memory_limit", "1000000");
  int calls = 0;
  set_pressure_hook([](int64_t, void* count) noexcept { ++*static_cast<int*>(count); }, &calls);
  EXPECT_TRUE(raises([] { const Memory memory(int64_t{1} << 32); }, SKR_ERROR_OUT_OF_MEMORY));
  set_pressure_hook(nullptr);
  EXPECT_GT(calls, 0);
}

TEST(CppRuntime, AnInterruptThrows) {
  const Array pending = sin(random_uniform({1 << 21}, DType::f64, 1, 0, Device::cpu));
  set_interrupt_hook([](void*) noexcept -> int32_t { return 1; });
  EXPECT_TRUE(raises([&] { pending.eval(); }, SKR_ERROR_INTERRUPTED));
  set_interrupt_hook(nullptr);
}

}  // namespace
}  // namespace skerry
