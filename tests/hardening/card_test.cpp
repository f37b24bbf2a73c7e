// Which GPU, NVRTC and libraries are chosen on machines that the stand-in driver describes.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "clients/process.hpp"

namespace hardening {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

class Cards : public testing::Test {
 protected:
  Cards() { install("loader", "libcuda.so.1", "libcuda.so.1"); }

  /// An NVRTC with its release and architectures, and a cuBLAS beside it.
  void install_toolkit(const std::string& folder, int major, const std::string& facts) const {
    const std::string suffix = ".so." + std::to_string(major);
    install(folder, "libnvrtc.so.13", "libnvrtc" + suffix);
    install(folder, "libcublas.so.13", "libcublas" + suffix);
    clients::write_file(root_ / folder / "release", std::to_string(major) + " " + facts);
  }

  /// What `skerry info` and then a program print. The loader's cache may hold a real CUDA.
  std::string on(const std::string& gpus, const Words& settings = {},
                 const Words& user = {SKERRY_STAND_IN "/user"}) const {
    std::string output;
    for (const Words& program : {Words{SKERRY_TOOL, "info"}, user}) {
      Words command{"-i", "STAND_IN_GPUS=" + gpus, "LD_LIBRARY_PATH=" + path("loader"),
                    "CUDA_HOME=" + path("second"), "CUDA_PATH=" + path("third")};
      command.insert(command.end(), settings.begin(), settings.end());
      command.insert(command.end(), {"/lib64/ld-linux-x86-64.so.2", "--inhibit-cache"});
      command.insert(command.end(), program.begin(), program.end());
      const clients::Outcome outcome = clients::run(command);
      EXPECT_LE(outcome.status, 1) << outcome;
      output += outcome.out;
    }
    return output;
  }

  std::string path(const std::string& relative) const { return root_ / relative; }

  void SetUp() override {
    for (const char* major : {"12", "13"}) {
      if (fs::exists(std::string("/usr/lib/x86_64-linux-gnu/libnvrtc.so.") + major)) {
        GTEST_SKIP() << "the loader's own folders have NVRTC, and come first";
      }
    }
  }

  void install(const std::string& folder, const std::string& built, const std::string& name) const {
    fs::create_directories(root_ / folder);
    fs::copy_file(fs::path(SKERRY_STAND_IN) / built, root_ / folder / name);
  }

