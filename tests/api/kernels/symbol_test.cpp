#include "support/array_calls.hpp"
#include "support/kernels.hpp"

namespace test {
namespace {

constexpr const char* source = R"(
#include <skerry/span.hpp>
__device__ int* pointer;
__device__ skerry::Span<int> span;
namespace tables { __constant__ const int* fixed; }
__device__ int counter = 5;
__constant__ int weights[3];

__global__ void via_pointer(int* out) { out[threadIdx.x] = pointer ? pointer[threadIdx.x] : 0; }
__global__ void via_constant(int* out) { out[threadIdx.x] = tables::fixed[threadIdx.x]; }
__global__ void via_span(int* out) {
  out[threadIdx.x] = threadIdx.x < span.size ? span[threadIdx.x] : 0;
}
__global__ void measure(int* out) { *out = span.data ? span.size : -span.size; }
__global__ void increment() { for (int& value : span) ++value; }
__global__ void weigh(int* out) { *out = counter++ * (weights[0] + weights[1] + weights[2]); })";

Ints read(const Value& array) { return array.read<int32_t>(); }

/// The module above, with its kernels.
struct Program {
  Module module = Module::compile(source);
  Kernel via_pointer = module.kernel("via_pointer");
  Kernel via_span = module.kernel("via_span");
  Kernel measure = module.kernel("measure");
  Kernel increment = module.kernel("increment");
  Kernel weigh = module.kernel("weigh");

