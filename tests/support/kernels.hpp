// The C ABI's modules and launches, as objects whose failed calls throw Failure.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <thread>

#include "support/value.hpp"

namespace test {

using Ints = std::vector<int32_t>;
using Texts = std::vector<std::string>;

/// An i32 array of one dimension.
Value ints(const Ints& values, skr_device device = SKR_DEVICE_DEFAULT);

/// An array that the kernel may write.
inline skr_argument out(const Value& array) { return {SKR_ARGUMENT_ARRAY, array, nullptr, 0}; }
inline skr_argument in(const Value& array) { return {SKR_ARGUMENT_CONST_ARRAY, array, nullptr, 0}; }
/// The value must outlive the launch's call.
template <class T>
skr_argument by_value(const T& value) {
  return {SKR_ARGUMENT_VALUE, 0, static_cast<const void*>(&value), sizeof value};
}

/// One block.
inline skr_launch_options threads(int64_t count, skr_stream stream = 0) {
  return {sizeof(skr_launch_options), {1, 0, 0}, {count, 0, 0}, 0, stream};
}

class Kernel {
 public:
  Kernel(skr_module module, const char* name) { ok(skr_kernel_find(module, name, &handle_)); }
  Kernel(const Kernel&) = delete;
  ~Kernel() { EXPECT_EQ(skr_kernel_release(handle_), SKR_OK); }

  operator skr_kernel() const { return handle_; }
  skr_status try_launch(const skr_launch_options& options,
                        const std::vector<skr_argument>& arguments) const;
  void launch(const skr_launch_options& options, const std::vector<skr_argument>& arguments) const {
    ok(try_launch(options, arguments));
  }

  /// What a kernel of one parameter writes to `count` ints that start as -1, with a thread for
  /// each.
  Ints output(int64_t count = 1) const;

 private:
  skr_kernel handle_ = 0;
};

struct Compilation {
  std::string file_name{};
  Texts options{};
  Texts include_paths{};
  Texts instantiations{};
  skr_device device = SKR_DEVICE_DEFAULT;
};

class Module {
 public:
  static Module compile(const std::string& source, const Compilation& compilation = {});
  /// Passes a copy with nothing after its last byte, and frees that before it returns.
  static Module load(std::string_view image);

  explicit Module(skr_module owned) : handle_(owned) {}
  Module(const Module&) = delete;
  ~Module() { EXPECT_EQ(skr_module_release(handle_), SKR_OK); }

  operator skr_module() const { return handle_; }
  Kernel kernel(const char* name) const { return {handle_, name}; }

 private:
  skr_module handle_;
};

/// Holds up a stream with a kernel that spins until the host lets it go. It gives up after ten
/// seconds, so that a call that waits for it fails the test instead of hanging it.
class Gate {
 public:
  Gate();
  Gate(const Gate&) = delete;
  ~Gate();

  void stall(skr_stream stream);

  /// Runs `scenario` twice; it must call `stall` and then `open`. Only the second run is held up,
  /// because a kernel's first launch and a pool's growth may wait for the device.
  void rehearse_and_run(const std::function<void()>& scenario);

  /// Gives other streams time to run ahead wrongly, and expects that the host hasn't waited.
  void open();

  /// Opens from another thread, for a call that may wait on the host.
  [[nodiscard]] std::jthread open_soon();

 private:
  Module module_;
  Kernel spin_;
  volatile int32_t* is_open_;
  skr_event passed_ = 0;
  bool rehearsing_ = false;
};

/// Skips without a GPU, and otherwise makes it the device. The kernel cache starts empty.
class KernelTest : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  /// Writes a file under `folder`.
  void write(const std::string& name, const std::string& text) const;

  std::filesystem::path folder;

 private:
  std::optional<Setting> device_;
  std::optional<Setting> cache_;
};

}  // namespace test
