// The library and its headers as a user gets them: installed in a scratch folder.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <regex>
#include <set>
#include <sstream>

#include "process.hpp"

namespace clients {
namespace {

namespace fs = std::filesystem;
using Names = std::set<std::string>;
using Words = std::vector<std::string>;

class Installed : public testing::Test {
 protected:
  void SetUp() override {
    const Outcome outcome =
        run({"DESTDIR=" + root_.path().string(), SKERRY_CMAKE, "--install", SKERRY_LIBRARY_BUILD});
    ASSERT_EQ(outcome.status, 0) << outcome;
  }

  fs::path include() const { return root_.path().string() + SKERRY_INCLUDE_DIR; }
  fs::path lib() const { return root_.path().string() + SKERRY_LIB_DIR; }

  /// Compiles a file, and expects the compiler to say nothing.
  void expect_quiet(Words command, const std::string& name, const std::string& source) const {
    write_file(root_ / name, source);
    command.insert(command.end(), {"-I", include(), "-c", root_ / name, "-o", root_ / "object.o"});
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.err + outcome.out, "");
    EXPECT_EQ(outcome.status, 0);
  }

  /// What matches `pattern` in the headers with this extension, outside comments.
  Names names_in(const std::string& extension, const std::string& pattern) const {
    const std::regex comment(R"(//.*|/\*[\s\S]*?\*/)");
    const std::regex name(pattern);
    Names names;
    for (const auto& entry : fs::recursive_directory_iterator(include())) {
      if (entry.path().extension() == extension) {
        const std::string code = std::regex_replace(read_file(entry), comment, "");
        names.insert(std::sregex_token_iterator(code.begin(), code.end(), name),
                     std::sregex_token_iterator());
      }
    }
    return names;
  }

  Names functions() const { return names_in(".h", R"(\bskr_\w+(?=\())"); }

  const ScratchFolder root_;
};

TEST_F(Installed, TheCHeaderCompilesAloneAsC99) {
  expect_quiet({SKERRY_CC, "-std=c99", "-Wall", "-Wextra", "-Wshadow", "-Wpedantic"}, "user.c",
               "#include <skerry/skerry.h>\n");
}

TEST_F(Installed, TheCppHeaderCompilesAloneAsCpp17) {
  expect_quiet({SKERRY_CXX, "-std=c++17", "-O2", "-Wall", "-Wextra", "-Wshadow", "-Wpedantic"},
               "user.cpp", R"(
#include <skerry/skerry.hpp>
std::vector<bool> use(skerry::Module& module) {
  const skerry::Array x = skerry::upload(std::vector{true, false}) + 1;
  module.kernel("a").launch({1, 1});
  module.kernel("b").launch({1, 1}, x, skerry::ReadOnly{x}, module.read<float>("c"));
  return (correlate2d(x, x, {skerry::Mode::same}) > 0.5).to_vector<bool>();
}
)");
}

TEST_F(Installed, TheCppHeaderIsQuietAsFullyOptimisedCpp20) {
  expect_quiet({SKERRY_CXX, "-std=c++20", "-O3", "-Wall", "-Wextra"}, "user.cpp", R"(
#include <skerry/skerry.hpp>
skerry::Array use(const skerry::Array& a) { return a + 3; }
)");
}

// -Wpedantic would object to the line markers that nvcc itself writes, so it has a test of its own.
constexpr const char* cuda_user = R"(
#include <skerry/cuda.hpp>
__device__ skerry::Span<const int> span;
__device__ bool* flags;
__device__ float grid[2][2];
std::vector<float> use() {
  skerry::Binding(span, {1}).resize(2);
  skerry::Binding(flags, {true}).unbind();
  skerry::write_variable(grid, {1, 2, 3, 4});
  return skerry::read_variable(grid);
}
)";

class InstalledBesideCuda : public Installed {
 protected:
  void SetUp() override {
    if (!fs::exists(SKERRY_NVCC_PATH)) {
      GTEST_SKIP() << "needs nvcc";
    }
    Installed::SetUp();
  }
};

TEST_F(InstalledBesideCuda, TheCudaHeaderCompilesAloneWithNvcc) {
  expect_quiet({SKERRY_NVCC_PATH, "-std=c++17", "-Xcompiler=-Wall,-Wextra,-Wshadow"}, "user.cu",
               cuda_user);
}

TEST_F(InstalledBesideCuda, TheCudaHeaderIsPedanticCpp17) {
  expect_quiet({SKERRY_CXX, "-std=c++17", "-Wall", "-Wextra", "-Wshadow", "-Wpedantic", "-isystem",
                SKERRY_CUDA_INCLUDE},
               "user.cpp", cuda_user);
}

TEST_F(Installed, TheCppHeadersUseEveryFunctionOperationAndReduction) {
  Names wanted = functions();
  wanted.merge(names_in(".h", R"(\bSKR_(OP|REDUCE)_\w+)"));
  EXPECT_THAT(wanted, testing::IsSupersetOf({"skr_version", "skr_binding_set", "SKR_OP_ERFC"}));
  for (const std::string& used : names_in(".hpp", R"(\b(skr|SKR)_\w+)")) {
    wanted.erase(used);
  }
  EXPECT_EQ(wanted, Names{});
}

TEST_F(Installed, TheLibraryExportsOnlyTheSkrFunctionsOfItsHeaders) {
  const Outcome outcome = run({SKERRY_NM, "-D", "--defined-only", lib() / "libskerry.so"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  Names exported;
  std::istringstream lines(outcome.out);
  for (std::string address, kind, name; lines >> address >> kind >> name;) {
    exported.insert(name);
  }
  EXPECT_THAT(exported, testing::ContainerEq(functions()));
}

}  // namespace
}  // namespace clients
