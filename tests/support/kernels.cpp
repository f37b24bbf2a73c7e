#include "support/kernels.hpp"

#include <unistd.h>

#include <chrono>
#include <fstream>

namespace test {
namespace {

constexpr std::chrono::milliseconds head_start(50);

constexpr const char* spin_source = R"(
__device__ unsigned long long nanoseconds() {
  unsigned long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}
__global__ void spin(const volatile int* is_open) {
  const unsigned long long start = nanoseconds();
  while (!*is_open && nanoseconds() - start < 10000000000ull) {}
})";

std::vector<const char*> pointers_to(const Texts& texts) {
  std::vector<const char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string& text : texts) {
    pointers.push_back(text.c_str());
  }
  return pointers;
}

}  // namespace

Value ints(const Ints& values, skr_device device) {
  return Value::of({std::ssize(values)}, values, device);
}

skr_status Kernel::try_launch(const skr_launch_options& options,
                              const std::vector<skr_argument>& arguments) const {
  return skr_kernel_launch(handle_, &options, length(arguments), arguments.data());
}

Ints Kernel::output(int64_t count) const {
  const Value result = ints(Ints(static_cast<size_t>(count), -1));
  launch(threads(count), {out(result)});
  return result.read<int32_t>();
}

Module Module::compile(const std::string& source, const Compilation& compilation) {
  const auto flags = pointers_to(compilation.options);
  const auto paths = pointers_to(compilation.include_paths);
  const auto instantiations = pointers_to(compilation.instantiations);
  const skr_compile_options options{
      sizeof options,
      compilation.file_name.empty() ? nullptr : compilation.file_name.c_str(),
      flags.data(),
      paths.data(),
      instantiations.data(),
      length(flags),
      length(paths),
      length(instantiations),
      compilation.device};
  skr_module handle = 0;
  ok(skr_module_compile(source.c_str(), &options, &handle));
  return Module(handle);
}

Module Module::load(std::string_view image) {
  const std::vector<char> copy(image.begin(), image.end());
  skr_module handle = 0;
  ok(skr_module_load(copy.data(), std::ssize(copy), SKR_DEVICE_DEFAULT, &handle));
  return Module(handle);
}

Gate::Gate()
    : module_(Module::compile(spin_source)),
      spin_(module_, "spin"),
      is_open_(static_cast<int32_t*>(allocate(sizeof(int32_t), 0, SKR_MEMORY_PINNED))) {}

Gate::~Gate() {
  *is_open_ = 1;
  EXPECT_EQ(skr_synchronize(), SKR_OK);
  EXPECT_EQ(skr_memory_free(const_cast<int32_t*>(is_open_)), SKR_OK);
}

void Gate::stall(skr_stream stream) {
  *is_open_ = rehearsing_ ? 1 : 0;
  spin_.launch(threads(1, stream), {by_value(is_open_)});
  ok(skr_event_record(stream, &passed_));
}

void Gate::rehearse_and_run(const std::function<void()>& scenario) {
  for (const bool rehearsing : {true, false}) {
    SCOPED_TRACE(rehearsing ? "in the rehearsal" : "with the stream held up");
    rehearsing_ = rehearsing;
    scenario();
    ok(skr_synchronize());
  }
}

void Gate::open() {
  if (!rehearsing_) {
    std::this_thread::sleep_for(head_start);
    int32_t done = 0;
    ok(skr_event_done(passed_, &done));
    EXPECT_EQ(done, 0) << "the host waited for the stalled stream";
  }
  *is_open_ = 1;
  ok(skr_event_release(passed_));
}

std::jthread Gate::open_soon() {
  ok(skr_event_release(passed_));
  return std::jthread([this] {
    std::this_thread::sleep_for(head_start);
    *is_open_ = 1;
  });
}

void KernelTest::SetUp() {
  SKIP_WITHOUT_GPU();
  std::string pattern = testing::TempDir() + "skerry-kernels-XXXXXX";
  ASSERT_NE(mkdtemp(pattern.data()), nullptr);
  folder = pattern;
  device_.emplace("device", "cuda");
  cache_.emplace("cache_dir", folder / "cache");
}

void KernelTest::TearDown() {
  if (!folder.empty()) {
    std::filesystem::remove_all(folder);
  }
}

void KernelTest::write(const std::string& name, const std::string& text) const {
  std::filesystem::create_directories((folder / name).parent_path());
  std::ofstream(folder / name) << text;
}

}  // namespace test