 private:
  const clients::ScratchFolder root_;
};

TEST_F(Cards, AV100PassesOverCuda13) {
  install_toolkit("loader", 13, "0 75 80 90 120");
  install_toolkit("second/lib", 12, "4 70 75 80 90");
  EXPECT_THAT(on("70"), AllOf(HasSubstr("12.4, " + path("second/lib/libnvrtc.so.12")),
                              HasSubstr(path("second/lib/libcublas.so.12")),
                              HasSubstr("NVRTC 12.4 compiles with --gpu-architecture=sm_70"),
                              HasSubstr("ran on cuda:0")));
}

TEST_F(Cards, AV100WithOnlyCuda13IsToldToInstall12) {
  install_toolkit("loader", 13, "0 75 80 90 120");
  const std::string automatic = on("70");
  if (automatic.find("libnvrtc.so.12") != std::string::npos) {
    GTEST_SKIP() << "this machine has CUDA 12";
  }
  const auto advice = HasSubstr("'nvidia-cuda-nvrtc-cu12==12.*'");
  EXPECT_THAT(automatic, AllOf(advice, HasSubstr("passed over"), HasSubstr("ran on cpu")));
  const std::string forced = on("70", {"SKERRY_DEVICE=cuda"});
  EXPECT_THAT(forced, HasSubstr("none; no GPU is in use because NVRTC for CUDA 12 was not found"));
  EXPECT_THAT(forced.substr(forced.find("failed: ")), advice);
}

TEST_F(Cards, AnRtx50GetsTheFirstToolkitThatKnowsIt) {
  install_toolkit("loader", 12, "0 70 75 80 90");
  install_toolkit("second/lib", 12, "8 70 75 80 90 100 120");
  install_toolkit("third/lib", 13, "0 75 80 90 100 120");
  EXPECT_THAT(on("120"), AllOf(HasSubstr("NVRTC 12.8 compiles with --gpu-architecture=sm_120"),
                               HasSubstr(path("second/lib/libcublas.so.12")),
                               HasSubstr("ran on cuda:0"), Not(HasSubstr("nvidia-cuda-nvrtc"))));
}

TEST_F(Cards, OneNewerThanEveryNvrtcGetsTheNewestPtx) {
  install_toolkit("loader", 12, "0 70 75 80 90");
  install_toolkit("second/lib", 13, "9 75 90 980");
  install_toolkit("third/lib", 13, "0 75 90 120");
  EXPECT_THAT(on("990"), AllOf(HasSubstr("NVRTC 13.9 compiles with --gpu-architecture=compute_980"),
                               HasSubstr("from PTX"), HasSubstr("'nvidia-cuda-nvrtc==13.*'"),
                               HasSubstr("ran on cuda:0")));
}

TEST_F(Cards, AutoTakesTheFirstThatIsUsable) {
  install_toolkit("loader", 13, "0 75 89");
  EXPECT_THAT(on("61 89 89"),
              AllOf(HasSubstr("cuda:1 for large arrays"), HasSubstr("ran on cuda:1"),
                    HasSubstr("passed over because Skerry's kernels need compute capability 7.0")));
  EXPECT_THAT(on("61 89", {"SKERRY_DEVICE=cuda"}), HasSubstr("SKERRY_DEVICE=cuda:1 would work"));
  EXPECT_THAT(
      on("89 89", {"STAND_IN_BUSY=0"}),
      AllOf(HasSubstr("passed over because cuda:0 is not available"), HasSubstr("ran on cuda:1")));
  EXPECT_THAT(on("61"), HasSubstr("ran on cpu"));
}

TEST_F(Cards, EachOfAMixedPairGetsItsOwnNvrtc) {
  install_toolkit("loader", 13, "0 75 90 120");
  install_toolkit("second/lib", 12, "4 70 75 90");
  EXPECT_THAT(on("70 120"), AllOf(HasSubstr("NVRTC 12.4 compiles with --gpu-architecture=sm_70"),
                                  Not(HasSubstr("passed over"))));
  EXPECT_THAT(on("70 120", {"SKERRY_DEVICE=cuda:1"}),
              AllOf(HasSubstr("NVRTC 13.0 compiles with --gpu-architecture=sm_120"),
                    HasSubstr("ran on cuda:1")));
}

TEST_F(Cards, EveryErrorThatEndsAContextIsALoss) {
  install_toolkit("loader", 13, "0 90");
  for (const std::string error : {"226", "700", "721", "810", "911"}) {
    EXPECT_THAT(on("90", {"STAND_IN_LAUNCH_ERROR=" + error}), HasSubstr("lost: ")) << error;
  }
  EXPECT_THAT(on("90", {"STAND_IN_LAUNCH_ERROR=701"}), HasSubstr("failed: "));
}

TEST_F(Cards, WhereTheHostMayNotTouchManagedMemoryPinnedStandsIn) {
  install_toolkit("loader", 13, "0 90");
  EXPECT_THAT(on("90"), HasSubstr("the driver maps managed memory"));
  EXPECT_THAT(on("90", {"STAND_IN_WSL=1"}),
              AllOf(Not(HasSubstr("managed memory")), HasSubstr("ran on cuda:0")));
}

TEST_F(Cards, CublasIsMadeStrictWhenAVariableWouldLowerItsPrecision) {
  install_toolkit("loader", 13, "0 90");
  const auto is_strict = HasSubstr("cuBLAS takes math mode 2");
  EXPECT_THAT(on("90", {"NVIDIA_TF32_OVERRIDE=0"}), Not(is_strict));
  for (const std::string variable : {"NVIDIA_TF32_OVERRIDE", "CUBLAS_EMULATE_SINGLE_PRECISION",
                                     "CUBLAS_EMULATE_DOUBLE_PRECISION"}) {
    EXPECT_THAT(on("90", {variable + "=1"}), is_strict) << variable;
  }
}

TEST_F(Cards, CufftsPlansAreUsedAgainUntilNewerOnesCrowdThemOut) {
  install_toolkit("loader", 13, "0 90");
  install("loader", "libcufft.so.12", "libcufft.so.12");
  const auto plans_made = [&](int others) {
    Words user{SKERRY_STAND_IN "/transforms", "11", "11"};
    for (int i = 0; i < others; ++i) {
      user.push_back(std::to_string(13 * (i + 1)));
    }
    user.emplace_back("11");
    const std::string output = on("90", {}, user);
    EXPECT_THAT(output, HasSubstr("cuFFT         " + path("loader/libcufft.so.12")));
    int count = 0;
    for (size_t at = 0; (at = output.find("cuFFT makes a plan", at)) != std::string::npos; ++at) {
      ++count;
    }
    return count;
  };
  EXPECT_EQ(plans_made(31), 32);
  EXPECT_EQ(plans_made(32), 34);
}

TEST_F(Cards, WithoutCufftTheCpuTakesOnlyTheFftsThatDoNotFitOnChip) {
  install_toolkit("loader", 13, "0 90");
  // It lacks the functions, and ends the search before that finds the machine's own.
  install("loader", "libcublas.so.13", "libcufft.so.12");
  EXPECT_THAT(on("90", {}, {SKERRY_STAND_IN "/transforms", "1000", "1009"}),
              AllOf(HasSubstr("on cuda:0: FFT in f32 of [1000]"),
                    HasSubstr("on cpu: FFT in f32 of [1009]")));
}

TEST_F(Cards, WithoutCusolverTheCpuTakesAllButTinyMatrices) {
  install_toolkit("loader", 13, "0 90");
  install("loader", "libcusolver.so.12", "libcusolver.so.12");
  const Words program{SKERRY_STAND_IN "/determinants", "8", "20"};
  const auto tiny_on_the_gpu = HasSubstr("on cuda:0: determinant of f64 [8, 8]");
  EXPECT_THAT(on("90", {}, program),
              AllOf(tiny_on_the_gpu, HasSubstr("on cpu: determinant of f64 [20, 20]"),
                    HasSubstr("cuSOLVER      " + path("loader/libcusolver.so.12"))));
  install("loader", "libcusolver.so.12", "libopenblas.so.0");  // which then lacks its routines too
  EXPECT_THAT(
      on("90", {}, program),
      AllOf(tiny_on_the_gpu,
            testing::ContainsRegex("\nLAPACK was not found; install it with: sudo .*openblas")));
}

}  // namespace
}  // namespace hardening
