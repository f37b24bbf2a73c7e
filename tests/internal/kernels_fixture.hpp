#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "backends/cuda/jit/compiler.hpp"
#include "base/error.hpp"
#include "runtime/runtime.hpp"
#include "support/checks.hpp"

namespace skr::cuda {

/// Has NVRTC and an empty disk cache.
class Kernels : public testing::Test {
 protected:
  void SetUp() override {
    try {
      compiler_ = &runtime().compiler(90);
    } catch (const Error& error) {
      ASSERT_EQ(std::getenv("SKERRY_TEST_REQUIRE_NVRTC"), nullptr) << error.what();
      GTEST_SKIP() << error.what();
    }
  }
  void TearDown() override { std::filesystem::remove_all(cache_); }

  const Compiler* compiler_ = nullptr;
  const std::filesystem::path cache_ =
      std::filesystem::temp_directory_path() / ("skerry-kernel-test-" + std::to_string(getpid()));
  const test::Setting fresh_cache_{"cache_dir", cache_};
};

}  // namespace skr::cuda
