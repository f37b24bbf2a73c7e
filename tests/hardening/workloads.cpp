#include "hardening/workloads.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>
#include <string>

#include "clients/process.hpp"
#include "support/checks.hpp"

namespace hardening {

const char* const module_source = R"(
__device__ const double* table;
__device__ int offset;
extern "C" __global__ void look_up(double* out, int count) {
  if (threadIdx.x < count) out[threadIdx.x] = table[threadIdx.x + offset];
})";

namespace {

using Values = std::vector<double>;
using Shape = std::vector<int64_t>;
constexpr skr_device anywhere = SKR_DEVICE_DEFAULT;

int32_t rank_of(const Shape& shape) { return static_cast<int32_t>(shape.size()); }

skr_array upload(Caller& call, const Shape& shape, const Values& values) {
  return call.array(skr_array_upload, SKR_F64, rank_of(shape), shape.data(), values.data(),
                    anywhere);
}

skr_array scalar(Caller& call, double value) { return call.array(skr_scalar, SKR_F64, &value); }

skr_array full(Caller& call, const Shape& shape, double value) {
  return call.array(skr_array_full, SKR_F64, rank_of(shape), shape.data(), &value, anywhere);
}

skr_array apply(Caller& call, skr_op op, const std::vector<skr_array>& operands,
                skr_dtype dtype = SKR_F64) {
  return call.array(skr_apply, op, static_cast<int32_t>(operands.size()), operands.data(), dtype);
}

skr_array range(Caller& call, skr_array array, int64_t start, int64_t count) {
  const skr_slice slice{SKR_SLICE_RANGE, start, count, 1};
  return call.array(skr_array_slice, array, 1, &slice);
}

Values counting(size_t count) {
  Values values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

Values download(Caller& call, skr_array array) {
  auto info = sized<skr_array_info>();
  call(skr_array_describe, array, &info);
  Values values(static_cast<size_t>(info.count));
  call(skr_array_download, info.dtype == SKR_F64 ? array : apply(call, SKR_OP_COPY, {array}),
       values.data(), info.count * 8);
  return values;
}

bool kernels_compute(Caller& call) {
  skr_device device = 0;
  call(skr_device_find, "default", &device);
  return device == SKR_DEVICE_CPU || !driver_is_stand_in();
}

/// In the stand-in, another thread's launch can zero what was copied to the device.
void require_copied(Caller& call, bool holds, const char* what) {
  require(holds || !(call.is_alone() || kernels_compute(call)), what);
}

void expect(Caller& call, skr_array array, const Values& expected) {
  const Values found = download(call, array);
  const auto close = [](double a, double b) { return std::abs(a - b) < 1e-9; };
  if (kernels_compute(call) && !std::ranges::equal(found, expected, close)) {
    throw std::runtime_error("got " + testing::PrintToString(found) + ", not " +
                             testing::PrintToString(expected));
  }
}

void reports(Caller& call) {
  const char* text = nullptr;
  call(skr_setting_get, "cache_dir", &text);
  const std::string folder = text;
  call(skr_setting_set, "cache_dir", folder.c_str());
  auto stats = sized<skr_stats>();
  call(skr_stats_get, &stats);
  const skr_array root = apply(call, SKR_OP_SQRT, {upload(call, {2}, {4, 9})});
  call(skr_explain, root, &text);
  require(std::strstr(text, "1 pass") != nullptr, "a square root takes one pass");
  call(skr_explain_begin);
  call(skr_eval, root);
  call(skr_explain_end, &text);
  require(std::strstr(text, "pass 1 on") != nullptr, "the pass is listed");
  expect(call, root, {2, 3});
}

void raw_memory(Caller& call) {
  const skr_stream first = call.handle(skr_stream_release, skr_stream_create, anywhere);
  const skr_stream second = call.handle(skr_stream_release, skr_stream_create, anywhere);
  const Values sent = counting(16);
  for (const auto& [kind, bytes] :
       {std::pair(SKR_MEMORY_DEVICE, 128), std::pair(SKR_MEMORY_DEVICE, 50'000),
        std::pair(SKR_MEMORY_PINNED, 128), std::pair(SKR_MEMORY_MANAGED, 5'000)}) {
    for (int round = 0; round < 2; ++round) {
      void* block = nullptr;
      call(skr_memory_allocate, bytes, kind, first, &block);
      call(skr_memory_copy, block, sent.data(), 128, first);
      call(skr_memory_set_stream, block, second);
      auto info = sized<skr_memory_info>();
      call(skr_memory_describe, block, &info);
      Values received(sent.size());
      call(skr_memory_copy, received.data(), block, 128, second);
      require_copied(call, received == sent && info.bytes == bytes,
                     "a block keeps its size and contents");
      call(skr_memory_free, block);
    }
  }
  std::array<char, 64> foreign{};
  call(skr_memory_register, foreign.data(), 64, SKR_MEMORY_HOST, first);
  call(skr_memory_unregister, foreign.data());
}

void trimming(Caller& call) {
  const skr_array kept = upload(call, {2}, {1, 2});
  const skr_stream stream = call.handle(skr_stream_release, skr_stream_create, anywhere);
  void* block = nullptr;
  call(skr_memory_allocate, 10'000, SKR_MEMORY_DEVICE, stream, &block);
  call(skr_memory_free, block);
  call(skr_memory_trim);
  require_copied(call, download(call, kept) == Values{1, 2}, "trimming keeps what is live");
}

void streams(Caller& call) {
  const skr_stream made = call.handle(skr_stream_release, skr_stream_create, anywhere);
  const skr_stream own = call.handle(skr_stream_release, skr_stream_per_thread, anywhere);
  auto info = sized<skr_stream_info>();
  call(skr_stream_describe, made, &info);
  const skr_stream wrapped =
      call.handle(skr_stream_release, skr_stream_wrap, anywhere, info.native);
  const skr_event start = call.handle(skr_event_release, skr_event_record, made);
  call(skr_stream_set_current, wrapped);
  const skr_array squares = apply(call, SKR_OP_SQUARE, {upload(call, {3}, {1, 2, 3})});
  call(skr_eval, squares);
  call(skr_stream_set_current, own);
  const skr_array negated = apply(call, SKR_OP_NEGATE, {squares});
  call(skr_array_set_stream, negated, made);
  call.handle(skr_stream_release, skr_array_get_stream, negated);
  call(skr_stream_set_current, 0);
  const skr_event end = call.handle(skr_event_release, skr_event_record, own);
  call(skr_stream_wait, made, end);
  double seconds = 0;
  call(skr_event_elapsed, start, end, &seconds);
  call(skr_stream_synchronize, made);
  call(skr_synchronize);
  expect(call, negated, {-1, -4, -9});
}

void large_transfers(Caller& call) {
  constexpr int64_t bytes = 2'200'000;  // more than one staging buffer holds
  std::string sent = "0123456789abcdefg";
  while (sent.size() < bytes) {
    sent += sent;
  }
  sent.resize(bytes);
  std::string received(bytes, ' ');
  call(skr_array_download, call.array(skr_array_upload, SKR_U8, 1, &bytes, sent.data(), anywhere),
       received.data(), bytes);
  require_copied(call, received == sent, "a large array comes back as it went");
}

void fusion(Caller& call) {
  const skr_array matrix = upload(call, {2, 3}, {1, 2, 3, 4, 5, 6});
  const skr_array turned = call.array(skr_array_transpose, matrix, 0, nullptr);
  const skr_array row = call.array(skr_array_linspace, SKR_F64, 10.0, 20.0, 2, anywhere);
  const skr_array sum = apply(call, SKR_OP_ADD, {turned, row});
  expect(call, apply(call, SKR_OP_MULTIPLY, {sum, scalar(call, 2)}), {22, 48, 24, 50, 26, 52});
  expect(call, call.array(skr_array_to_device, sum, SKR_DEVICE_CPU), {11, 24, 12, 25, 13, 26});
  const Shape deep{1, 2, 1, 1, 1, 1, 1, 1, 1, 3};
  const skr_array reshaped = call.array(skr_array_reshape, matrix, rank_of(deep), deep.data());
  expect(call, apply(call, SKR_OP_SQUARE, {reshaped}), {1, 4, 9, 16, 25, 36});
}

void long_chains(Caller& call) {
  const skr_array one = scalar(call, 1);
  skr_array total = upload(call, {2}, {0, 1});
  for (int i = 0; i < 70; ++i) {
    total = apply(call, SKR_OP_ADD, {total, one});
  }
  expect(call, total, {70, 71});
}

void creation(Caller& call) {
  const skr_array eye = call.array(skr_array_eye, SKR_F64, 2, 2, 0, anywhere);
  const int64_t count = 2;
  const skr_array random = call.array(skr_array_random, SKR_UNIFORM, SKR_F64, 1, &count,
                                      uint64_t{1}, uint64_t{0}, anywhere);
  const std::array parts{call.array(skr_array_diagonal, eye, 0, 1, 0),
                         apply(call, SKR_OP_FLOOR, {random})};
  expect(call, call.array(skr_concatenate, 2, parts.data(), 0, SKR_F64), {1, 1, 0, 0});
}

void writes(Caller& call) {
  const skr_array array = upload(call, {4}, {1, 2, 3, 4});
  const skr_array before = apply(call, SKR_OP_NEGATE, {array});
  call(skr_assign, range(call, array, 1, 3), range(call, array, 0, 3));
  const std::array operands{array, scalar(call, 10)};
  call(skr_apply_into, SKR_OP_ADD, 2, operands.data(), SKR_F64, array);
  double value = 7;
  call(skr_array_set_element, array, 0, &value, 8);
  call(skr_array_get_element, array, 3, &value, 8);
  const std::array part{range(call, array, 1, 1), operands[1]};
  call(skr_apply_into, SKR_OP_ADD, 2, part.data(), SKR_F64, part[0]);
  expect(call, array, {7, 21, 12, 13});
  expect(call, before, {-1, -2, -3, -4});
}

void loans(Caller& call) {
  const skr_array array = upload(call, {2}, {1, 2});
  const skr_array before = apply(call, SKR_OP_NEGATE, {array});
  void* data = nullptr;
  call.handle(skr_borrow_release, skr_array_borrow, array, 1, &data);
  const int64_t count = 2;
  const skr_array alias = call.array(skr_array_wrap, SKR_F64, 1, &count, nullptr, data, anywhere);
  call(skr_assign, alias, scalar(call, 5));
  expect(call, array, {5, 5});
  expect(call, before, {-1, -2});
}

void reductions(Caller& call) {
  const skr_array matrix = upload(call, {2, 2}, {4, 1, 2, 3});
  expect(call, call.array(skr_reduce, SKR_REDUCE_SUM, matrix, SKR_F64, nullptr), {10});
  expect(call, call.array(skr_cumulate, SKR_REDUCE_SUM, matrix, 0, SKR_F64), {4, 1, 6, 4});
  expect(call, call.array(skr_sort, matrix, 1), {1, 4, 2, 3});
}

void products(Caller& call) {
  const skr_array matrix = upload(call, {2, 2}, {4, 1, 2, 3});
  expect(call, call.array(skr_matmul, matrix, matrix, SKR_F64), {18, 7, 14, 11});
  expect(call, call.array(skr_matmul, full(call, {40, 40}, 2), full(call, {40, 40}, 3), SKR_F64),
         Values(1600, 240));
}

void selection(Caller& call) {
  const skr_array array = upload(call, {4}, {5, 6, 7, 8});
  const skr_array indices = apply(call, SKR_OP_COPY, {upload(call, {2}, {3, 0})}, SKR_I64);
  expect(call, call.array(skr_gather, array, indices, 0), {8, 5});
  call(skr_scatter, array, indices, 0, scalar(call, 0));
  expect(call, call.array(skr_where, array), {1, 2});
  call(skr_scatter_add, array, indices, 0, scalar(call, 2));
  expect(call, array, {2, 6, 7, 2});
}

void convolution(Caller& call) {
  const skr_array image = upload(call, {2, 3}, {1, 2, 3, 4, 5, 6});
  const skr_array mask = upload(call, {2, 2}, {1, 0, 0, 2});
  auto options = sized<skr_convolve_options>();
  options.mode = SKR_MODE_VALID;
  expect(call, call.array(skr_correlate2d, image, mask, &options), {11, 14});
  options.method = SKR_METHOD_FFT;
  expect(call, call.array(skr_convolve2d, image, mask, &options), {7, 10});
  expect(call, call.array(skr_box_filter, image, 1, 3, SKR_BOUNDARY_WRAP, 0.0), {2, 2, 2, 5, 5, 5});
}

void transforms(Caller& call) {
  const skr_array row = apply(call, SKR_OP_NEGATE, {upload(call, {4}, {1, 2, 3, 4})});
  const skr_array half = call.array(skr_fft, SKR_FFT_REAL_FORWARD, row, nullptr);
  expect(call, apply(call, SKR_OP_REAL, {half}, SKR_CF64), {-10, 2, 2});
  const Values values = counting(22);  // on a GPU, the columns go to cuFFT
  const skr_array matrix = upload(call, {11, 2}, values);
  const skr_array spectrum = call.array(skr_fft, SKR_FFT_REAL_FORWARD, matrix, nullptr);
  expect(call, call.array(skr_fft, SKR_FFT_REAL_INVERSE, spectrum, nullptr), values);
}

void solvers(Caller& call) {
  const skr_array matrix = upload(call, {2, 2}, {4, 1, 2, 3});
  expect(call, call.array(skr_solve, matrix, upload(call, {2}, {6, 8}), nullptr), {1, 2});
  const skr_array identity = call.array(skr_array_eye, SKR_F64, 20, 20, 0, SKR_DEVICE_DEFAULT);
  try {
    expect(call, call.array(skr_det, identity), {1});
  } catch (const test::Failure& failure) {
    if (std::string_view(failure.what()) != "LAPACK can't be used, since the process is exiting") {
      throw;
    }
  }
}

void exchange(Caller& call) {
  const clients::ScratchFolder folder;
  const std::string path = folder / "array.npy";
  call(skr_npy_save, path.c_str(), upload(call, {2}, {1, 2}));
  auto info = sized<skr_npy_info>();
  Values piece(2);
  call(skr_npy_read, call.handle(skr_npy_release, skr_npy_open, path.c_str(), &info), piece.data(),
       16);
  call.handle(skr_npy_release, skr_npy_create, path.c_str(), &info);
  DLManagedTensorVersioned* tensor = nullptr;
  call(skr_dlpack_export, call.array(skr_npy_load, path.c_str(), anywhere), 1, nullptr, &tensor);
  expect(call, call.array(skr_dlpack_import, tensor, nullptr), {1, 2});
}

void modules(Caller& call) {
  const skr_module module =
      call.handle(skr_module_release, skr_module_compile, module_source, nullptr);
  const skr_kernel kernel = call.handle(skr_kernel_release, skr_kernel_find, module, "look_up");
  const Values table{1, 2, 3};
  const int64_t extent = 3;
  call.array(skr_symbol_allocate, module, "table", SKR_F64, 1, &extent, table.data());
  call.array(skr_symbol_resize, module, "table", 4);
  int32_t two = 2;
  call(skr_variable_write, module, "offset", &two, 4);
  const skr_array out = full(call, {2}, 9);
  auto options = sized<skr_launch_options>();
  options.grid[0] = 1;
  options.block[0] = 2;
  options.stream = call.handle(skr_stream_release, skr_stream_create, anywhere);
  const std::array<skr_argument, 2> arguments{
      {{SKR_ARGUMENT_ARRAY, out, nullptr, 0}, {SKR_ARGUMENT_VALUE, 0, &two, 4}}};
  call(skr_kernel_launch, kernel, &options, 2, arguments.data());
  call(skr_symbol_unbind, module, "table");
  int32_t offset = 0;
  call(skr_variable_read, module, "offset", &offset, 4);
  require(offset == 2, "a variable keeps its value");
  expect(call, out, {3, 0});
}

void bindings(Caller& call) {
  const skr_array array =
      call.array(skr_array_to_device, upload(call, {2}, {1, 2}), SKR_DEVICE_CUDA);
  void* symbol = nullptr;
  call(skr_memory_allocate, 16, SKR_MEMORY_DEVICE, 0, &symbol);
  skr_binding binding = 0;
  call(skr_binding_set, symbol, 16, array, 0, &binding);
  call(skr_binding_set, symbol, 16, array, 1, &binding);
  std::array<uint64_t, 2> span{};
  call(skr_memory_copy, span.data(), symbol, 16, 0);
  require_copied(call, span[0] != 0 && span[1] == 2, "the symbol holds the array's span");
  call(skr_binding_release, binding);
  call(skr_memory_free, symbol);
  expect(call, call.array(skr_apply_custom, "x", "x * 3", 1, &array, SKR_F64), {3, 6});
}

constexpr auto all = std::to_array<Workload>({
    {"Reports", reports},
    {"RawMemory", raw_memory},
    {"Trimming", trimming},
    {"Streams", streams},
    {"LargeTransfers", large_transfers},
    {"Fusion", fusion},
    {"LongChains", long_chains},
    {"Creation", creation},
    {"Writes", writes},
    {"Loans", loans},
    {"Reductions", reductions},
    {"Products", products},
    {"Selection", selection},
    {"Convolution", convolution},
    {"Transforms", transforms},
    {"Solvers", solvers},
    {"Exchange", exchange},
    {"Modules", modules, true},
    {"Bindings", bindings, true},
});

}  // namespace

std::span<const Workload> workloads() { return all; }

void run_all_workloads() {
  const bool on_gpu = test::default_device() != SKR_DEVICE_CPU;
  Caller call;
  for (const Workload& workload : all) {
    if (on_gpu || !workload.needs_gpu) {
      workload.run(call);
    }
  }
}

}  // namespace hardening
