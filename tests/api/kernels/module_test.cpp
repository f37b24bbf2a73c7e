// Compiling modules, and finding their kernels.
#include <thread>

#include "support/kernels.hpp"

namespace test {
namespace {

using Modules = KernelTest;

constexpr const char* answer = "__global__ void answer(int* out) { *out = N; }\n";
constexpr const char* seven = "__global__ void answer(int* out) { *out = 7; }\n";

int32_t answer_of(const std::string& source, const Compilation& compilation = {}) {
  return Module::compile(source, compilation).kernel("answer").output().at(0);
}

std::string including(const std::string& header) { return "#include " + header + "\n" + answer; }

TEST(WithoutAGpu, ModulesAndBindingsSayThatTheyNeedOne) {
  if (has_gpu()) {
    GTEST_SKIP() << "needs a machine without a GPU";
  }
  const Value array = ints({1});
  const skr_array operand = array;
  void* symbol = nullptr;
  uint64_t made = 0;
  for (const char* device : {"auto", "cpu"}) {
    const Setting setting("device", device);
    EXPECT_TRUE(failed(skr_module_compile(seven, nullptr, &made), SKR_ERROR_NO_DEVICE, {"GPU"}));
    EXPECT_TRUE(failed(skr_module_load(".version 7.0", 12, SKR_DEVICE_DEFAULT, &made),
                       SKR_ERROR_NO_DEVICE, {"GPU"}));
    EXPECT_TRUE(failed(skr_apply_custom("x", "x + 1", 1, &operand, SKR_I32, &made),
                       SKR_ERROR_NO_DEVICE, {"GPU"}));
    EXPECT_TRUE(failed(skr_binding_set(static_cast<void*>(&symbol), sizeof symbol, array, 1, &made),
                       SKR_ERROR_NO_DEVICE, {"GPU"}));
  }
  const skr_launch_options options = threads(1);
  EXPECT_TRUE(failed(skr_kernel_find(0, "k", &made), SKR_ERROR_NO_DEVICE, {"GPU"}));
  EXPECT_TRUE(failed(skr_kernel_launch(0, &options, 0, nullptr), SKR_ERROR_NO_DEVICE, {"GPU"}));
  EXPECT_TRUE(failed(skr_symbol_bind(0, "s", array, 1), SKR_ERROR_NO_DEVICE, {"GPU"}));
  EXPECT_TRUE(failed(skr_variable_read(0, "v", &made, 8), SKR_ERROR_NO_DEVICE, {"GPU"}));
  EXPECT_EQ(made, 0U);
}

TEST_F(Modules, CompileWithoutOptions) {
  skr_module handle = 0;
  ok(skr_module_compile(seven, nullptr, &handle));
  EXPECT_EQ(Module(handle).kernel("answer").output(), Ints{7});
}

TEST_F(Modules, TakeAGpuByNumberOrUnderAuto) {
  EXPECT_EQ(answer_of(seven, {.device = SKR_DEVICE_CUDA}), 7);
  EXPECT_TRUE(
      throws([] { answer_of(seven, {.device = SKR_DEVICE_CUDA + 99}); }, SKR_ERROR_NO_DEVICE));
  const Setting automatic("device", "auto");
  EXPECT_EQ(answer_of(seven), 7);
}

TEST_F(Modules, AreCompiledOnceForEachSourceAndOptions) {
  EXPECT_EQ(compiles([] { Module::compile(answer, {.options = {"-DN=4"}}); }), 1);
  EXPECT_EQ(compiles([] { Module::compile(answer, {.options = {"-DN=4"}}); }), 0);
  EXPECT_EQ(compiles([] { Module::compile(answer, {.options = {"-DN=5"}}); }), 1);
  EXPECT_EQ(compiles([] { Module::compile(seven, {.options = {"-DN=5"}}); }), 1);
  EXPECT_EQ(answer_of(answer, {.options = {"-DN=4"}}), 4);
  EXPECT_EQ(answer_of(answer, {.options = {"-DM=2", "-DN=(M+3)"}}), 5);
}

TEST_F(Modules, ADamagedCacheOnlyCostsACompile) {
  Module::compile(seven);
  int files = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder / "cache")) {
    if (entry.is_regular_file()) {
      std::filesystem::resize_file(entry, entry.file_size() / 2);
      ++files;
    }
  }
  ASSERT_GT(files, 0);
  EXPECT_EQ(compiles([] { Module::compile(seven); }), 1);
  EXPECT_EQ(answer_of(seven), 7);
}

