// Each way of installing that needs no second build of the library, with a user's job run on it.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>

#include "process.hpp"

namespace clients {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using Words = std::vector<std::string>;

constexpr const char* answer = "24 32\n";

fs::path user_file(const char* name) {
  return fs::path(SKERRY_SOURCE) / "tests/clients/user" / name;
}

/// Runs a command with no paths that could lead to another Skerry, and expects it to succeed.
std::string output_of(Words command) {
  command.insert(command.begin(),
                 {"--unset=LD_LIBRARY_PATH", "--unset=RUBYLIB", "SKERRY_DEVICE=cpu"});
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, 0) << testing::PrintToString(command) << "\n" << outcome;
  return outcome.out;
}

bool has_programs(const Words& names) {
  return std::ranges::all_of(names, [](const std::string& name) {
    return run({"sh", "-c", "command -v \"$0\"", name}).status == 0;
  });
}

bool has_gem_tree() { return fs::exists(SKERRY_BUILD "/ruby/skerry/native.so"); }

fs::path file_ending(const fs::path& folder, const std::string& ending) {
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().string().ends_with(ending)) {
      return entry;
    }
  }
  ADD_FAILURE() << folder << " has no *" << ending;
  return {};
}

class MovedTree : public testing::Test {
 protected:
  void SetUp() override {
    output_of({SKERRY_CMAKE, "--install", SKERRY_BUILD, "--prefix", root_ / "first"});
    fs::rename(root_ / "first", prefix_);
  }

  /// These run the job that they build.
  std::string build_with_pkg_config(const char* compiler, const char* source,
                                    const std::string& package) const {
    const char* const command =
        R"sh("$0" "$1" $(pkg-config --cflags --libs "$2") -o "$3" \
             -Wl,-rpath,"$(pkg-config --variable=libdir "$2")")sh";
    output_of({"PKG_CONFIG_LIBDIR=" + (lib_ / "pkgconfig").string(), "sh", "-c", command, compiler,
               user_file(source), package, root_ / "job"});
    return run_from_tree(root_ / "job");
  }

  std::string build_with_cmake(const Words& options) const {
    Words command{SKERRY_CMAKE,
                  "-GNinja",
                  "-S",
                  user_file(""),
                  "-B",
                  root_ / "user",
                  "-DCMAKE_PREFIX_PATH=" + prefix_.string()};
    command.insert(command.end(), options.begin(), options.end());
    output_of(command);
    output_of({SKERRY_CMAKE, "--build", root_ / "user"});
    return run_from_tree(root_ / "user/job");
  }

  std::string run_from_tree(const fs::path& program) const {
    expect_library_from_tree(program);
    return output_of({program});
  }

  void expect_library_from_tree(const fs::path& binary) const {
    EXPECT_THAT(output_of({"ldd", binary}), HasSubstr("libskerry.so.0 => " + prefix_.string()));
  }

  const ScratchFolder root_;
  const fs::path prefix_ = root_ / "moved";
  const fs::path lib_ = prefix_ / SKERRY_LIB_FOLDER;
};

TEST_F(MovedTree, TheToolAndTheAdaptersFindItsLibrary) {
  EXPECT_THAT(output_of({prefix_ / "bin/skerry", "info"}), StartsWith("Skerry"));
  for (const fs::path& binary :
       {prefix_ / "bin/skerry", lib_ / "libVector.so", lib_ / "libskerry_torch.so"}) {
    expect_library_from_tree(binary);
  }
  EXPECT_EQ(fs::canonical(lib_ / "libskerry.so").filename(), "libskerry.so." SKERRY_VERSION);
}

TEST_F(MovedTree, PkgConfigBuildsACProgram) {
  EXPECT_EQ(build_with_pkg_config(SKERRY_CC, "job.c", "skerry"), answer);
}

TEST_F(MovedTree, FindPackageWorksFromACOnlyProject) {
  EXPECT_EQ(build_with_cmake({"-DCMAKE_CXX_COMPILER=/nowhere"}), answer);
}

TEST_F(MovedTree, RubyRunsFromIt) {
  if (!has_gem_tree()) {
    GTEST_SKIP() << "needs Ruby";
  }
  const std::string output =
      output_of({SKERRY_RUBY, "-I", lib_ / "skerry/ruby", user_file("job.rb")});
  EXPECT_THAT(output, StartsWith(answer));
  EXPECT_THAT(output, HasSubstr(lib_ / "libskerry.so"));
}

