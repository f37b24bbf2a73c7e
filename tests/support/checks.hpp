#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <initializer_list>
#include <stdexcept>
#include <string>

#include "skerry/skerry.h"

namespace test {

struct Failure : std::runtime_error {
  explicit Failure(skr_status code) : std::runtime_error(skr_last_error()), status(code) {}
  skr_status status;
};

/// Throws a Failure unless the call succeeded.
void ok(skr_status status);

/// Whether a call failed with `expected` and a message that has each of `words`.
testing::AssertionResult failed(skr_status status, skr_status expected,
                                std::initializer_list<std::string> words = {});
testing::AssertionResult throws(const std::function<void()>& call, skr_status expected,
                                std::initializer_list<std::string> words = {});

skr_stats stats();
/// How many passes `work` runs, and how many kernels it compiles.
int64_t passes(const std::function<void()>& work);
int64_t compiles(const std::function<void()>& work);

bool has_gpu();
skr_device default_device();

/// Changes a setting until the end of the scope.
class Setting {
 public:
  Setting(std::string name, const std::string& value);
  Setting(const Setting&) = delete;
  ~Setting();

 private:
  std::string name_;
  std::string old_;
};

/// A new stream on the default device.
class Stream {
 public:
  Stream() { ok(skr_stream_create(SKR_DEVICE_DEFAULT, &handle_)); }
  explicit Stream(skr_stream owned) : handle_(owned) {}
  Stream(const Stream&) = delete;
  ~Stream() { EXPECT_EQ(skr_stream_release(handle_), SKR_OK); }

  operator skr_stream() const { return handle_; }
  skr_stream_info info() const;

  /// Runs `work` with this as the current stream.
  void use(const std::function<void()>& work) const;

 private:
  skr_stream handle_ = 0;
};

void* allocate(int64_t bytes, skr_stream stream = 0, skr_memory_kind kind = SKR_MEMORY_DEVICE);
skr_memory_info describe(const void* pointer);

}  // namespace test

#define SKIP_WITHOUT_GPU() \
  if (!test::has_gpu())    \
  GTEST_SKIP() << "needs a GPU: " << skr_last_error()
