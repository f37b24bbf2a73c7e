#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "process.hpp"

namespace clients {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

struct Include {
  std::string file;
  std::string name;  // as written, with its quotes or brackets
};

Outcome check_tree_with(const Include& include) {
  const ScratchFolder tree;
  for (const std::string layer : {"base", "device", "memory", "plan", "graph", "modules", "runtime",
                                  "api", "backends/cpu", "backends/cuda"}) {
    write_file(tree / ("src/" + layer + "/a.hpp"), "");
  }
  write_file(tree / "include/skerry/core.h", "");
  write_file(tree / "include/skerry/thrust.hpp", "");
  write_file(tree / "compat/vector/Vector.h", "");
  write_file(tree / include.file, "#include <vector>\n#include " + include.name + "\n");
  return run({SKERRY_SCRIPTS "/check-includes", tree.path()});
}

TEST(IncludeCheck, PassesIncludesThatPointDown) {
  for (const Include& include : {Include{"src/api/b.cpp", "\"runtime/a.hpp\""},
                                 {"src/graph/b.cpp", "\"base/a.hpp\""},
                                 {"src/plan/portable/b.hpp", "\"plan/a.hpp\""},
                                 {"src/base/b.cpp", "\"skerry/core.h\""},
                                 {"src/runtime/b.cpp", "\"backends/cuda/a.hpp\""},
                                 {"src/backends/cpu/b.cpp", "\"plan/a.hpp\""},
                                 {"src/backends/cpu/b.cpp", "\"a.hpp\""},
                                 {"src/backends/cuda/b.cpp", "\"embedded/map.inc\""},
                                 {"examples/b.cu", "<skerry/thrust.hpp>"}}) {
    const Outcome outcome = check_tree_with(include);
    EXPECT_EQ(outcome.status, 0) << include.file << ": " << outcome;
  }
}

TEST(IncludeCheck, FailsOnAViolationAndNamesItsLine) {
  for (const Include& include : {Include{"src/base/b.cpp", "\"device/a.hpp\""},
                                 {"src/memory/b.cpp", "<plan/a.hpp>"},
                                 {"src/graph/b.cpp", "\"../modules/a.hpp\""},
                                 {"src/api/b.cpp", "\"backends/cpu/a.hpp\""},
                                 {"src/backends/cpu/b.cpp", "\"graph/a.hpp\""},
                                 {"src/backends/cpu/b.cpp", "\"backends/cuda/a.hpp\""},
                                 {"src/plan/b.cpp", "\"embedded/map.inc\""},
                                 {"src/api/b.cpp", "\"skerry/thrust.hpp\""},
                                 {"src/api/b.cpp", "\"compat/vector/Vector.h\""},
                                 {"src/unlisted/b.cpp", "\"base/a.hpp\""},
                                 {"include/skerry/b.h", "\"base/a.hpp\""},
                                 {"bindings/ruby/b.c", "\"graph/a.hpp\""},
                                 {"compat/vector/b.cpp", "\"../../src/base/a.hpp\""},
                                 {"tools/b.c", "\"src/api/a.hpp\""},
                                 {"examples/b.c", "\"memory/a.hpp\""}}) {
    const Outcome outcome = check_tree_with(include);
    EXPECT_EQ(outcome.status, 1) << include.file << " includes " << include.name;
    EXPECT_THAT(outcome.err, HasSubstr(include.file + ":2: must not include"));
  }
}

constexpr const char* extension = "bindings/ruby/ext/skerry/";

/// Each file, and each name without its quotes, is a path in the Ruby extension.
Outcome check_extension_with(const std::vector<Include>& includes) {
  const ScratchFolder tree;
  for (const Include& include : includes) {
    write_file(tree / (extension + include.name), "");
  }
  for (const Include& include : includes) {
    write_file(tree / (extension + include.file), "#include \"" + include.name + "\"\n");
  }
  return run({SKERRY_SCRIPTS "/check-includes", tree.path()});
}

TEST(IncludeCheck, PassesAnExtensionWhoseIncludesPointOneWay) {
  const Outcome outcome = check_extension_with({{"native.c", "arrays/a.h"},
                                                {"arrays/a.c", "arrays/a.h"},
                                                {"arrays/a.h", "arrays/b.h"},
                                                {"arrays/b.c", "calls/c.h"}});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out, HasSubstr("4 includes checked"));
}