TEST_F(MovedTree, TheSourceGemBuildsAgainstItAndCanConfigureItsOwn) {
  if (!has_gem_tree()) {
    GTEST_SKIP() << "needs Ruby";
  }
  output_of({SKERRY_SOURCE "/scripts/make-gem", "source", SKERRY_BUILD, root_.path()});
  const std::string home = "GEM_HOME=" + (root_ / "gems").string();
  output_of({home, SKERRY_RUBY, "-S", "gem", "install", "--local", "--no-document",
             file_ending(root_.path(), ".gem"), "--", "--with-cflags=-O0 -fPIC",
             "--with-skerry-include=" + (prefix_ / "include").string(),
             "--with-skerry-lib=" + lib_.string()});
  EXPECT_THAT(output_of({home, SKERRY_RUBY, "-rskerry/numo", user_file("job.rb")}),
              StartsWith(answer));
  // This fails if the gem lacks a file that the library's build names.
  output_of({SKERRY_CMAKE, "-GNinja", "-S", root_ / "gems/gems/skerry-" SKERRY_VERSION, "-B",
             root_ / "library", "-DSKERRY_RUBY=OFF", "-DSKERRY_FORTRAN=OFF", "-DSKERRY_MPI=OFF"});
  output_of({SKERRY_CMAKE, "--build", root_ / "library", "--target", "skerry", "--", "-n"});
}

struct FortranCompiler {
  const char* name;
  const char* path;
};

class MovedTreeInFortran : public MovedTree, public testing::WithParamInterface<FortranCompiler> {
 protected:
  void SetUp() override {
    if (!fs::exists(SKERRY_BUILD "/lib/libskerry_" + name_ + ".a")) {
      GTEST_SKIP() << "needs " << name_;
    }
    MovedTree::SetUp();
  }
  const std::string name_ = GetParam().name;
};

TEST_P(MovedTreeInFortran, PkgConfigBuildsAProgram) {
  EXPECT_EQ(build_with_pkg_config(GetParam().path, "job.f90", "skerry-" + name_), answer);
}

TEST_P(MovedTreeInFortran, FindPackageBuildsAProgram) {
  EXPECT_EQ(build_with_cmake({"-DFORTRAN_TARGET=Skerry::" + name_,
                              std::string("-DCMAKE_Fortran_COMPILER=") + GetParam().path}),
            answer);
}

INSTANTIATE_TEST_SUITE_P(With, MovedTreeInFortran,
                         testing::Values(FortranCompiler{"gfortran", SKERRY_GFORTRAN},
                                         FortranCompiler{"flang", SKERRY_FLANG}),
                         [](const auto& test) { return std::string(test.param.name); });

class MovedTreeWithMpi : public MovedTree {
 protected:
  void SetUp() override {
    if (!fs::exists(SKERRY_BUILD "/lib/libskerry_mpi.so")) {
      GTEST_SKIP() << "needs an MPI";
    }
    MovedTree::SetUp();
  }
};

TEST_F(MovedTreeWithMpi, PkgConfigBuildsACProgram) {
  EXPECT_EQ(build_with_pkg_config(SKERRY_MPICC, "mpi_job.c", "skerry-mpi"), answer);
}

TEST_F(MovedTreeWithMpi, FindPackageBuildsACProgram) {
  EXPECT_EQ(build_with_cmake({"-DMPI_C_COMPILER=" SKERRY_MPICC}), answer);
}

void install_gem(const std::string& ruby, const std::string& home, const fs::path& folder) {
  output_of({home, "PATH=/nowhere", ruby, "-rrubygems/gem_runner", "-e",
             "Gem::GemRunner.new.run(ARGV)", "install", "--local", "--no-document", "--norc",
             file_ending(folder, "-x86_64-linux-gnu.gem")});
}