TEST_F(Modules, SearchIncludePathsInOrder) {
  write("a/n.h", "#define N 1\n");
  write("b/n.h", "#define N 2\n");
  EXPECT_EQ(answer_of(including("<n.h>"), {.include_paths = {folder / "a", folder / "b"}}), 1);
  EXPECT_EQ(answer_of(including("<n.h>"), {.include_paths = {folder / "b", folder / "a"}}), 2);
  EXPECT_TRUE(throws([] { answer_of(including("<n.h>")); }, SKR_ERROR_COMPILE, {"n.h"}));
}

TEST_F(Modules, FindHeadersBesideTheirFile) {
  for (const int32_t n : {1, 2}) {
    write("n.h", "#define N " + std::to_string(n) + "\n");
    EXPECT_EQ(answer_of(including("\"n.h\""), {.file_name = folder / "mine.cu"}), n);
  }
}

// The headers keep their sizes, and change within one tick of a coarse clock.
TEST_F(Modules, NoticeAChangedHeaderHoweverDeep) {
  write("outer.h", "#include \"deep/inner.h\"\n#define N (INNER + 10)\n");
  write("deep/inner.h", "#include \"last.h\"\n");
  write("deep/last.h", "#define INNER 1\n");
  const std::string source = including("\"outer.h\"");
  const Compilation compilation{.include_paths = {folder}};
  EXPECT_EQ(answer_of(source, compilation), 11);
  EXPECT_EQ(compiles([&] { Module::compile(source, compilation); }), 0);
  write("outer.h", "#include \"deep/inner.h\"\n#define N (INNER + 20)\n");
  EXPECT_EQ(answer_of(source, compilation), 21);
  write("deep/last.h", "#define INNER 2\n");
  EXPECT_EQ(answer_of(source, compilation), 22);
  std::filesystem::remove(folder / "deep/last.h");
  EXPECT_TRUE(throws([&] { answer_of(source, compilation); }, SKR_ERROR_COMPILE, {"last.h"}));
}

TEST_F(Modules, NoticeAHeaderThatComesToHideAnother) {
  write("second/n.h", "#define N 2\n");
  const Compilation compilation{.include_paths = {folder / "first", folder / "second"}};
  EXPECT_EQ(answer_of(including("<n.h>"), compilation), 2);
  write("first/n.h", "#define N 1\n");
  EXPECT_EQ(answer_of(including("<n.h>"), compilation), 1);
}

TEST_F(Modules, NoticeAHeaderThatAMacroOrAnOptionBringsIn) {
  const std::string path = "-I" + folder.string();
  for (const int32_t n : {1, 2}) {
    write("n.h", "#define N " + std::to_string(n) + "\n");
    EXPECT_EQ(answer_of(including("<n.h>"), {.options = {path}}), n);
    EXPECT_EQ(answer_of(answer, {.options = {path, "--pre-include=n.h"}}), n);
    EXPECT_EQ(
        answer_of("#define HEADER <n.h>\n" + including("HEADER"), {.include_paths = {folder}}), n);
  }
}