TEST(IncludeCheck, FailsWhenAFolderOfTheExtensionSeesAHigherOrUnlistedOne) {
  for (const Include& include : {Include{"calls/a.c", "arrays/b.h"},
                                 {"base/a.h", "calls/b.h"},
                                 {"unlisted/a.c", "base/b.h"},
                                 {"process/a.c", "unlisted/b.h"},
                                 {"loose.c", "base/b.h"}}) {
    const Outcome outcome = check_extension_with({include});
    EXPECT_EQ(outcome.status, 1) << include.file << " includes " << include.name;
    EXPECT_THAT(outcome.err, HasSubstr(include.file + ":1: must not include"));
  }
}

TEST(IncludeCheck, FailsOnACycleInOneFolderOfTheExtensionAndNamesItsFiles) {
  const Outcome outcome = check_extension_with({{"calls/first.c", "calls/second.h"},
                                                {"calls/second.c", "calls/third.h"},
                                                {"calls/third.c", "calls/first.h"},
                                                {"calls/bystander.c", "calls/first.h"}});
  EXPECT_EQ(outcome.status, 1);
  for (const char* word : {"cycle", "calls/first", "calls/second", "calls/third"}) {
    EXPECT_THAT(outcome.err, HasSubstr(word));
  }
  EXPECT_THAT(outcome.err, Not(HasSubstr("bystander")));
}

TEST(IncludeCheck, FailsWhenItFindsNothingToCheck) {
  const ScratchFolder empty;
  EXPECT_EQ(run({SKERRY_SCRIPTS "/check-includes", empty.path()}).status, 1);
}

// The script's whole PATH is a folder of mocks, so nothing is really installed.
class InstallPackages : public testing::Test {
 protected:
  InstallPackages() {
    fs::create_symlink("/bin/bash", folder / "bash");
    fs::create_symlink("/usr/bin/env", folder / "env");
    fs::create_symlink("/usr/bin/dpkg", folder / "dpkg");
    mock("id", "echo 0");
    mock("apt-cache", "echo '  Candidate: 1.0.3-3'");
    mock("ldconfig", "echo libblas.so.3");
    mock("apt-get", "echo \"apt-get $*\"");
    mock("dpkg-query", "case $3 in libhwy-dev | libpng-dev) exit 1 ;; esac; echo installed");
  }

  void mock(const std::string& program, const std::string& body) const {
    write_file(folder / program, "#!/bin/sh\n" + body + "\n");
    fs::permissions(folder / program, fs::perms::owner_all);
  }

  Outcome install(const std::string& group, const std::string& prefixes = "") const {
    return run({"PATH=" + folder.path().string(), "CMAKE_PREFIX_PATH=" + prefixes,
                SKERRY_SCRIPTS "/install-packages", group});
  }

  ScratchFolder folder;
};

TEST_F(InstallPackages, InstallsOnlyWhatTheGroupLacksAndSaysWhy) {
  const Outcome outcome = install("library");
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out, testing::ContainsRegex("libhwy-dev +gives the CPU back end its SIMD"));
  EXPECT_THAT(outcome.out, testing::EndsWith("--no-install-recommends libhwy-dev\n"));
  EXPECT_THAT(outcome.out, Not(HasSubstr("libpng-dev")));
}

TEST_F(InstallPackages, DoesNothingWhenNothingIsMissing) {
  const Outcome outcome = install("gem");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out + outcome.err, "");
}

