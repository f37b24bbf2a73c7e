// Each case stalls the stream that still needs some memory, and makes the pool hand that very
// memory to another stream, which overwrites it. A missing wait shows as wrong data.
#include <algorithm>
#include <thread>

#include "cuda/gpu_test.cuh"

namespace test {
namespace {

constexpr int64_t region = 128 * MiB;

class StreamOrder : public GpuTest {
 protected:
  /// Leaves one region, of which a small part stays in use so that it can't be unmapped.
  void confine(skr_stream home) {
    limit_.emplace("memory_limit", std::to_string(region));
    ok(skr_memory_free(allocate(region, home)));
    pin_ = allocate(34 * MiB, home);
  }

  void TearDown() override {
    ok(skr_memory_free(pin_));
    GpuTest::TearDown();
  }

  /// Fills a block, and checks it again after a stall.
  static void read_late(Inspector& inspector, void* block, int64_t bytes, cudaStream_t stream) {
    fill(block, bytes, 1, stream);
    stall(stream);
    inspector.expect(block, bytes, 1, stream);
  }

  /// Takes all of the region's free space, which must start at `expected`, and overwrites it.
  static void overwrite(const void* expected, const Stream& stream) {
    void* block = allocate(90 * MiB, stream);
    EXPECT_EQ(block, expected);
    fill(block, 90 * MiB, 2, native(stream));
    ok(skr_memory_free(block));
  }

