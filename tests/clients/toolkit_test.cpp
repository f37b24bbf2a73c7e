// Where `skerry info` finds NVRTC and cuBLAS, with stand-ins for them and for the driver.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "backends/cuda/driver/driver_api.hpp"
#include "process.hpp"

namespace clients {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using Bodies = std::map<std::string, std::string>;
using Words = std::vector<std::string>;

/// C source for the named functions. Those without a body return an error.
std::string source_of(const Words& names, const Bodies& bodies) {
  std::string source = "#include <dlfcn.h>\n";
  for (const std::string& name : names) {
    source +=
        "int " + name + (bodies.contains(name) ? bodies.at(name) : "() { return 999; }") + "\n";
  }
  return source;
}

#define SKR_NAME(member, symbol, parameters) #symbol,

/// The parameter is the major version of CUDA. As in NVIDIA's own packages, the stand-in for NVRTC
/// opens its builtins by name, and that for cuBLAS links to cublasLt; neither looks beside itself.
class Toolkit : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    const std::string succeeds = "() { return 0; }";
    const auto gives = [](const std::string& value) {
      return "(int* out) { *out = " + value + "; return 0; }";
    };
    build(root_ / "driver/libcuda.so.1", source_of({SKR_DRIVER_FUNCTIONS(SKR_NAME)},
                                                   {{"cuInit", succeeds},
                                                    {"cuDriverGetVersion", gives(major_ + "040")},
                                                    {"cuDeviceGetCount", gives("1")},
                                                    {"cuDeviceGet", gives("0")},
                                                    {"cuDeviceGetAttribute", gives("8")},
                                                    {"cuDeviceGetName", succeeds},
                                                    {"cuDeviceTotalMem_v2", succeeds}}));
    build(stock_ / builtins_, "");
    build(stock_ / nvrtc_,
          source_of({SKR_NVRTC_FUNCTIONS(SKR_NAME)},
                    {{"nvrtcVersion", "(int* major, int* minor) { *major = " + major_ +
                                          "; *minor = 99; return !dlopen(\"" + builtins_ +
                                          "\", RTLD_NOW); }"},
                     {"nvrtcGetNumSupportedArchs", gives("1")},
                     {"nvrtcGetSupportedArchs", gives("88")}}));
    build(stock_ / ("libcublasLt.so." + major_), "");
    build(stock_ / cublas_, "", {"-Wl,--no-as-needed", stock_ / ("libcublasLt.so." + major_)});
    write_file(root_ / "python/bin/python3", "");
  }

  void build(const fs::path& library, const std::string& source, Words command = {}) const {
    write_file(root_ / "library.c", source);
    fs::create_directories(library.parent_path());
    command.insert(command.begin(), {SKERRY_CC, "-shared", "-fPIC", root_ / "library.c", "-o",
                                     library, "-Wl,-soname," + library.filename().string()});
    const Outcome outcome = run(command);
    ASSERT_EQ(outcome.status, 0) << outcome;
  }

  /// The loader's cache is left out, since it may hold the machine's own CUDA.
  std::string info(const std::string& setting = "UNUSED=") const {
    const Outcome outcome = run({"-i", "HOME=" + (root_ / "home").string(),
                                 "LD_LIBRARY_PATH=" + (root_ / "driver").string(), setting,
                                 "/lib64/ld-linux-x86-64.so.2", "--inhibit-cache",
                                 fs::path(SKERRY_BUILD) / "bin/skerry", "info"});
    EXPECT_EQ(outcome.status, 0) << outcome;
    return outcome.out;
  }

  bool machine_has_its_own() const {
    const std::string report = info();
    return report.find("/libnvrtc.so") != std::string::npos ||
           report.find("/libcublas.so") != std::string::npos;
  }

  /// Expects both libraries from `folder`, while they are there.
  void expect_found(const std::string& folder, const std::string& setting = "UNUSED=") const {
    fs::create_directories(root_ / folder);
    fs::copy(stock_, root_ / folder);
    const std::string report = info(setting);
    EXPECT_THAT(report, HasSubstr(major_ + ".99, " + (root_ / folder / nvrtc_).string() + "\n"));
    EXPECT_THAT(report, HasSubstr((root_ / folder / cublas_).string() + "\n"));
    fs::remove_all(root_ / folder);
  }

  std::string set(const std::string& variable, const std::string& folder) const {
    return variable + "=" + (root_ / folder).string();
  }

  const ScratchFolder root_;
  const fs::path stock_ = root_ / "stock";
  const std::string major_ = std::to_string(GetParam());
  const std::string nvrtc_ = "libnvrtc.so." + major_;
  const std::string builtins_ = "libnvrtc-builtins.so." + major_ + ".99";
  const std::string cublas_ = "libcublas.so." + major_;
  const std::string wheel_ = GetParam() == 12 ? "nvidia/cuda_nvrtc/lib" : "nvidia/cu13/lib";
  const std::string site_ = "lib/python3.12/site-packages/" + wheel_;
};

