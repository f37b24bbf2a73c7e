#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "support/value.hpp"

namespace test {
namespace {

using testing::HasSubstr;

TEST(Handles, AStaleOneIsAnErrorEvenAfterItsSlotIsReused) {
  const double one = 1;
  skr_array stale = 0;
  ok(skr_scalar(SKR_F64, &one, &stale));
  ok(skr_array_release(stale));
  const Value fresh(2);
  EXPECT_TRUE(failed(skr_eval(stale), SKR_ERROR_HANDLE, {"stale"}));
  EXPECT_TRUE(failed(skr_array_release(stale), SKR_ERROR_HANDLE));
  EXPECT_EQ(fresh.doubles(), Doubles{2});
}

TEST(Handles, GarbageAndOtherKindsAreErrors) {
  const Stream stream;
  for (const uint64_t handle : {uint64_t{0}, uint64_t{1}, ~uint64_t{0}, skr_stream{stream}}) {
    EXPECT_TRUE(failed(skr_array_release(handle), SKR_ERROR_HANDLE, {"array"}));
  }
  EXPECT_TRUE(failed(skr_stream_release(Value(1)), SKR_ERROR_HANDLE, {"stream"}));
}

TEST(Handles, ASharedOneOutlivesTheOriginal) {
  Value original = Value::of({1, 2});
  const Value shared =
      Value::made_by([&](skr_array* out) { return skr_array_share(original, out); });
  original.assign(Value(7));
  original = Value();
  EXPECT_EQ(shared.doubles(), (Doubles{7, 7}));
}

TEST(Errors, EachThreadHasItsOwnMessage) {
  ASSERT_NE(skr_setting_set("colour", "red"), SKR_OK);
  std::thread([] {
    EXPECT_STREQ(skr_last_error(), "");
    EXPECT_NE(skr_eval(0), SKR_OK);
  }).join();
  EXPECT_THAT(skr_last_error(), HasSubstr("colour"));
}

TEST(Errors, NullPointersAndUnsetSizesAreNamed) {
  EXPECT_TRUE(failed(skr_stats_get(nullptr), SKR_ERROR_NULL_POINTER, {"stats"}));
  skr_stats unset{};
  EXPECT_TRUE(failed(skr_stats_get(&unset), SKR_ERROR_ARGUMENT, {"size"}));
}

TEST(Structs, FieldsFromANewerHeaderAreZeroed) {
  struct {
    skr_stats known;
    int64_t added;
  } newer{{}, 99};
  newer.known.size = sizeof newer;
  ok(skr_stats_get(&newer.known));
  EXPECT_EQ(newer.added, 0);
}

TEST(Settings, ABadValueIsRefusedAndChangesNothing) {
  const Setting threads("threads", "3");
  for (const char* bad : {"0", "-1", "two", "3x", "99999999999999999999"}) {
    EXPECT_TRUE(failed(skr_setting_set("threads", bad), SKR_ERROR_ARGUMENT, {bad}));
  }
  EXPECT_TRUE(failed(skr_setting_set("device", "gpu"), SKR_ERROR_ARGUMENT, {"gpu", "cuda:N"}));
  EXPECT_TRUE(failed(skr_setting_set("memory_limit", "1G"), SKR_ERROR_ARGUMENT, {"bytes"}));
  const char* value = nullptr;
  ok(skr_setting_get("threads", &value));
  EXPECT_STREQ(value, "3");
}

TEST(Devices, AskingForAMissingGpuIsAnErrorNotAFallback) {
  {
    const Setting device("device", has_gpu() ? "cuda:63" : "cuda");
    EXPECT_TRUE(throws([] { Value::of({1}); }, SKR_ERROR_NO_DEVICE, {"is not available"}));
    const char* report = nullptr;
    ok(skr_describe(&report));
    EXPECT_THAT(report, HasSubstr("no GPU is in use because"));
  }
  EXPECT_EQ((Value::of({1}) + 1.0).doubles(), Doubles{2});
}

TEST(Placement, AutoGoesBySizeAndThenFollowsTheGpuOperand) {
  SKIP_WITHOUT_GPU();
  const Setting device("device", "auto");
  const Value row = Value::of(ramp(4)) * 2.0;
  const Value large = Value::full({100'000, 4}, 1);
  EXPECT_EQ(row.info().device, SKR_DEVICE_CPU);
  EXPECT_EQ(large.info().device, SKR_DEVICE_CUDA);
  const Value sum = large + row;
  EXPECT_EQ(sum.info().device, SKR_DEVICE_CUDA);
  EXPECT_EQ(sum.doubles().back(), 7);
  row.assign(Value(10));
  EXPECT_EQ((large + row).doubles().back(), 11);
  EXPECT_EQ(row.info().device, SKR_DEVICE_CPU);
}

TEST(Placement, HandPlacedArraysNeverMove) {
  SKIP_WITHOUT_GPU();
  const Value on_cpu = Value::of({100'000}, ramp(100'000), SKR_DEVICE_CPU);
  const Value on_gpu = Value::made_by(
      [&](skr_array* out) { return skr_array_to_device(on_cpu, SKR_DEVICE_CUDA, out); });
  const Value mixed = on_cpu + Value::of(ramp(100'000));
  EXPECT_EQ(mixed.info().device, SKR_DEVICE_CPU);
  EXPECT_EQ(mixed.doubles(), (on_gpu * 2.0).doubles());
  EXPECT_TRUE(throws([&] { on_cpu + on_gpu; }, SKR_ERROR_ARGUMENT, {"cpu", "cuda:0"}));
}

TEST(Fork, TheChildComputesOnTheCpuAndIsToldOfLostGpuArrays) {
  const Value before = (Value::of(ramp(1 << 20)) + 1.0).eval();
  const bool on_gpu = before.info().device != SKR_DEVICE_CPU;
  const pid_t child = fork();
  if (child == 0) {
    const bool old_is_right =
        on_gpu ? throws([&] { before.doubles(); }, SKR_ERROR_DEVICE_LOST, {"fork"})
               : before.doubles() == ramp(1 << 20, 1);
    ok(skr_setting_set("device", "auto"));
    const bool new_is_right = (Value::of(ramp(1 << 20)) * 2.0).doubles() == ramp(1 << 20, 0, 2);
    _exit(old_is_right && new_is_right ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(before.doubles(), ramp(1 << 20, 1));
}

}  // namespace
}  // namespace test