  std::optional<Setting> limit_;
  void* pin_ = nullptr;
};

TEST_F(StreamOrder, TheStallExposesAnUnorderedWrite) {
  Inspector inspector;
  const Stream a;
  const Stream b;
  void* block = allocate(MiB, a);
  fill(block, MiB, 1, native(a));
  ok(skr_stream_synchronize(a));
  stall(native(a));
  inspector.expect(block, MiB, 1, native(a));
  fill(block, MiB, 2, native(b));
  EXPECT_GT(inspector.wrong(), 0);
  ok(skr_memory_free(block));
}

TEST_F(StreamOrder, AMergedBlockWaitsOnTheDeviceForTheStreamThatFreedAPart) {
  Inspector inspector;
  const Stream a;
  const Stream b;
  const Stream c;
  confine(a);
  void* first = allocate(45 * MiB, a);
  void* second = allocate(45 * MiB, a);
  ok(skr_memory_set_stream(second, b));
  ok(skr_memory_free(second));
  read_late(inspector, first, 45 * MiB, native(a));
  ok(skr_memory_free(first));
  overwrite(first, c);
  EXPECT_EQ(inspector.wrong(), 0);
}

TEST_F(StreamOrder, ABlockHandedOverByAnInteriorPointerIsNotReusedEarly) {
  Inspector inspector;
  const Stream a;
  const Stream b;
  confine(a);
  auto* block = static_cast<char*>(allocate(90 * MiB, a));
  stall(native(a));
  fill(block, 90 * MiB, 1, native(a));
  ok(skr_memory_set_stream(block + MiB, b));
  inspector.expect(block + MiB, MiB, 1, native(b));
  read_late(inspector, block + MiB, MiB, native(b));
  ok(skr_memory_free(block));
  overwrite(block, a);
  EXPECT_TRUE(busy(native(b))) << "the host waited";
  EXPECT_EQ(inspector.wrong(), 0);
}

TEST_F(StreamOrder, ABlockOfADestroyedStreamWaitsForItsLastWork) {
  for (const int way : {0, 1, 2}) {
    Inspector inspector;
    const Stream home;
    confine(home);
    void* block = allocate(90 * MiB, home);
    cudaStream_t foreign = nullptr;
    ASSERT_EQ(cudaStreamCreateWithFlags(&foreign, cudaStreamNonBlocking), cudaSuccess);
    if (way == 0) {
      ok(skr_memory_set_native_stream(block, SKR_DEVICE_CUDA, foreign));
      read_late(inspector, block, MiB, foreign);
    } else {
      skr_stream handle = 0;
      ok(way == 1 ? skr_stream_wrap(SKR_DEVICE_CUDA, foreign, &handle)
                  : skr_stream_create(SKR_DEVICE_CUDA, &handle));
      const Stream stream(handle);
      ok(skr_memory_set_stream(block, stream));
      read_late(inspector, block, MiB, native(stream));
    }
    ASSERT_EQ(cudaStreamDestroy(foreign), cudaSuccess);
    ok(skr_memory_free(block));
    overwrite(block, home);
    EXPECT_EQ(inspector.wrong(), 0) << way;
    ok(skr_memory_free(std::exchange(pin_, nullptr)));
    limit_.reset();
    ok(skr_memory_trim());
  }
}

TEST_F(StreamOrder, TwoThreadsOnThePerThreadStreamAreTwoStreams) {
  Inspector inspector;
  limit_.emplace("memory_limit", std::to_string(region));
  const auto take = [](int64_t bytes) {
    void* block = nullptr;
    ok(skr_memory_allocate_native(bytes, SKR_MEMORY_DEVICE, SKR_DEVICE_CUDA, cudaStreamPerThread,
                                  &block));
    return block;
  };
  ok(skr_memory_free(take(region)));
  pin_ = take(34 * MiB);
  void* block = take(90 * MiB);
  read_late(inspector, block, MiB, cudaStreamPerThread);
  ok(skr_memory_free(block));
  std::thread([&] {
    EXPECT_EQ(take(90 * MiB), block);
    fill(block, MiB, 2, cudaStreamPerThread);
    ok(skr_memory_free(block));
  }).join();
  EXPECT_EQ(inspector.wrong(), 0);
}

TEST_F(StreamOrder, PinnedMemoryIsNotGivenToTheHostWhileTheDeviceReadsIt) {
  Inspector inspector;
  const Stream stream;
  void* block = allocate(MiB, stream, SKR_MEMORY_PINNED);
  read_late(inspector, block, MiB, native(stream));
  ok(skr_memory_free(block));
  void* next = allocate(MiB, stream, SKR_MEMORY_PINNED);
  std::fill_n(static_cast<int*>(next), MiB / 4, 2);
  EXPECT_TRUE(busy(native(stream)));
  EXPECT_EQ(inspector.wrong(), 0);
  ok(skr_memory_free(next));
}

TEST_F(StreamOrder, AnArrayReleasedByAnotherThreadOutlivesTheKernelThatReadsIt) {
  const Stream a;
  const Stream b;
  const Shape shape{MiB};
  (Value::full(shape, 1).eval() + 1.0).eval();
  Value source;
  Value result;
  b.use([&] { Value::full(shape, 0).eval(); });
  a.use([&] { source = Value::full(shape, 1).eval(); });
  stall(native(b));
  b.use([&] { result = (source + 1.0).eval(); });
  std::thread([&] { source = Value(); }).join();
  a.use([&] { Value::full(shape, 7).eval(); });
  EXPECT_TRUE(busy(native(b)));
  EXPECT_EQ(result.doubles(), Doubles(MiB, 2));
}

TEST_F(StreamOrder, AnArrayReadThroughAnOffsetViewIsNotReusedEarly) {
  const Stream a;
  const Stream b;
  const skr_slice second_half{SKR_SLICE_RANGE, MiB / 2, MiB / 2, 1};
  for (const double value : {1.0, 2.0}) {  // the first trip loads the kernels
    Value view;
    Value result;
    a.use([&] {
      const Value whole = Value::full({MiB}, value).eval();
      view =
          Value::made_by([&](skr_array* v) { return skr_array_slice(whole, 1, &second_half, v); });
    });
    stall(native(b));
    b.use([&] { result = (view + 1.0).eval(); });
    view = Value();
    a.use([&] { Value::full({MiB}, 7).eval(); });
    EXPECT_TRUE(value == 1 || busy(native(b))) << "the host waited";
    EXPECT_EQ(result.doubles(), Doubles(MiB / 2, value + 1));
  }
}

TEST_F(StreamOrder, AnArrayUsedOnAnotherStreamWaitsByItselfOnTheDevice) {
  const Stream a;
  const Stream b;
  void* memory = allocate(8 * MiB);
  const Value shared = Value::wrap(SKR_F64, {MiB}, {}, memory);
  for (const double value : {1.0, 2.0, 3.0}) {  // the first trip loads the kernels
    Value read;
    stall(native(a));
    a.use([&] { shared.assign(Value(value)); });
    b.use([&] { read = shared + 10.0; });
    stall(native(b));
    b.use([&] { read = (read + shared).eval(); });
    a.use([&] { shared.assign(Value(0)); });
    EXPECT_TRUE(value == 1 || busy(native(a))) << "the host waited";
    EXPECT_EQ(read.doubles(), Doubles(MiB, 2 * value + 10));
  }
  ok(skr_synchronize());
  ok(skr_memory_free(memory));
}

TEST_F(StreamOrder, StagedTransfersKeepTheirPlaceInTheStream) {
  Inspector inspector;
  const Stream stream;
  void* block = allocate(32 * MiB, stream);
  std::vector<int> host(8 * MiB, 5);
  for (int trip = 0; trip < 2; ++trip) {  // the first trip makes the staging buffers
    std::ranges::fill(host, 5);
    read_late(inspector, block, 32 * MiB, native(stream));
    ok(skr_memory_copy(block, host.data(), 32 * MiB, stream));
    std::ranges::fill(host, 6);
    inspector.expect(block, 32 * MiB, 5, native(stream));
    stall(native(stream));
    fill(block, 32 * MiB, 7, native(stream));
    ok(skr_memory_copy(host.data(), block, 32 * MiB, stream));
    EXPECT_EQ(std::ranges::count(host, 7), 8 * MiB);
  }
  EXPECT_EQ(inspector.wrong(), 0);
  ok(skr_memory_free(block));
}

// It needs the card to itself: memory that another process frees meanwhile would be room enough.
TEST_F(StreamOrder, ARetryAfterTheCardIsFullLeavesNoErrorForCudart) {
  size_t free_bytes = 0;
  size_t total = 0;
  ASSERT_EQ(cudaMemGetInfo(&free_bytes, &total), cudaSuccess);
  const auto tenth = static_cast<int64_t>(free_bytes / 10);
  ok(skr_memory_free(allocate(5 * tenth, Stream())));
  void* block = allocate(6 * tenth);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  EXPECT_TRUE(throws([&] { allocate(6 * tenth); }, SKR_ERROR_OUT_OF_MEMORY, {"cuda:0", "in use"}));
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  ok(skr_memory_free(block));
  ok(skr_memory_trim());
}

}  // namespace
}  // namespace test
