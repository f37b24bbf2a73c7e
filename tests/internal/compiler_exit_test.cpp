// NVRTC crashes if an exit destroys its statics before or during a compile.
#include <chrono>
#include <cstdio>
#include <thread>

#include "internal/kernels_fixture.hpp"

namespace skr::cuda {
namespace {

class CompilerExit : public Kernels {
 protected:
  CompilerExit() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  /// Gives whether it compiled, and prints why if it didn't.
  static bool compile() {
    try {
      runtime().compiler(90).compile(
          {"__global__ void f(double* a) { *a = sin(*a); }", "f.cu", {"-arch=sm_90"}});
      return true;
    } catch (const Error& error) {
      std::fputs(error.what(), stderr);
      return false;
    }
  }
};

TEST_F(CompilerExit, GivesAnErrorInAnExitHandler) {
  const auto program = [] {
    std::atexit([] { compile(); });
    std::exit(compile() ? 0 : 1);
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(0), "NVRTC can't be used.* is exiting");
}

TEST_F(CompilerExit, WaitsForAnotherThreadsCompileWhereverItHasGotTo) {
  using std::chrono::milliseconds;
  for (int delay = 0; delay < 100; delay += 10) {
    const auto program = [&] {
      std::atexit([] { std::this_thread::sleep_for(milliseconds(50)); });
      std::thread([] {
        while (compile()) {
        }
      }).detach();
      std::this_thread::sleep_for(milliseconds(delay));
      std::exit(0);
    };
    EXPECT_EXIT(program(), testing::ExitedWithCode(0), "") << "after " << delay << " ms";
  }
}

}  // namespace
}  // namespace skr::cuda
