// Launching users' kernels: arguments, grids, laziness, streams and faults.
#include <array>
#include <cstdio>
#include <cstdlib>

#include "support/array_calls.hpp"
#include "support/kernels.hpp"

namespace test {
namespace {

constexpr const char* source = R"(
#include <skerry/span.hpp>
struct Pair { int first; double second; };
__global__ void add(int* values, int amount) { values[threadIdx.x] += amount; }
__global__ void copy(int* target, const int* from) { target[threadIdx.x] = from[threadIdx.x]; }
__global__ void total(skerry::Span<int> result, skerry::Span<const int> values) {
  result[0] = values.size;
  result[1] = 0;
  for (int value : values) result[1] += value;
}
__global__ void widths(char a, double* out, short b, float c, Pair d, long long e) {
  out[0] = a, out[1] = b, out[2] = c, out[3] = d.first, out[4] = d.second, out[5] = e;
}
__global__ void extents(int* out) {
  out[0] = gridDim.x, out[1] = gridDim.y, out[2] = gridDim.z;
  out[3] = blockDim.x, out[4] = blockDim.y, out[5] = blockDim.z;
}
__global__ void __launch_bounds__(64) narrow(int* out) { *out = blockDim.x; }
__global__ void stage(int* out, int count) {
  extern __shared__ int staged[];
  for (int i = threadIdx.x; i < count; i += blockDim.x) staged[i] = i;
  __syncthreads();
  if (threadIdx.x == 0) *out = staged[count - 1];
})";

class Launches : public KernelTest {
 protected:
  static Kernel kernel(const char* name) { return Module::compile(source).kernel(name); }
};

Ints read(const Value& array) { return array.read<int32_t>(); }

skr_launch_options with_shared(int64_t bytes) {
  skr_launch_options options = threads(128);
  options.shared_bytes = bytes;
  return options;
}

TEST_F(Launches, PassValuesOfEveryWidth) {
  const struct {
    int32_t first;
    double second;
  } pair{4, 5.5};
  const Value result = Value::full({6}, 0);
  kernel("widths").launch(threads(1), {by_value(char{1}), out(result), by_value(int16_t{-2}),
                                       by_value(3.5F), by_value(pair), by_value(int64_t{1} << 40)});
  EXPECT_EQ(result.doubles(), (Doubles{1, -2, 3.5, 4, 5.5, 0x1p40}));
}

TEST_F(Launches, PassAnArrayAsASpanWithItsLength) {
  const Kernel total = kernel("total");
  const Value result = ints({-1, -1});
  total.launch(threads(1), {out(result), in(sequence(SKR_I32, {2, 3}))});
  EXPECT_EQ(read(result), (Ints{6, 15}));
  total.launch(threads(1), {out(result), in(Value::full({0}, 0, SKR_I32))});
  EXPECT_EQ(read(result), (Ints{0, 0}));
}

TEST_F(Launches, CheckTheArgumentsCountAndSizesAndThenRunNothing) {
  const Kernel add = kernel("add");
  const Value values = ints({1});
  const auto refused = [&](const std::vector<skr_argument>& arguments,
                           std::initializer_list<std::string> words = {}) {
    return failed(add.try_launch(threads(1), arguments), SKR_ERROR_ARGUMENT, words);
  };
  EXPECT_TRUE(refused({out(values)}, {"add", "2", "1"}));
  EXPECT_TRUE(refused({out(values), by_value(1), by_value(1)}, {"add", "2", "3"}));
  EXPECT_TRUE(refused({out(values), by_value(int64_t{1})}, {"add", "4", "8"}));
  EXPECT_TRUE(refused({by_value(1), by_value(1)}, {"4", "8"}));
  EXPECT_TRUE(refused({out(values), in(values)}, {"4"}));
  EXPECT_TRUE(refused({{99, values, nullptr, 0}, by_value(1)}));
  EXPECT_TRUE(failed(add.try_launch(threads(1), {out(values), {SKR_ARGUMENT_VALUE, 0, nullptr, 4}}),
                     SKR_ERROR_NULL_POINTER));
  EXPECT_TRUE(failed(add.try_launch(threads(1), {{SKR_ARGUMENT_ARRAY, 0, nullptr, 0}, by_value(1)}),
                     SKR_ERROR_HANDLE));
  EXPECT_EQ(read(values), Ints{1});
}

TEST_F(Launches, TakeThreeDimensionsAndZeroForOne) {
  const Kernel extents = kernel("extents");
  const Value result = ints(Ints(6, -1));
  extents.launch({sizeof(skr_launch_options), {0, 3, 4}, {5, 6, 7}, 0, 0}, {out(result)});
  EXPECT_EQ(read(result), Ints(6, -1));
  extents.launch({sizeof(skr_launch_options), {2, 3, 4}, {5, 6, 7}, 0, 0}, {out(result)});
  EXPECT_EQ(read(result), (Ints{2, 3, 4, 5, 6, 7}));
  extents.launch({sizeof(skr_launch_options), {70'000, 0, 0}, {32, 0, 2}, 0, 0}, {out(result)});
  EXPECT_EQ(read(result), (Ints{70'000, 1, 1, 32, 1, 2}));
}

TEST_F(Launches, RefuseImpossibleGridsAndBlocks) {
  const Kernel extents = kernel("extents");
  const Value result = ints(Ints(6, -1));
  using Three = std::array<int64_t, 3>;
  const auto launch = [&](Three grid, Three block) {
    return extents.try_launch({sizeof(skr_launch_options),
                               {grid[0], grid[1], grid[2]},
                               {block[0], block[1], block[2]},
                               0,
                               0},
                              {out(result)});
  };
  const int64_t wraps_to_one = (int64_t{1} << 32) + 1;
  for (const Three& block : std::vector<Three>{
           {0}, {-1}, {1, -1}, {1025}, {33, 32}, {1, 1, 65}, {wraps_to_one}, {1LL << 62, 4, 4}}) {
    EXPECT_TRUE(failed(launch({1}, block), SKR_ERROR_ARGUMENT, {"block"}))
        << testing::PrintToString(block);
  }
  for (const Three& grid : std::vector<Three>{
           {-1}, {1, -1}, {1LL << 31}, {wraps_to_one}, {1, 65'536}, {1, 1, 65'536}}) {
    EXPECT_TRUE(failed(launch(grid, {1}), SKR_ERROR_ARGUMENT, {"grid"}))
        << testing::PrintToString(grid);
  }
  EXPECT_TRUE(failed(kernel("narrow").try_launch(threads(65), {out(result)}), SKR_ERROR_ARGUMENT,
                     {"65", "64"}));
  EXPECT_EQ(read(result), Ints(6, -1));
}

// Past 48 KiB a kernel has to ask the driver first. Every supported GPU has 64 KiB.
TEST_F(Launches, GiveDynamicSharedMemoryUpToTheGpusLimit) {
  const Kernel stage = kernel("stage");
  const Value result = ints({0});
  for (const int32_t count : {256, 13 << 10, 16 << 10, 256}) {
    stage.launch(with_shared(count * 4), {out(result), by_value(count)});
    EXPECT_EQ(read(result), Ints{count - 1});
  }
  for (const int64_t bytes : {int64_t{-4}, int64_t{16} << 20, (int64_t{1} << 32) + 4}) {
    EXPECT_TRUE(failed(stage.try_launch(with_shared(bytes), {out(result), by_value(1)}),
                       SKR_ERROR_ARGUMENT, {"shared", std::to_string(bytes)}));
  }
}

TEST_F(Launches, ReadAnyViewInRowMajorOrder) {
  const Kernel copy = kernel("copy");
  const auto seen = [&](const Value& view) {
    const Value result = Value::full(view.shape(), -1, SKR_I32);
    copy.launch(threads(view.info().count), {out(result), in(view)});
    return read(result);
  };
  const Value grid = Value::of<int32_t>({2, 3}, {0, 1, 2, 3, 4, 5});
  EXPECT_EQ(seen(transpose(grid)), (Ints{0, 3, 1, 4, 2, 5}));
  EXPECT_EQ(seen(slice(grid, {at(1)})), (Ints{3, 4, 5}));
  EXPECT_EQ(seen(slice(grid, {at(1), range(2, 2, -2)})), (Ints{5, 3}));
  EXPECT_EQ(seen(broadcast(ints({7, 8}), {2, 2})), (Ints{7, 8, 7, 8}));
}

TEST_F(Launches, WriteOnlyToViewsWithoutGaps) {
  const Kernel add = kernel("add");
  const Value grid = Value::of<int32_t>({2, 3}, {0, 1, 2, 3, 4, 5});
  for (const Value& view : {transpose(grid), slice(grid, {whole_axis, at(0)}),
                            slice(grid, {at(0), range(2, 3, -1)}), broadcast(grid, {2, 2, 3})}) {
    EXPECT_TRUE(failed(add.try_launch(threads(1), {out(view), by_value(1)}), SKR_ERROR_ARGUMENT));
  }
  add.launch(threads(3), {out(slice(grid, {at(1)})), by_value(10)});
  EXPECT_EQ(read(grid), (Ints{0, 1, 2, 13, 14, 15}));
}

TEST_F(Launches, EvaluateLazyArgumentsWhetherReadOrWritten) {
  const Value start = ints({1, 2});
  const Value doubled = start + start;
  const Value same = start + start;
  const Value result = Value::full({2}, 0, SKR_I32);
  const Value zeros = Value::full({2}, 0, SKR_I32);
  kernel("add").launch(threads(2), {out(doubled), by_value(10)});
  kernel("copy").launch(threads(2), {out(result), in(doubled + start)});
  EXPECT_EQ(read(result), (Ints{13, 16}));
  EXPECT_EQ(read(doubled), (Ints{12, 14}));
  EXPECT_EQ(read(same), (Ints{2, 4}));
  EXPECT_EQ(read(zeros), (Ints{0, 0}));
}

TEST_F(Launches, LeavePendingReadersAndCopiesTheirOldValues) {
  const Kernel add = kernel("add");
  const Value values = ints({1, 2});
  const Value copy = values.cast(SKR_I32).eval();
  const Value first = values + values;
  add.launch(threads(2), {out(values), by_value(10)});
  const Value second = values + values;
  add.launch(threads(1), {out(slice(values, {range(1, 1)})), by_value(100)});
  EXPECT_EQ(read(values), (Ints{11, 112}));
  EXPECT_EQ(read(second), (Ints{22, 24}));
  EXPECT_EQ(read(first), (Ints{2, 4}));
  EXPECT_EQ(read(copy), (Ints{1, 2}));
}

TEST_F(Launches, TakeTwoViewsOfOneArrayThatHasAPendingReader) {
  const Value values = ints({1, 2, 3, 4});
  const Value pending = values + values;
  kernel("copy").launch(threads(2),
                        {out(slice(values, {range(0, 2)})), in(slice(values, {range(2, 2)}))});
  EXPECT_EQ(read(values), (Ints{3, 4, 3, 4}));
  EXPECT_EQ(read(pending), (Ints{2, 4, 6, 8}));
}

TEST_F(Launches, BringSmallArraysOverUnderAutoButNotThosePlacedByHand) {
  const Setting automatic("device", "auto");
  const Kernel add = kernel("add");
  const Kernel copy = kernel("copy");
  const Value values = ints({1, 2});
  ASSERT_EQ(values.info().device, SKR_DEVICE_CPU);
  const Value before = values + values;
  add.launch(threads(2), {out(values), by_value(10)});
  EXPECT_EQ(read(values + before), (Ints{13, 16}));
  slice(values, {at(0)}).assign(5.0);
  add.launch(threads(2), {out(values), by_value(10)});
  EXPECT_EQ(read(values), (Ints{15, 22}));
  copy.launch(threads(2), {out(values), in(before + before)});
  EXPECT_EQ(read(values), (Ints{4, 8}));

  const Value by_hand = ints({1, 2}, SKR_DEVICE_CPU);
  EXPECT_TRUE(failed(add.try_launch(threads(2), {out(by_hand), by_value(1)}), SKR_ERROR_ARGUMENT));
  EXPECT_TRUE(failed(copy.try_launch(threads(2), {out(values), in(by_hand)}), SKR_ERROR_ARGUMENT));
}

TEST_F(Launches, RefuseAStreamOfAnotherDevice) {
  skr_stream on_cpu = 0;
  ok(skr_stream_create(SKR_DEVICE_CPU, &on_cpu));
  EXPECT_TRUE(
      failed(kernel("add").try_launch(threads(1, Stream(on_cpu)), {out(ints({0})), by_value(1)}),
             SKR_ERROR_ARGUMENT, {"stream"}));
}

skr_kernel_info needs_of(const Kernel& kernel, int32_t threads, int32_t shared_bytes = 0) {
  skr_kernel_info info{};
  info.size = sizeof info;
  ok(skr_kernel_describe(kernel, threads, shared_bytes, &info));
  return info;
}

TEST_F(Launches, DescribeAKernelsNeedsAndHowManyBlocksFit) {
  EXPECT_EQ(needs_of(kernel("narrow"), 1).most_threads, 64);
  const Kernel add = kernel("add");
  const skr_kernel_info small = needs_of(add, 128);
  EXPECT_EQ(small.most_threads, 1024);
  EXPECT_GT(small.registers, 0);
  EXPECT_EQ(small.shared_bytes, 0);
  EXPECT_EQ(small.local_bytes, 0);
  for (const skr_kernel_info& large : {needs_of(add, 1024), needs_of(add, 128, 48 << 10)}) {
    EXPECT_GT(large.resident_blocks, 0);
    EXPECT_LT(large.resident_blocks, small.resident_blocks);
  }
  skr_kernel_info info = small;
  EXPECT_TRUE(failed(skr_kernel_describe(add, 0, 0, &info), SKR_ERROR_ARGUMENT, {"0 threads"}));
  EXPECT_TRUE(failed(skr_kernel_describe(add, 1, -1, &info), SKR_ERROR_ARGUMENT, {"-1 bytes"}));
}

TEST_F(Launches, DescribeAKernelsOwnMemory) {
  const Module module = Module::compile(R"(
__constant__ int table[100];
__global__ void hoard(int* values) {
  __shared__ int common[256];
  volatile int own[512];
  for (int i = 0; i < 512; ++i) own[i] = table[values[i]];
  common[threadIdx.x] = own[values[0]];
  __syncthreads();
  values[0] = common[values[1]];
})");
  const skr_kernel_info info = needs_of(module.kernel("hoard"), 256);
  EXPECT_EQ(info.shared_bytes, 1024);
  EXPECT_GE(info.local_bytes, 2048);
  EXPECT_GE(info.constant_bytes, 400);
  EXPECT_LT(info.constant_bytes, 1024);
}

TEST_F(Launches, RunAllOfACooperativeGridAtOnceOrRefuseIt) {
  // A block gives up after some seconds, so that a grid that runs in turns fails and doesn't hang.
  const Module module = Module::compile(R"(
__global__ void meet(int* counts) {
  if (threadIdx.x != 0) return;
  atomicAdd(counts, 1);
  const long long start = clock64();
  while (atomicAdd(counts, 0) < gridDim.x && clock64() - start < 5000000000) {}
  atomicAdd(counts + 1, atomicAdd(counts, 0) == gridDim.x);
})");
  const Kernel meet = module.kernel("meet");
  skr_device_info gpu{};
  gpu.size = sizeof gpu;
  ok(skr_device_describe(SKR_DEVICE_DEFAULT, &gpu));
  const auto blocks = static_cast<int32_t>(gpu.processors) * needs_of(meet, 256).resident_blocks;
  const Value counts = ints({0, 0});
  const skr_argument argument = out(counts);
  skr_launch_options options = threads(256);
  options.grid[0] = blocks + 1;
  EXPECT_NE(skr_kernel_launch_cooperative(meet, &options, 1, &argument), SKR_OK);
  options.grid[0] = blocks;
  ok(skr_kernel_launch_cooperative(meet, &options, 1, &argument));
  EXPECT_EQ(read(counts), (Ints{blocks, blocks}));
}

class LaunchOrder : public Launches {
 protected:
  struct Stage {
    Kernel add = kernel("add");
    Kernel copy = kernel("copy");
    Stream slow;
    Stream fast;
    Gate gate;
  };
};

TEST_F(LaunchOrder, ReadersOnOtherStreamsWaitForAKernelsWrite) {
  Stage on;
  on.gate.rehearse_and_run([&] {
    const Value values = ints({1, 2});
    const Value copied = ints({0, 0});
    on.gate.stall(on.slow);
    on.add.launch(threads(2, on.slow), {out(values), by_value(10)});
    const Value doubled = values + values;
    on.fast.use([&] { doubled.eval(); });
    on.copy.launch(threads(2), {out(copied), in(values)});
    on.gate.open();
    EXPECT_EQ(read(doubled), (Ints{22, 24}));
    EXPECT_EQ(read(copied), (Ints{11, 12}));
  });
}

TEST_F(LaunchOrder, AWriteOnAnotherStreamWaitsForAKernelsRead) {
  Stage on;
  on.gate.rehearse_and_run([&] {
    const Value values = ints({1, 2});
    const Value copied = ints({0, 0});
    on.gate.stall(on.slow);
    on.slow.use([&] { on.copy.launch(threads(2), {out(copied), in(values)}); });
    on.add.launch(threads(2, on.fast), {out(values), by_value(10)});
    on.gate.open();
    EXPECT_EQ(read(copied), (Ints{1, 2}));
    EXPECT_EQ(read(values), (Ints{11, 12}));
  });
}

TEST_F(LaunchOrder, AKernelWaitsForAnOperationOnAnotherStream) {
  Stage on;
  on.gate.rehearse_and_run([&] {
    const Value start = ints({3, 4});
    const Value squares = start * start;
    on.gate.stall(on.slow);
    on.slow.use([&] { squares.eval(); });
    on.add.launch(threads(2, on.fast), {out(squares), by_value(100)});
    on.gate.open();
    EXPECT_EQ(read(squares), (Ints{109, 116}));
  });
}

TEST_F(LaunchOrder, AReleasedArgumentIsNotReusedWhileAKernelNeedsIt) {
  Stage on;
  on.gate.rehearse_and_run([&] {
    const Value copied = ints({0, 0});
    Value values = ints({1, 2}).eval();
    on.gate.stall(on.slow);
    on.copy.launch(threads(2, on.slow), {out(copied), in(values)});
    values = Value();
    const Value successor = sequence(SKR_I32, {2}, 50).eval();
    on.gate.open();
    EXPECT_EQ(read(copied), (Ints{1, 2}));
    EXPECT_EQ(read(successor), (Ints{50, 51}));
  });
}

bool is_done(skr_stream stream) {
  int32_t done = -1;
  ok(skr_stream_done(stream, &done));
  return done == 1;
}

TEST_F(LaunchOrder, AStreamIsNotDoneWhileItsKernelRuns) {
  Stage on;
  on.gate.stall(on.slow);
  EXPECT_FALSE(is_done(on.slow));
  on.gate.open();
  ok(skr_stream_synchronize(on.slow));
  EXPECT_TRUE(is_done(on.slow));
}

TEST_F(LaunchOrder, OnlyABlockingStreamWaitsForTheLegacyStream) {
  Stage on;
  skr_stream handle = 0;
  ok(skr_stream_create_blocking(SKR_DEVICE_DEFAULT, &handle));
  const Stream blocking(handle);
  ok(skr_stream_wrap(SKR_DEVICE_DEFAULT, nullptr, &handle));
  const Stream legacy(handle);
  // With no arrays, Skerry has no reason of its own to order the launches.
  const Kernel idle = Module::compile("__global__ void idle() {}").kernel("idle");
  bool is_held_up = false;
  on.gate.rehearse_and_run([&] {
    on.gate.stall(legacy);
    idle.launch(threads(1, blocking), {});
    idle.launch(threads(1, on.fast), {});
    ok(skr_stream_synchronize(on.fast));
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    is_held_up = !is_done(blocking);
    on.gate.open();
  });
  EXPECT_TRUE(is_held_up);
}

// Leaves a module, a kernel, a binding and arrays alive, and exits with the count of failures.
void fault_and_exit(const std::filesystem::path& folder) {
  const Module module = Module::compile(std::string(source) + "__device__ int* table;");
  const Kernel add = module.kernel("add");
  const Value values = ints({1, 2});
  ok(skr_symbol_bind(module, "table", values, 1));
  skr_module spare = 0;
  ok(skr_module_compile(source, nullptr, &spare));
  add.launch(threads(1), {by_value(static_cast<void*>(nullptr)), by_value(1)});

  int failures = 0;
  const auto expect_lost = [&](const char* call, skr_status status) {
    if (const auto result = failed(status, SKR_ERROR_DEVICE_LOST, {"fault"}); !result) {
      std::fprintf(stderr, "%s: %s\n", call, result.message());
      ++failures;
    }
  };
  int64_t word = 0;
  uint64_t made = 0;
  const skr_array operand = values;
  expect_lost("synchronize", skr_synchronize());
  expect_lost("launch", add.try_launch(threads(1), {out(values), by_value(1)}));
  expect_lost("download", skr_array_download(values, &word, sizeof word));
  expect_lost("read", skr_variable_read(module, "table", &word, sizeof word));
  expect_lost("resize", skr_symbol_resize(module, "table", 3, nullptr));
  expect_lost("compile", skr_module_compile(source, nullptr, &made));
  expect_lost("custom", skr_apply_custom("x", "x", 1, &operand, SKR_I32, &made));
  failures += skr_module_release(spare) == SKR_OK ? 0 : 1;
  std::filesystem::remove_all(folder);
  std::fputs("exiting\n", stderr);
  std::exit(failures);
}

using LaunchDeathTest = KernelTest;

TEST_F(LaunchDeathTest, AfterAFaultCallsSaySoAndTheProcessExitsCleanly) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(fault_and_exit(folder), testing::ExitedWithCode(0), "exiting\n$");
}

}  // namespace
}  // namespace test
