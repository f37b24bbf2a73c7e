#include "support/checks.hpp"

namespace test {

void ok(skr_status status) {
  if (status != SKR_OK) {
    throw Failure(status);
  }
}

testing::AssertionResult failed(skr_status status, skr_status expected,
                                std::initializer_list<std::string> words) {
  const std::string message = status == SKR_OK ? "" : skr_last_error();
  if (status != expected) {
    return testing::AssertionFailure()
           << "status " << status << " (" << message << "), not " << expected;
  }
  for (const std::string& word : words) {
    if (message.find(word) == std::string::npos) {
      return testing::AssertionFailure() << '"' << message << "\" lacks \"" << word << '"';
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult throws(const std::function<void()>& call, skr_status expected,
                                std::initializer_list<std::string> words) {
  try {
    call();
  } catch (const Failure& failure) {
    return failed(failure.status, expected, words);
  }
  return failed(SKR_OK, expected, words);
}

skr_stats stats() {
  skr_stats now{};
  now.size = sizeof now;
  ok(skr_stats_get(&now));
  return now;
}

int64_t passes(const std::function<void()>& work) {
  const int64_t before = stats().kernels;
  work();
  return stats().kernels - before;
}

int64_t compiles(const std::function<void()>& work) {
  const Setting eager("tuning", "eager");
  ok(skr_finish_tuning());
  const int64_t before = stats().compiles;
  work();
  return stats().compiles - before;
}

bool has_gpu() {
  skr_device device = 0;
  return skr_device_find("cuda", &device) == SKR_OK;
}

skr_device default_device() {
  skr_device device = 0;
  ok(skr_device_find("default", &device));
  return device;
}

Setting::Setting(std::string name, const std::string& value) : name_(std::move(name)) {
  const char* old = nullptr;
  ok(skr_setting_get(name_.c_str(), &old));
  old_ = old;
  ok(skr_setting_set(name_.c_str(), value.c_str()));
}

Setting::~Setting() { EXPECT_EQ(skr_setting_set(name_.c_str(), old_.c_str()), SKR_OK); }

skr_stream_info Stream::info() const {
  skr_stream_info found{};
  found.size = sizeof found;
  ok(skr_stream_describe(handle_, &found));
  return found;
}

void Stream::use(const std::function<void()>& work) const {
  struct Restore {
    ~Restore() { EXPECT_EQ(skr_stream_set_current(0), SKR_OK); }
  } const restore;
  ok(skr_stream_set_current(handle_));
  work();
}

void* allocate(int64_t bytes, skr_stream stream, skr_memory_kind kind) {
  void* pointer = nullptr;
  ok(skr_memory_allocate(bytes, kind, stream, &pointer));
  return pointer;
}

skr_memory_info describe(const void* pointer) {
  skr_memory_info info{};
  info.size = sizeof info;
  ok(skr_memory_describe(pointer, &info));
  return info;
}

}  // namespace test