TEST_P(Toolkit, IsFoundWhereTheEnvironmentPoints) {
  if (fs::exists("/usr/lib/x86_64-linux-gnu/libnvrtc.so.12") ||
      fs::exists("/usr/lib/x86_64-linux-gnu/libnvrtc.so.13")) {
    GTEST_SKIP() << "the loader's own folders have NVRTC, and come first";
  }
  expect_found("path", set("LD_LIBRARY_PATH", "path") + ":" + (root_ / "driver").string());
  expect_found("cuda [1]*/lib64", set("CUDA_HOME", "cuda [1]*"));
  expect_found("cuda/targets/x86_64-linux/lib", set("CUDA_PATH", "cuda"));
  expect_found("conda/lib", set("CONDA_PREFIX", "conda"));
  expect_found("conda/" + site_, set("CONDA_PREFIX", "conda"));
  expect_found("venv/" + site_, set("VIRTUAL_ENV", "venv"));
}

TEST_P(Toolkit, IsFoundInTheUsersPackagesAndThoseOfThePythonOnPath) {
  if (machine_has_its_own()) {
    GTEST_SKIP() << "this machine's CUDA comes first";
  }
  expect_found("home/.local/" + site_);
  expect_found("python/bin/../" + site_, set("PATH", "python/bin"));
}

TEST_P(Toolkit, WithoutItInfoGivesACommandThatInstallsWhereSkerryLooks) {
  if (machine_has_its_own()) {
    GTEST_SKIP() << "this machine has CUDA";
  }
  const std::string folder = ".local/share/skerry/cuda-nvrtc-" + major_;
  const std::string package =
      GetParam() == 12 ? "'nvidia-cuda-nvrtc-cu12==12.*'" : "'nvidia-cuda-nvrtc==13.*'";
  const std::string report = info();
  EXPECT_THAT(report, HasSubstr("cpu; no GPU is in use because NVRTC for CUDA"));
  EXPECT_THAT(report,
              HasSubstr("python3 -m pip install --upgrade --target ~/" + folder + " " + package));
  expect_found("home/" + folder + "/" + wheel_);
}

TEST_P(Toolkit, ADamagedCopyIsPassedOverOrNamed) {
  if (machine_has_its_own()) {
    GTEST_SKIP() << "this machine's CUDA comes first";
  }
  write_file(root_ / "home/.local" / site_ / nvrtc_, "not a library");
  EXPECT_THAT(info(), HasSubstr(nvrtc_ + ": file too short"));
  expect_found("python/bin/../" + site_, set("PATH", "python/bin"));
}

TEST_P(Toolkit, ACopyForCuda13IsUsedOnlyWithADriverForIt) {
  fs::copy(stock_, root_ / "driver");
  build(root_ / "driver/libcublas.so.13", "");
  EXPECT_THAT(info(), HasSubstr("driver/" + cublas_));
}

INSTANTIATE_TEST_SUITE_P(Cuda, Toolkit, testing::Values(12, 13), testing::PrintToStringParamName());

}  // namespace
}  // namespace clients
