#include "cuda/gpu_test.cuh"
#include "skerry/cuda.hpp"
#include "support/cpp_checks.hpp"

namespace test {
namespace {

using skerry::Array;
using skerry::Binding;
using skerry::read_variable;
using skerry::write_variable;
using Floats = std::vector<float>;

constexpr skerry::Device gpu = skerry::Device::cuda;

struct Pair {
  int count;
  float weight;
};

__device__ float* pointer;
__device__ skerry::Span<float> span;
__device__ skerry::Span<const float> input;
__device__ float totals[2];
__constant__ float weights[3];
__device__ Pair pair;

__global__ void double_through_pointer(int count) {
  for (int i = 0; i < count; ++i) {
    pointer[i] *= 2;
  }
}

__global__ void increment_span() {
  for (float& value : span) {
    value += 1;
  }
}

__global__ void total_input(int slot) {
  totals[slot] = 0;
  for (const float value : input) {
    totals[slot] += value;
  }
}

__global__ void weigh_pair() {
  pair.count += 1;
  pair.weight *= weights[0] + 10 * weights[1] + 100 * weights[2];
}

float total_of_input() {
  total_input<<<1, 1>>>(0);
  return read_variable(totals)[0];
}

class NvccSymbols : public GpuTest {
 protected:
  NvccSymbols() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  [[noreturn]] static void leave() { std::exit(HasFailure() ? 1 : 0); }
};

TEST_F(NvccSymbols, AKernelReadsAndWritesThroughAPointer) {
  const Binding binding(pointer, {1, 2, 3});
  double_through_pointer<<<1, 1>>>(3);
  EXPECT_EQ(binding.to_vector(), (Floats{2, 4, 6}));
  double_through_pointer<<<1, 1>>>(2);
  EXPECT_EQ(binding.to_vector(), (Floats{4, 8, 6}));
}

TEST_F(NvccSymbols, ASmallArrayGoesOnTheGpuWhateverTheSetting) {
  for (const char* device : {"auto", "cpu"}) {
    const Setting setting("device", device);
    Binding binding(span, {1, 2});
    binding.resize(3);
    increment_span<<<1, 1>>>();
    EXPECT_EQ(binding.array().device(), gpu);
    EXPECT_EQ(binding.to_vector(), (Floats{2, 3, 1}));
  }
}

TEST_F(NvccSymbols, AnExistingArrayIsEvaluatedAndShared) {
  Array array = skerry::upload(Floats{1, 2, 3}, gpu) + 1;
  const Array earlier = array + 1;
  const Binding binding(span, array);
  increment_span<<<1, 1>>>();
  EXPECT_EQ(array.to_vector<float>(), (Floats{3, 4, 5}));
  EXPECT_EQ(earlier.to_vector<float>(), (Floats{3, 4, 5}));
  array += 10;
  increment_span<<<1, 1>>>();
  EXPECT_EQ(binding.to_vector(), (Floats{14, 15, 16}));
  EXPECT_EQ(earlier.to_vector<float>(), (Floats{3, 4, 5}));
}

TEST_F(NvccSymbols, TheBindingKeepsItsArrayUntilItEndsAndThenNullsTheSymbol) {
  const int64_t before = stats().live_bytes;
  {
    const Binding binding(input, skerry::upload(Floats(1000, 2), gpu));
    const Array other = skerry::upload(Floats(1000, 7), gpu).eval();
    EXPECT_EQ(total_of_input(), 2000);
  }
  EXPECT_EQ(read_variable(input).data, nullptr);
  EXPECT_EQ(read_variable(input).size, 0);
  EXPECT_EQ(stats().live_bytes, before);
}

TEST_F(NvccSymbols, UnbindingNullsTheSymbolAndCanBeRepeated) {
  Binding binding(pointer, {1});
  EXPECT_NE(read_variable(pointer), nullptr);
  binding.unbind();
  binding.unbind();
  EXPECT_FALSE(binding.bound());
  EXPECT_EQ(read_variable(pointer), nullptr);
  EXPECT_TRUE(raises([&] { binding.to_vector(); }, SKR_ERROR_ARGUMENT, "no array is bound"));
  binding.allocate({4});
  double_through_pointer<<<1, 1>>>(1);
  EXPECT_EQ(binding.to_vector(), Floats{8});
}

TEST_F(NvccSymbols, AMovedBindingStaysBound) {
  std::optional<Binding<skerry::Span<const float>>> first(std::in_place, input, Floats{1, 2});
  const Binding second(std::move(*first));
  first.reset();
  EXPECT_EQ(total_of_input(), 3);
}

TEST_F(NvccSymbols, ResizingKeepsWhatKernelsWrote) {
  Binding binding(span);
  binding.resize(2);
  increment_span<<<1, 1>>>();
  binding.resize(4);
  increment_span<<<1, 1>>>();
  EXPECT_EQ(binding.to_vector(), (Floats{2, 2, 1, 1}));
  binding.resize(3);
  EXPECT_EQ(binding.to_vector(), (Floats{2, 2, 1}));
  EXPECT_EQ(read_variable(span).size, 3);
  binding.resize(0);
  EXPECT_EQ(read_variable(span).size, 0);

  binding.bind(skerry::upload(Floats{1, 2, 3, 4}, gpu).reshape({2, 2}));
  binding.resize(3);
  EXPECT_EQ(binding.array().shape(), (skerry::Shape{3, 2}));
  EXPECT_EQ(binding.to_vector(), (Floats{1, 2, 3, 4, 0, 0}));
}

TEST_F(NvccSymbols, ARefusedChangeLeavesTheOldArrayBound) {
  Binding binding(input, {1, 2});
  const Array square = skerry::upload(Floats{1, 2, 3, 4}, gpu).reshape({2, 2});
  EXPECT_TRUE(raises([&] { binding.bind(skerry::upload(std::vector{1}, gpu)); }, SKR_ERROR_TYPE,
                     "i32, not f32"));
  EXPECT_THROW(binding.bind(square.transpose()), skerry::Error);
  EXPECT_THROW(binding.bind(skerry::upload(Floats{1}, skerry::Device::cpu)), skerry::Error);
  EXPECT_TRUE(raises([&] { binding.bind(Array()); }, SKR_ERROR_HANDLE));
  EXPECT_TRUE(raises([&] { binding.resize(-1); }, SKR_ERROR_SHAPE, "-1"));
  EXPECT_EQ(total_of_input(), 3);
  EXPECT_EQ(binding.to_vector(), (Floats{1, 2}));
}

TEST_F(NvccSymbols, AHostVariableIsRefused) {
  float* on_host = nullptr;
  EXPECT_TRUE(
      raises([&] { const Binding binding(on_host, {1}); }, SKR_ERROR_ARGUMENT, "not a __device__"));
  EXPECT_TRUE(raises([&] { read_variable(on_host); }, SKR_ERROR_ARGUMENT, "not a __device__"));
}

TEST_F(NvccSymbols, RebindingBehindAStalledLaunchDoesNotWaitAndGivesEachLaunchItsOwnData) {
  const skerry::Stream stream = skerry::Stream::create(gpu);
  const auto queue = static_cast<cudaStream_t>(stream.native());
  stream.make_current();
  const Array second = skerry::upload(Floats(1000, 2), gpu).eval();
  Binding binding(input, Floats(1000, 1));
  total_input<<<1, 1, 0, queue>>>(0);  // Loading a kernel waits for the device.
  write_variable(totals, {0, 0});
  stream.synchronize();

  stall(queue);
  total_input<<<1, 1, 0, queue>>>(0);
  binding.bind(second);
  EXPECT_TRUE(busy(queue));
  const Array reuse = skerry::upload(Floats(1000, 9), gpu).eval();
  total_input<<<1, 1, 0, queue>>>(1);
  EXPECT_EQ(read_variable(totals), (Floats{1000, 2000}));
}

TEST_F(NvccSymbols, VariablesAreReadAndWrittenWhole) {
  write_variable(weights, {1, 2, 3});
  write_variable(pair, {4, 2});
  weigh_pair<<<1, 1>>>();
  EXPECT_EQ(read_variable(pair).count, 5);
  EXPECT_EQ(read_variable(pair).weight, 642);
  EXPECT_TRUE(
      raises([] { write_variable(weights, {7, 8}); }, SKR_ERROR_ARGUMENT, "12 bytes, not 8"));
  EXPECT_TRUE(raises([] { write_variable(weights[0], 7); }, SKR_ERROR_ARGUMENT, "12 bytes, not 4"));
  EXPECT_EQ(read_variable(weights), (Floats{1, 2, 3}));
}

TEST_F(NvccSymbols, AfterAResetABindingSaysSoAndCanBindAgain) {
  const auto program = [] {
    {
      Binding binding(input, {1, 2});
      Binding unbound_later(span, {1});
      const Binding destroyed_later(pointer, {1});
      EXPECT_EQ(total_of_input(), 3);
      EXPECT_EQ(cudaDeviceReset(), cudaSuccess);
      binding.allocate({4, 5});
      EXPECT_EQ(total_of_input(), 9);
      EXPECT_TRUE(raises([&] { destroyed_later.to_vector(); }, SKR_ERROR_DEVICE_LOST, "reset"));
      EXPECT_TRUE(raises([&] { unbound_later.resize(2); }, SKR_ERROR_DEVICE_LOST, "reset"));
      unbound_later.unbind();
      EXPECT_EQ(cudaDeviceReset(), cudaSuccess);
    }
    const Binding fresh(input, {6});
    EXPECT_EQ(total_of_input(), 6);
    leave();
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(0), "");
}

TEST_F(NvccSymbols, ABindingFromBeforeAResetDoesNotNullALaterOne) {
  const auto program = [] {
    Binding old(input, {1});
    EXPECT_EQ(cudaDeviceReset(), cudaSuccess);
    const Binding fresh(input, {2});
    old.unbind();
    EXPECT_EQ(total_of_input(), 2);
    leave();
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(0), "");
}

TEST_F(NvccSymbols, AStaticBindingEndsCleanlyAtExit) {
  const auto program = [] {
    static Binding binding(input);
    binding.allocate({3});
    EXPECT_EQ(total_of_input(), 3);
    leave();
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(0), "");
}

TEST(NvccSymbolsWithoutAGpu, SayThatTheyNeedOne) {
  if (has_gpu()) {
    GTEST_SKIP() << "needs a machine without a GPU";
  }
  Binding binding(span);
  const Array array = skerry::upload(Floats{1}, skerry::Device::cpu);
  EXPECT_TRUE(raises([&] { binding.allocate({1}); }, SKR_ERROR_NO_DEVICE, "needs a GPU"));
  EXPECT_TRUE(raises([&] { binding.bind(array); }, SKR_ERROR_NO_DEVICE, "needs a GPU"));
  EXPECT_TRUE(raises([&] { binding.resize(1); }, SKR_ERROR_NO_DEVICE, "needs a GPU"));
  EXPECT_TRUE(raises([] { read_variable(pair); }, SKR_ERROR_NO_DEVICE, "needs a GPU"));
  EXPECT_TRUE(raises([] { write_variable(pair, {1, 2}); }, SKR_ERROR_NO_DEVICE, "needs a GPU"));
  EXPECT_FALSE(binding.bound());
}

}  // namespace
}  // namespace test