TEST(PrecompiledGem, InstallsWithNoCompilerAndRunsOnItsOwnLicensedLibraries) {
  if (!has_gem_tree() || !has_programs({"patchelf", "dpkg-query"})) {
    GTEST_SKIP() << "needs Ruby, patchelf and dpkg";
  }
  const ScratchFolder root;
  output_of({SKERRY_SOURCE "/scripts/make-gem", "precompiled", SKERRY_BUILD, root.path()});
  const std::string home = "GEM_HOME=" + (root / "gems").string();
  install_gem(SKERRY_RUBY, home, root.path());

  const fs::path gem = file_ending(root / "gems/gems", "");
  const std::string output = output_of({home, SKERRY_RUBY, user_file("job.rb")});
  EXPECT_THAT(output, StartsWith(answer));
  EXPECT_THAT(output, HasSubstr(gem / "lib/skerry/libskerry.so"));
  std::istringstream others(SKERRY_OTHER_RUBIES);
  for (std::string other; std::getline(others, other, ':');) {
    const std::string own = "GEM_HOME=" + (root / "others").string() + other;
    install_gem(other, own, root.path());
    EXPECT_THAT(output_of({own, other, "-rskerry/numo", user_file("job.rb")}), StartsWith(answer));
  }
  std::string licences;
  for (const auto& folder : fs::directory_iterator(gem / "licenses")) {
    EXPECT_THAT(read_file(folder.path() / "copyright"), HasSubstr("License:")) << folder;
    licences += folder.path().filename();
  }
  for (const std::string library : {"libfmt", "libhwy", "libsleef"}) {
    EXPECT_THAT(output, HasSubstr(gem / "lib/skerry" / library));
    EXPECT_THAT(licences, HasSubstr(library));
  }
  EXPECT_THAT(read_file(gem / "licenses/libhwy1/Apache-2.0"), HasSubstr("Apache License"));
  // Ubuntu 22.04 has glibc 2.35 and GLIBCXX_3.4.30.
  for (const auto& file : fs::recursive_directory_iterator(gem / "lib")) {
    const std::string bytes = file.is_regular_file() ? read_file(file) : "";
    for (const char* later : {"GLIBC_2.36", "GLIBC_2.38", "GLIBCXX_3.4.31", "GLIBCXX_3.4.32"}) {
      EXPECT_EQ(bytes.find(later), std::string::npos) << file << " needs " << later;
    }
  }
  EXPECT_EQ(read_file(gem / "LICENSE"), read_file(SKERRY_SOURCE "/LICENSE"));
  EXPECT_TRUE(fs::exists(gem / "sig/skerry.rbs"));
}

TEST(DebianPackage, NamesItsDependenciesAndHoldsAWorkingTree) {
  if (!has_programs({"dpkg-shlibdeps", "file"})) {
    GTEST_SKIP() << "needs dpkg-dev and file";
  }
  const ScratchFolder root;
  output_of(
      {SKERRY_CPACK, "--config", fs::path(SKERRY_BUILD) / "CPackConfig.cmake", "-B", root.path()});
  const fs::path package = file_ending(root.path(), "skerry_" SKERRY_VERSION "_amd64.deb");
  const std::string depends = output_of({"dpkg-deb", "--field", package, "Depends"});
  for (const char* library : {"libc6", "libfmt", "libhwy", "libsleef", "libopenblas0"}) {
    EXPECT_THAT(depends, HasSubstr(library));
  }
  EXPECT_THAT(depends, Not(testing::ContainsRegex("cuda|llvm|mlir|clang")));
  EXPECT_THAT(depends + output_of({"dpkg-deb", "--contents", package}),
              Not(testing::ContainsRegex("(lib|open|skerry[-_/])mpi")));

  output_of({"dpkg-deb", "--raw-extract", package, root / "tree"});
  EXPECT_THAT(read_file(root / "tree/DEBIAN/triggers"), HasSubstr("ldconfig"));
  const fs::path usr = root / "tree/usr";
  const fs::path lib = usr / SKERRY_LIB_FOLDER;
  for (const fs::path& file : {usr / "share/doc/skerry/copyright", lib / "pkgconfig/skerry.pc",
                               lib / "cmake/Skerry/SkerryConfig.cmake", usr / "bin/skerry"}) {
    EXPECT_TRUE(fs::exists(file)) << file;
  }
  output_of({SKERRY_CC, user_file("job.c"), "-I", usr / "include", "-L", lib, "-lskerry",
             "-Wl,-rpath," + lib.string(), "-o", root / "job"});
  EXPECT_EQ(output_of({root / "job"}), answer);

  if (fs::exists(fs::path(SKERRY_BUILD) / "bin/skerry-cuf")) {
    EXPECT_THAT(output_of({"dpkg-deb", "--field", package, "Suggests"}), HasSubstr("flang-22"));
    write_file(root / "sum.cuf", R"(use cudafor
integer, device :: d(3)
d = 14
print '(i0)', sum(d)
end
)");
    output_of({usr / "bin/skerry-cuf", root / "sum.cuf", "-o", root / "sum"});
    EXPECT_EQ(output_of({root / "sum"}), "42\n");
  }
}

}  // namespace
}  // namespace clients