TEST_F(Modules, ACompileErrorHasTheLogWithTheUsersLines) {
  const std::string source = "#include <skerry/span.hpp>\n\n__global__ void k() { missing(); }\n";
  EXPECT_TRUE(
      throws([&] { Module::compile(source); }, SKR_ERROR_COMPILE, {"module.cu(3)", "missing"}));
  EXPECT_TRUE(throws([&] { Module::compile(source, {.file_name = "mine.cu"}); }, SKR_ERROR_COMPILE,
                     {"mine.cu(3)"}));
  write("bad.h", "\nnonsense here;\n");
  EXPECT_TRUE(throws([&] { Module::compile(including("<bad.h>"), {.include_paths = {folder}}); },
                     SKR_ERROR_COMPILE, {"bad.h(2)"}));
  EXPECT_TRUE(throws([] { Module::compile(seven, {.options = {"--no-such-option"}}); },
                     SKR_ERROR_COMPILE, {"no-such-option"}));
}

TEST_F(Modules, InstantiateTemplatesAndRememberTheirNamesInTheCache) {
  const char* source = R"(
    template <class T> __global__ void width(int* out) { *out = sizeof(T); }
    namespace ns { template <int A, int B> __global__ void sum(int* out) { *out = A + B; } })";
  for (int round = 0; round < 2; ++round) {
    const Module module = Module::compile(
        source, {.instantiations = {"width<char>", "width<double>", "ns::sum<1 + 1, 3>"}});
    EXPECT_EQ(module.kernel("width<char>").output(), Ints{1});
    EXPECT_EQ(module.kernel("width<double>").output(), Ints{8});
    EXPECT_EQ(module.kernel("ns::sum<1 + 1, 3>").output(), Ints{5});
    EXPECT_TRUE(throws([&] { module.kernel("width<short>"); }, SKR_ERROR_ARGUMENT, {"width<"}));
  }
  EXPECT_EQ(
      Module::compile(source, {.instantiations = {"width<short>"}}).kernel("width<short>").output(),
      Ints{2});
  EXPECT_TRUE(throws([&] { Module::compile(source, {.instantiations = {"height<int>"}}); },
                     SKR_ERROR_COMPILE, {"height"}));
}

TEST_F(Modules, FindKernelsByTheirNamesInTheSourceOrMangled) {
  const Module module = Module::compile(R"(
    extern "C" __global__ void plain(int* out) { *out = 1; }
    __global__ void blur(int* out) { *out = 2; }
    namespace image { __global__ void blur(int* out) { *out = 3; } }
    __global__ void twice(int* out) { *out = 4; }
    __global__ void twice(unsigned* out) { *out = 5; })");
  EXPECT_EQ(module.kernel("plain").output(), Ints{1});
  EXPECT_EQ(module.kernel("blur").output(), Ints{2});
  EXPECT_EQ(module.kernel("image::blur").output(), Ints{3});
  EXPECT_EQ(module.kernel("_Z5twicePi").output(), Ints{4});
  EXPECT_EQ(module.kernel("_Z5twicePj").output(), Ints{5});
  EXPECT_TRUE(throws([&] { module.kernel("twice"); }, SKR_ERROR_ARGUMENT, {"twice"}));
  EXPECT_TRUE(
      throws([&] { module.kernel("blu"); }, SKR_ERROR_ARGUMENT, {"plain", "image::blur", "twice"}));
  EXPECT_TRUE(throws([&] { module.kernel(""); }, SKR_ERROR_ARGUMENT));
}