  void bind(const char* name, const Value& array, int32_t writable = 1) const {
    ok(skr_symbol_bind(module, name, array, writable));
  }
  Value allocate(const char* name, const Shape& shape, const int32_t* data) const {
    return Value::made_by([&](skr_array* made) {
      return skr_symbol_allocate(module, name, SKR_I32, static_cast<int32_t>(shape.size()),
                                 shape.data(), data, made);
    });
  }
  Value resize(const char* name, int64_t extent) const {
    return Value::made_by(
        [&](skr_array* made) { return skr_symbol_resize(module, name, extent, made); });
  }
  Value get(const char* name) const {
    return Value::made_by([&](skr_array* made) { return skr_symbol_get(module, name, made); });
  }
  template <class T>
  T variable(const char* name) const {
    T value{};
    ok(skr_variable_read(module, name, &value, sizeof value));
    return value;
  }
};

using Symbols = KernelTest;
using Variables = KernelTest;
using RawBindings = KernelTest;

TEST_F(Symbols, AreAllocatedInOneCallWithDataOrZeros) {
  const Program program;
  const Ints data{1, 2, 3, 4, 5, 6};
  const Value filled = program.allocate("pointer", {2, 3}, data.data());
  EXPECT_EQ(filled.shape(), (Shape{2, 3}));
  EXPECT_EQ(program.via_pointer.output(6), data);

  const int64_t extent = 4;
  ok(skr_symbol_allocate(program.module, "span", SKR_I32, 1, &extent, nullptr, nullptr));
  program.increment.launch(threads(1), {});
  EXPECT_EQ(program.via_span.output(5), (Ints{1, 1, 1, 1, 0}));
  EXPECT_EQ(read(program.get("span")), Ints(4, 1));
}

TEST_F(Symbols, StartAsZerosInTheWidestType) {
  const Program program;
  const int64_t extent = 1;
  ok(skr_symbol_allocate(program.module, "pointer", SKR_CF64, 1, &extent, nullptr, nullptr));
  EXPECT_EQ(program.via_pointer.output(4), Ints(4, 0));
}

TEST_F(Symbols, CanBeConstantAndInANamespace) {
  const Program program;
  program.bind("tables::fixed", ints({8, 9}), 0);
  EXPECT_EQ(program.module.kernel("via_constant").output(2), (Ints{8, 9}));
}

TEST_F(Symbols, BelongToOneModuleEvenOfTheSameSource) {
  const Program first;
  const Program second;
  first.bind("pointer", ints({1}));
  second.bind("pointer", ints({2}));
  EXPECT_EQ(first.via_pointer.output(), Ints{1});
  EXPECT_EQ(second.via_pointer.output(), Ints{2});
}

TEST_F(Symbols, AWrongNameSizeOrArrayIsRefusedAndKeepsTheBinding) {
  const Program program;
  const Value array = Value::of<int32_t>({2, 2}, {1, 2, 3, 4});
  program.bind("pointer", array);
  for (const char* name : {"missing", "counter", "weights", "measure"}) {
    const auto refused = [&](const std::function<void()>& call) {
      return throws(call, SKR_ERROR_ARGUMENT, {name});
    };
    EXPECT_TRUE(refused([&] { program.bind(name, array); }));
    EXPECT_TRUE(refused([&] { program.allocate(name, {1}, nullptr); }));
    EXPECT_TRUE(refused([&] { program.resize(name, 1); }));
    EXPECT_TRUE(refused([&] { program.get(name); }));
    EXPECT_TRUE(refused([&] { ok(skr_symbol_unbind(program.module, name)); }));
  }
  EXPECT_TRUE(throws([&] { program.bind("weights", array); }, SKR_ERROR_ARGUMENT, {"12"}));
  for (const Value& wrong :
       {transpose(array), broadcast(array, {2, 2, 2}), ints({1}, SKR_DEVICE_CPU)}) {
    EXPECT_TRUE(throws([&] { program.bind("pointer", wrong); }, SKR_ERROR_ARGUMENT));
  }
  EXPECT_TRUE(failed(skr_symbol_bind(program.module, "pointer", 0, 1), SKR_ERROR_HANDLE));
  EXPECT_TRUE(failed(skr_symbol_bind(program.module, nullptr, array, 1), SKR_ERROR_NULL_POINTER));
  EXPECT_THROW(program.resize("pointer", -1), Failure);
  EXPECT_THROW(program.resize("pointer", INT64_MAX), Failure);
  EXPECT_EQ(program.via_pointer.output(4), (Ints{1, 2, 3, 4}));
}

TEST_F(Symbols, EachLaunchSeesTheArraysLatestValues) {
  for (const char* device : {"cuda", "auto"}) {
    for (const int32_t writable : {0, 1}) {
      SCOPED_TRACE(testing::Message() << device << ", writable " << writable);
      const Setting setting("device", device);
      const Program program;
      const Value start = ints({1, 2});
      const Value table = start + start;
      program.bind("pointer", table, writable);
      EXPECT_EQ(program.via_pointer.output(2), (Ints{2, 4}));
      const Value pending = table + start;
      table.assign(table + table);
      EXPECT_EQ(program.via_pointer.output(2), (Ints{4, 8}));
      slice(table, {at(1)}).assign(9.0);
      EXPECT_EQ(program.via_pointer.output(2), (Ints{4, 9}));
      table.assign(7.0);
      EXPECT_EQ(program.via_pointer.output(2), (Ints{7, 7}));
      EXPECT_EQ(read(pending), (Ints{3, 6}));
    }
  }
}

TEST_F(Symbols, AReadOnlyOneTakesAnyViewAndFollowsIt) {
  const Program program;
  const Value grid = Value::of<int32_t>({2, 2}, {1, 2, 3, 4});
  program.bind("span", transpose(grid), 0);
  EXPECT_EQ(program.via_span.output(4), (Ints{1, 3, 2, 4}));
  slice(grid, {at(0), at(1)}).assign(9.0);
  EXPECT_EQ(program.via_span.output(4), (Ints{1, 3, 9, 4}));
}

TEST_F(Symbols, AKernelsWriteLeavesPendingReadersTheirOldValues) {
  for (const char* device : {"cuda", "auto"}) {
    const Setting setting("device", device);
    const Program program;
    const Value table = ints({1, 2, 3});
    const Value before_binding = table + table;
    program.bind("span", slice(table, {range(1, 2)}));
    program.increment.launch(threads(1), {});
    const Value between = table + table;
    program.increment.launch(threads(1), {});
    EXPECT_EQ(read(table), (Ints{1, 4, 5})) << device;
    EXPECT_EQ(read(between), (Ints{2, 6, 8})) << device;
    EXPECT_EQ(read(before_binding), (Ints{2, 4, 6})) << device;
  }
}

TEST_F(Symbols, KeepTheirArraysUntilUnbindingNullsThem) {
  const Program program;
  constexpr int64_t count = 1 << 20;
  constexpr int64_t bytes = count * 4;
  EXPECT_EQ(program.measure.output(), Ints{0});
  const int64_t idle = stats().live_bytes;
  for (const char* name : {"pointer", "span"}) {
    program.bind(name, sequence(SKR_I32, {count}, 5).eval());
  }
  sequence(SKR_I32, {count}, 77).eval();
  EXPECT_GE(stats().live_bytes, idle + 2 * bytes);
  EXPECT_EQ(program.via_pointer.output(2), (Ints{5, 6}));
  EXPECT_EQ(program.measure.output(), Ints{count});

  for (const char* name : {"pointer", "span", "span"}) {
    ok(skr_symbol_unbind(program.module, name));
    skr_array bound = 1;
    ok(skr_symbol_get(program.module, name, &bound));
    EXPECT_EQ(bound, 0U);
  }
  EXPECT_EQ(program.variable<uint64_t>("pointer"), 0U);
  EXPECT_EQ(program.measure.output(), Ints{0});
  EXPECT_LT(stats().live_bytes, idle + bytes);
}

TEST_F(Symbols, LetGoOfTheirArraysWhenReboundAndWithTheirModule) {
  constexpr int64_t count = 1 << 20;
  EXPECT_EQ(Program().measure.output(), Ints{0});
  const int64_t idle = stats().live_bytes;
  {
    const Program program;
    for (int round = 0; round < 4; ++round) {
      program.allocate("span", {count}, nullptr);
      EXPECT_EQ(program.measure.output(), Ints{count});
    }
    EXPECT_LT(stats().live_bytes, idle + 2 * count * 4);
  }
  ok(skr_synchronize());
  EXPECT_LT(stats().live_bytes, idle + count * 4);
}

TEST_F(Symbols, ResizingCopiesAlongTheFirstAxis) {
  const Program program;
  EXPECT_TRUE(throws([&] { program.resize("span", 1); }, SKR_ERROR_ARGUMENT, {"span"}));
  const Value original = Value::of<int32_t>({2, 2}, {1, 2, 3, 4});
  program.bind("span", original);
  const Value grown = program.resize("span", 3);
  EXPECT_EQ(grown.shape(), (Shape{3, 2}));
  program.increment.launch(threads(1), {});
  EXPECT_EQ(read(grown), (Ints{2, 3, 4, 5, 1, 1}));
  EXPECT_EQ(read(original), (Ints{1, 2, 3, 4}));

  ok(skr_symbol_resize(program.module, "span", 1, nullptr));
  EXPECT_EQ(program.via_span.output(3), (Ints{2, 3, 0}));
  EXPECT_EQ(program.resize("span", 0).shape(), (Shape{0, 2}));
  EXPECT_EQ(program.measure.output(), Ints{0});
  EXPECT_EQ(read(program.resize("span", 1)), (Ints{0, 0}));

  program.allocate("span", {}, nullptr);
  EXPECT_THROW(program.resize("span", 2), Failure);
}

TEST_F(Symbols, RebindingGivesAStalledLaunchItsOldArrayAndDoesNotWait) {
  const Program program;
  const Stream slow;
  const Stream fast;
  Gate gate;
  gate.rehearse_and_run([&] {
    const Value results[] = {ints({0, 0}), ints({0, 0}), ints({0, 0})};
    const Value second = ints({3, 4});
    program.bind("span", ints({1, 2}), 0);
    gate.stall(slow);
    program.via_span.launch(threads(2, slow), {out(results[0])});
    fast.use([&] {
      program.bind("span", second, 0);
      program.via_span.launch(threads(2), {out(results[1])});
    });
    program.bind("span", sequence(SKR_I32, {1}, 5), 0);
    program.via_span.launch(threads(2, fast), {out(results[2])});
    gate.open();
    EXPECT_EQ(read(results[0]), (Ints{1, 2}));
    EXPECT_EQ(read(results[1]), (Ints{3, 4}));
    EXPECT_EQ(read(results[2]), (Ints{5, 0}));
  });
}

TEST_F(Symbols, ALaunchWaitsForARebindingOnAStalledStream) {
  const Program program;
  const Stream slow;
  const Stream fast;
  Gate gate;
  gate.rehearse_and_run([&] {
    const Value result = ints({0});
    const Value next = ints({2});
    program.bind("pointer", ints({1}));
    EXPECT_EQ(program.via_pointer.output(), Ints{1});
    gate.stall(slow);
    slow.use([&] { program.bind("pointer", next); });
    program.via_pointer.launch(threads(1, fast), {out(result)});
    gate.open();
    EXPECT_EQ(read(result), Ints{2});
  });
}

TEST_F(Symbols, UnbindingLeavesAStalledLaunchItsArrayAndDoesNotWait) {
  const Program program;
  const Stream slow;
  Gate gate;
  gate.rehearse_and_run([&] {
    const Value before = ints({-1});
    const Value after = ints({-1});
    program.bind("pointer", ints({1}));
    gate.stall(slow);
    program.via_pointer.launch(threads(1, slow), {out(before)});
    ok(skr_symbol_unbind(program.module, "pointer"));
    const Value successor = sequence(SKR_I32, {1}, 50).eval();
    program.via_pointer.launch(threads(1), {out(after)});
    gate.open();
    EXPECT_EQ(read(before), Ints{1});
    EXPECT_EQ(read(after), Ints{0});
  });
}

TEST_F(Symbols, ReadsAndResizesOnOtherStreamsWaitForAKernelsWrite) {
  const Program program;
  const Stream slow;
  const Stream fast;
  Gate gate;
  gate.rehearse_and_run([&] {
    const Value table = ints({1, 2});
    program.bind("span", table);
    gate.stall(slow);
    program.increment.launch(threads(1, slow), {});
    const Value doubled = table + table;
    fast.use([&] { doubled.eval(); });
    const Value grown = program.resize("span", 3);
    gate.open();
    EXPECT_EQ(read(doubled), (Ints{4, 6}));
    EXPECT_EQ(read(grown), (Ints{2, 3, 0}));
  });
}

TEST_F(Variables, AreReadAndWrittenWhole) {
  const Program program;
  int64_t bytes = 0;
  ok(skr_variable_size(program.module, "weights", &bytes));
  EXPECT_EQ(bytes, 12);
  EXPECT_EQ(program.variable<int32_t>("counter"), 5);
  Ints weights{1, 2, 3};
  ok(skr_variable_write(program.module, "weights", weights.data(), 12));
  weights.assign(3, 0);
  EXPECT_EQ(program.weigh.output(), Ints{30});
  EXPECT_EQ(program.variable<int32_t>("counter"), 6);

  for (const int64_t wrong : {8, 16, 0, -12}) {
    EXPECT_TRUE(failed(skr_variable_write(program.module, "weights", weights.data(), wrong),
                       SKR_ERROR_ARGUMENT));
    EXPECT_TRUE(failed(skr_variable_read(program.module, "weights", weights.data(), wrong),
                       SKR_ERROR_ARGUMENT));
  }
  EXPECT_TRUE(throws([&] { program.variable<int64_t>("weights"); }, SKR_ERROR_ARGUMENT,
                     {"weights", "12", "8"}));
  EXPECT_TRUE(failed(skr_variable_size(program.module, "wieghts", &bytes), SKR_ERROR_ARGUMENT,
                     {"wieghts"}));
  EXPECT_TRUE(
      failed(skr_variable_read(program.module, "weights", nullptr, 12), SKR_ERROR_NULL_POINTER));
  ok(skr_variable_read(program.module, "weights", weights.data(), 12));
  EXPECT_EQ(weights, (Ints{1, 2, 3}));
}

TEST_F(Variables, ABoundSymbolCanBeReadButNotWritten) {
  const Program program;
  const uint64_t null = 0;
  program.bind("pointer", ints({4}));
  EXPECT_NE(program.variable<uint64_t>("pointer"), null);
  EXPECT_TRUE(failed(skr_variable_write(program.module, "pointer", &null, sizeof null),
                     SKR_ERROR_ARGUMENT, {"pointer", "bound"}));
  EXPECT_EQ(program.via_pointer.output(), Ints{4});
  ok(skr_symbol_unbind(program.module, "pointer"));
  EXPECT_EQ(skr_variable_write(program.module, "pointer", &null, sizeof null), SKR_OK);
}

TEST_F(Variables, CopiesComeAfterLaunchesOnEveryStream) {
  const Program program;
  const Stream slow;
  Gate gate;
  const auto after_a_stalled_launch = [&](const Value& result, const std::function<void()>& copy) {
    gate.stall(slow);
    program.weigh.launch(threads(1, slow), {out(result)});
    const std::jthread opener = gate.open_soon();
    copy();
  };
  const Ints weights{1, 0, 0};
  ok(skr_variable_write(program.module, "weights", weights.data(), 12));
  EXPECT_EQ(program.weigh.output(), Ints{5});

  const Value result = ints({0});
  after_a_stalled_launch(result, [&] { EXPECT_EQ(program.variable<int32_t>("counter"), 7); });
  const int32_t hundred = 100;
  after_a_stalled_launch(result,
                         [&] { ok(skr_variable_write(program.module, "counter", &hundred, 4)); });
  EXPECT_EQ(read(result), Ints{7});
  EXPECT_EQ(program.weigh.output(), Ints{100});
}

// Any device memory can stand for the symbol of a program built with nvcc.
TEST_F(RawBindings, PointASymbolAtAnArrayUntilTheyAreReplacedOrReleased) {
  struct Span {
    void* data;
    int64_t size;
  };
  void* const symbol = allocate(sizeof(Span));
  const auto seen = [&] {
    Span span{};
    ok(skr_memory_copy(&span, symbol, sizeof span, 0));
    Ints values(static_cast<size_t>(span.size));
    if (span.data != nullptr) {
      ok(skr_memory_copy(values.data(), span.data, span.size * 4, 0));
    }
    return values;
  };
  const Value start = ints({1, 2});
  skr_binding binding = 0;
  ok(skr_binding_set(symbol, sizeof(Span), start + start, 1, &binding));
  EXPECT_EQ(seen(), (Ints{2, 4}));

  const skr_binding first = binding;
  EXPECT_TRUE(failed(skr_binding_set(symbol, 12, start, 1, &binding), SKR_ERROR_ARGUMENT, {"12"}));
  EXPECT_TRUE(
      failed(skr_binding_set(symbol, sizeof(Span), slice(start, {range(1, 2, -1)}), 0, &binding),
             SKR_ERROR_ARGUMENT));
  EXPECT_EQ(binding, first);
  EXPECT_EQ(seen(), (Ints{2, 4}));

  ok(skr_binding_set(symbol, sizeof(Span), start, 0, &binding));
  start.assign(9.0);
  EXPECT_EQ(seen(), (Ints{9, 9}));
  ok(skr_binding_release(binding));
  EXPECT_EQ(seen(), Ints{});
  EXPECT_TRUE(failed(skr_binding_release(binding), SKR_ERROR_HANDLE));
  ok(skr_memory_free(symbol));
}

}  // namespace
}  // namespace test
