#pragma once

#include <elf.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <map>
#include <set>

#include "backends/cuda/jit/compiler.hpp"
#include "backends/cuda/jit/launch.hpp"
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

/// The most shared memory that a block may ask for, by architecture: the largest carve-out in the
/// toolkit's cuda_occupancy.h, less the driver's kibibyte from sm_80. Others are held to sm_75's.
inline int shared_limit_of(int architecture) {
  const std::map<int, int> kibibytes{{80, 163},  {86, 99},   {87, 163},  {89, 99},  {90, 227},
                                     {100, 227}, {103, 227}, {110, 227}, {120, 99}, {121, 99}};
  return (kibibytes.contains(architecture) ? kibibytes.at(architecture) : 64) * 1024;
}

/// What the kernel in a cubin declares with __shared__.
inline int64_t static_shared_bytes(const std::string& cubin) {
  const auto read = [&]<class T>(T value, size_t offset) {
    std::memcpy(&value, &cubin.at(offset), sizeof value);
    return value;
  };
  const Elf64_Ehdr header = read(Elf64_Ehdr{}, 0);
  const auto section = [&](size_t i) {
    return read(Elf64_Shdr{}, header.e_shoff + i * header.e_shentsize);
  };
  for (size_t i = 0; i < header.e_shnum; ++i) {
    const std::string_view name =
        &cubin.at(section(header.e_shstrndx).sh_offset + section(i).sh_name);
    if (name == ".nv.shared.skerry_kernel") {
      return static_cast<int64_t>(section(i).sh_size);
    }
  }
  return 0;
}

class KernelFamilies : public Kernels {
 protected:
  /// SKERRY_TEST_KEPT_KERNELS names a cache that outlives the run, so that only what has changed is
  /// compiled again.
  KernelFamilies() {
    if (const char* folder = std::getenv("SKERRY_TEST_KEPT_KERNELS")) {
      kept_cache_.emplace("cache_dir", folder);
    }
  }

  /// The oldest, the newest, and one for each other limit on shared memory; or with
  /// SKERRY_TEST_ALL_ARCHITECTURES set, all that NVRTC has from sm_70.
  std::set<int> architectures() const {
    const std::vector<int>& known = compiler_->architectures();
    std::set<int> chosen{compiler_->knows(70) ? 70 : 75, std::ranges::max(known)};
    for (const int candidate : known) {
      const bool is_like_another = std::ranges::any_of(
          chosen, [&](int other) { return shared_limit_of(other) == shared_limit_of(candidate); });
      if (candidate >= 70 &&
          (!is_like_another || std::getenv("SKERRY_TEST_ALL_ARCHITECTURES") != nullptr)) {
        chosen.insert(candidate);
      }
    }
    return chosen;
  }

  void expect_compiles(const Launch& launch, int architecture) const {
    const std::string cubin = compiler_->image(launch.text(), architecture, launch.is_hasty);
    ASSERT_TRUE(cubin.starts_with(ELFMAG));
    EXPECT_LE(static_shared_bytes(cubin) + launch.shared_bytes, shared_limit_of(architecture))
        << "on sm_" << architecture << ":\n"
        << generated_source(launch);
  }

  void expect_compiles(const Launch& launch) const {
    for (const int architecture : architectures()) {
      expect_compiles(launch, architecture);
    }
  }

 private:
  std::optional<test::Setting> kept_cache_;
};

}  // namespace skr::cuda