TEST_F(Modules, DescribeTheirKernelsParameters) {
  const char* source = R"(
    #include <skerry/span.hpp>
    struct Three { float x, y, z; };
    __global__ void none() {}
    __global__ void all(char, short, int, long long, float, double, float*, skerry::Span<int>,
                        Three) {})";
  const std::vector<std::pair<int32_t, skr_parameter_kind>> expected{
      {1, SKR_PARAMETER_INTEGER}, {2, SKR_PARAMETER_INTEGER},  {4, SKR_PARAMETER_INTEGER},
      {8, SKR_PARAMETER_INTEGER}, {4, SKR_PARAMETER_FLOAT},    {8, SKR_PARAMETER_FLOAT},
      {8, SKR_PARAMETER_INTEGER}, {16, SKR_PARAMETER_UNKNOWN}, {12, SKR_PARAMETER_UNKNOWN}};
  for (const char* origin : {"compiled", "cached"}) {
    SCOPED_TRACE(origin);
    const Module module = Module::compile(source);
    int32_t count = -1;
    ok(skr_kernel_parameter_count(module.kernel("none"), &count));
    EXPECT_EQ(count, 0);
    module.kernel("none").launch(threads(1), {});

    const Kernel all = module.kernel("all");
    ok(skr_kernel_parameter_count(all, &count));
    skr_parameter_info info{sizeof info, 0, 0};
    std::vector<std::pair<int32_t, skr_parameter_kind>> found;
    for (int32_t i = 0; i < count; ++i) {
      ok(skr_kernel_parameter(all, i, &info));
      found.emplace_back(info.bytes, info.kind);
    }
    EXPECT_EQ(found, expected);
    EXPECT_TRUE(failed(skr_kernel_parameter(all, count, &info), SKR_ERROR_INDEX));
  }
}

TEST_F(Modules, LastAsLongAsTheirKernelsAndLaunchesAndAreReleasedWithoutWaiting) {
  const Stream stream;
  Gate gate;
  gate.rehearse_and_run([&] {
    const Value result = ints({0});
    {
      const Kernel kernel = Module::compile(seven).kernel("answer");
      EXPECT_EQ(kernel.output(), Ints{7});
      gate.stall(stream);
      kernel.launch(threads(1, stream), {out(result)});
    }
    gate.open();
    EXPECT_EQ(result.read<int32_t>(), Ints{7});
  });
}

TEST_F(Modules, RefuseStaleHandlesAndNullPointers) {
  skr_module module = 0;
  skr_kernel kernel = 0;
  ok(skr_module_compile(seven, nullptr, &module));
  EXPECT_TRUE(failed(skr_module_compile(nullptr, nullptr, &kernel), SKR_ERROR_NULL_POINTER));
  EXPECT_TRUE(failed(skr_module_compile(seven, nullptr, nullptr), SKR_ERROR_NULL_POINTER));
  EXPECT_TRUE(failed(skr_kernel_find(module, nullptr, &kernel), SKR_ERROR_NULL_POINTER));
  ok(skr_kernel_find(module, "answer", &kernel));
  EXPECT_TRUE(failed(skr_kernel_launch(kernel, nullptr, 0, nullptr), SKR_ERROR_NULL_POINTER));
  EXPECT_TRUE(failed(skr_module_release(kernel), SKR_ERROR_HANDLE));
  ok(skr_module_release(module));
  ok(skr_kernel_release(kernel));
  const skr_launch_options options = threads(1);
  EXPECT_TRUE(failed(skr_kernel_launch(kernel, &options, 0, nullptr), SKR_ERROR_HANDLE));
  EXPECT_TRUE(failed(skr_kernel_release(kernel), SKR_ERROR_HANDLE));
  EXPECT_TRUE(failed(skr_kernel_find(module, "answer", &kernel), SKR_ERROR_HANDLE));
  EXPECT_TRUE(failed(skr_module_release(module), SKR_ERROR_HANDLE));
}

TEST_F(Modules, CanBeCompiledAndLaunchedByManyThreads) {
  Ints answers(4);
  {
    std::vector<std::jthread> workers;
    workers.reserve(answers.size());
    for (size_t i = 0; i < answers.size(); ++i) {
      workers.emplace_back([&answers, i] {
        EXPECT_NO_THROW(answers[i] = answer_of(answer, {.options = {i < 2 ? "-DN=1" : "-DN=2"}}));
      });
    }
  }
  EXPECT_EQ(answers, (Ints{1, 1, 2, 2}));
}

}  // namespace
}  // namespace test