TEST_F(InstallPackages, AKnownButUninstalledPackageIsMissing) {
  mock("dpkg-query", "echo not-installed");
  EXPECT_THAT(install("gem").out, testing::EndsWith(" ruby ruby-dev\n"));
}

TEST_F(InstallPackages, AnOrdinaryUserGetsSudoOrTheCommandToRun) {
  mock("id", "echo 1000");
  const Outcome outcome = install("library");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("as root, run: apt-get install libhwy-dev"));
  mock("sudo", "echo \"sudo $*\"");
  EXPECT_THAT(install("library").out, testing::ContainsRegex("sudo .* install .*libhwy-dev"));
}

TEST_F(InstallPackages, GoesOnWithoutLlvmOnlyWhereAptHasNone) {
  mock("dpkg-query", "exit 1");
  mock("apt-cache", "echo '  Candidate: 1:22.1.8'");
  EXPECT_THAT(install("fortran").out,
              testing::EndsWith("recommends gfortran fypp flang-22 llvm-22-dev libmlir-22-dev "
                                "libclang-22-dev clang-22\n"));
  mock("apt-cache", "true");
  const Outcome outcome = install("fortran");
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out, HasSubstr("apt has no flang-22"));
  EXPECT_THAT(outcome.out, testing::EndsWith("recommends gfortran fypp\n"));
}

TEST_F(InstallPackages, StopsBeforeInstallingAnythingIfAptsPackageIsTooOld) {
  if (!fs::exists("/usr/bin/dpkg")) {
    GTEST_SKIP() << "needs dpkg, to compare versions";
  }
  mock("apt-cache", "echo '  Candidate: 0.17.0-11'");
  const Outcome outcome = install("library");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err,
              HasSubstr("needs libhwy-dev 1.0.3 or later, but this system has 0.17.0"));
  EXPECT_THAT(outcome.out, Not(HasSubstr(" install ")));
  EXPECT_EQ(install("library", "/opt/newer").status, 0);
}

TEST_F(InstallPackages, BringsOpenBlasThoughAnotherBlasIsThere) {
  mock("dpkg-query", "case $3 in libopenblas*) exit 1 ;; esac; echo installed");
  EXPECT_THAT(install("library").out, testing::EndsWith("recommends libopenblas0-pthread\n"));
  mock("ldconfig", "echo libopenblas.so.0");
  EXPECT_EQ(install("library").out, "");
}

TEST_F(InstallPackages, FailsWhenAptDoesOrTheGroupIsUnknown) {
  mock("apt-get", "exit 100");
  for (const auto& [group, reason] :
       {std::pair{"library", "couldn't install: libhwy-dev"}, {"toys", "no group 'toys'"}}) {
    const Outcome outcome = install(group);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(reason));
  }
}

TEST(Configure, RunsAgainForANewSettingOrOnceThePackagesHaveChanged) {
  const ScratchFolder tree;
  write_file(tree / "CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\n");
  write_file(tree / "dpkg/status", "");
  fs::copy(SKERRY_SCRIPTS, tree / "scripts");
  const auto configures = [&](const std::string& setting) {
    const Outcome outcome =
        run({"DPKG_ADMINDIR=" + (tree / "dpkg").string(), tree / "scripts/configure", setting});
    EXPECT_EQ(outcome.status, 0) << outcome;
    return !outcome.out.empty();
  };
  EXPECT_TRUE(configures("-DPART=OFF"));
  EXPECT_TRUE(configures("-DPART=ON"));
  EXPECT_FALSE(configures("-DPART=ON"));
  fs::last_write_time(tree / "build/build.ninja",
                      fs::last_write_time(tree / "dpkg/status") - std::chrono::seconds(1));
  EXPECT_TRUE(configures("-DPART=ON"));
  EXPECT_FALSE(configures("-DPART=ON"));
}

}  // namespace
}  // namespace clients
