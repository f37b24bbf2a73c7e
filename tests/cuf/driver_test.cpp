// skerry-cuf, used as a compiler would be.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "clients/process.hpp"

namespace {

namespace fs = std::filesystem;
using clients::Outcome;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

const std::string round_trip = R"(
use skerry_cudafor
integer, device :: d(3)
integer :: h(3)
d = 14
h = d
print '(i0)', sum(h) + cudaDeviceSynchronize()
end
)";

class Driver : public testing::Test {
 protected:
  void write(const std::string& name, const std::string& text) {
    clients::write_file(folder_ / name, text);
  }

  /// Runs a command, which may begin with settings, in the folder.
  Outcome run(std::vector<std::string> command) {
    command.insert(command.begin(),
                   {"-C", folder_, "SKERRY_FLANG=" SKERRY_FLANG, "SKERRY_FIR_OPT=" SKERRY_FIR_OPT});
    return clients::run(command);
  }

  void expect_silent_success(const std::vector<std::string>& command) {
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(outcome.err, "");
  }

  std::string refusal(const std::vector<std::string>& command) {
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, 1) << outcome;
    EXPECT_FALSE(fs::exists(folder_ / "a.out"));
    return outcome.err;
  }

  std::string refusal_of(const std::string& source) {
    write("a.cuf", source);
    return refusal({cuf_, "a.cuf"});
  }

  void write_program(const std::string& name, const std::string& version) {
    write(name, "#!/bin/sh\necho '" + version + "'\n");
    fs::permissions(folder_ / name, fs::perms::owner_all);
  }

  const clients::ScratchFolder scratch_;
  const fs::path folder_ = scratch_ / "a folder";
  const std::string cuf_ = SKERRY_BUILD "/bin/skerry-cuf";
};

TEST_F(Driver, CompilesAndLinksAProgramWhateverItsName) {
  write("my $`prog`.cuf", round_trip);
  expect_silent_success({cuf_, "my $`prog`.cuf", "-o", "my prog"});
  EXPECT_EQ(run({"./my prog"}).out, "42\n");
}

TEST_F(Driver, PassesOptionsOnAndMixesKindsOfFile) {
  write("my headers/factor.h", "#define FACTOR 2\n");
  fs::create_directory(folder_ / "my modules");
  write("state.CUF", R"(#include "factor.h"
module state
  integer, managed :: value = FACTOR * BASE
end module
)");
  write("plain.f90", "subroutine add_one()\n use state\n value = value + 1\nend\n");
  write("twice.f90", "subroutine twice(n)\n n = 2 * n\nend\n");
  write("main.cuf", "use state\ncall add_one()\nn = value\ncall twice(n)\nprint '(i0)', n\nend\n");
  expect_silent_success(
      {cuf_, "-c", "-g", "-DBASE=10", "-I", "my headers", "-J", "my modules", "state.CUF"});
  expect_silent_success({cuf_, "-c", "twice.f90", "-o", "other name.o"});
  expect_silent_success({"ar", "rc", "libtwice.a", "other name.o"});
  expect_silent_success({cuf_, "-O2", "-module-dir", "my modules", "plain.f90", "main.cuf",
                         "state.o", "-L", ".", "-ltwice"});
  EXPECT_EQ(run({"./a.out"}).out, "42\n");
  EXPECT_THAT(clients::read_file(folder_ / "state.o"), HasSubstr(".debug_line"));
}

TEST_F(Driver, PreprocessesOrChecksWithoutCompiling) {
  write("a.CUF", "real, device :: d(N)\nend\n");
  EXPECT_THAT(run({cuf_, "-E", "-DN=77", "a.CUF"}).out, HasSubstr("77"));
  expect_silent_success({cuf_, "-fsyntax-only", "-DN=77", "a.CUF"});
  EXPECT_FALSE(fs::exists(folder_ / "a.o"));
}

TEST_F(Driver, AnErrorAtRunTimeNamesItsFileAndLine) {
  write("a.cuf", "real, device, allocatable :: d(:)\nallocate(d(1))\n\nallocate(d(1))\nend\n");
  expect_silent_success({cuf_, "-O2", "a.cuf"});
  EXPECT_THAT(run({"./a.out"}).err, HasSubstr("a folder/a.cuf:4)"));
}

TEST_F(Driver, SaysThatFlangCantCompileDeviceCode) {
  for (const std::string source : {
           "attributes(global) subroutine k(a)\n real :: a(*)\n a(threadIdx%x) = 1\nend\n",
           "attributes(device) real function f(x)\n real, value :: x\n f = x\nend\n",
           "interface\nattributes(global) subroutine k()\nend\nend interface\ncall k<<<1, "
           "1>>>()\nend\n",
           "real, device :: d(9)\n!$cuf kernel do <<<*, *>>>\ndo i = 1, 9\n d(i) = i\nend "
           "do\nend\n",
           "use cudafor\nreal, device :: d(9)\ncall k<<<1, 9>>>(d)\nend\n",
       }) {
    const std::string message = refusal_of(source);
    EXPECT_THAT(message, ContainsRegex("a\\.cuf.*stock flang can't compile")) << source;
    EXPECT_THAT(message, HasSubstr("Skerry's modules"));
    EXPECT_THAT(message, HasSubstr("docs/kernels.md"));
  }
}

TEST_F(Driver, AcceptsCommentsAndStringsThatLookLikeDeviceCode) {
  write("a.cuf", "! attributes(global) subroutine k\nprint '(a)', 'cuf.kernel_launch <<<'\nend\n");
  expect_silent_success({cuf_, "a.cuf"});
  EXPECT_EQ(run({"./a.out"}).out, "cuf.kernel_launch <<<\n");
}

TEST_F(Driver, PointsFromCudaforToItsOwnModule) {
  EXPECT_THAT(refusal_of("use cudafor\nend\n"), HasSubstr("skerry_cudafor"));
}

TEST_F(Driver, RefusesCharacterLengthsThatFlangWouldGetWrong) {
  EXPECT_THAT(refusal_of("character(:), device, allocatable :: d(:)\nd = ['ab']\nend\n"),
              ContainsRegex("a\\.cuf:2:.*length of a character allocatable"));
  EXPECT_THAT(refusal_of("subroutine s(n)\ncharacter(n), device :: d(2)\nend\n"),
              ContainsRegex("a\\.cuf:2:.*constant length"));
}

TEST_F(Driver, ShowsTheCompilersOwnErrors) {
  const std::string message = refusal_of("implicit none\nx = 1\nend\n");
  EXPECT_THAT(message, HasSubstr("a.cuf:2:1"));
  EXPECT_THAT(message, Not(HasSubstr("device code")));
  EXPECT_THAT(refusal({cuf_, "--no-such-option", "a.cuf"}), HasSubstr("--no-such-option"));
  EXPECT_THAT(refusal({cuf_, "b.cuf"}), HasSubstr("there is no file b.cuf"));
  EXPECT_THAT(refusal({cuf_, "a.cuf", "-o"}), HasSubstr("-o needs a value"));
  EXPECT_THAT(refusal({cuf_, "-O2"}), HasSubstr("no input files"));
}

TEST_F(Driver, NamesAMissingProgram) {
  write("a.cuf", round_trip);
  EXPECT_THAT(refusal({"SKERRY_FLANG=./absent", cuf_, "a.cuf"}),
              HasSubstr("can't find ./absent: install the package flang-22"));
  EXPECT_THAT(refusal({"SKERRY_FIR_OPT=./absent", cuf_, "a.cuf"}), HasSubstr("SKERRY_FIR_OPT"));
}

TEST_F(Driver, RefusesAnotherVersionOfLlvm) {
  write("a.cuf", round_trip);
  write_program("flang", "Debian flang version 21.1.0");
  write_program("fir-opt", "LLVM version 23.0.0");
  EXPECT_THAT(run({cuf_, "--version"}).out, HasSubstr("LLVM 22"));
  EXPECT_THAT(refusal({"SKERRY_FLANG=./flang", cuf_, "a.cuf"}),
              HasSubstr("built for LLVM 22, but ./flang is from LLVM 21"));
  EXPECT_THAT(refusal({"SKERRY_FIR_OPT=./fir-opt", cuf_, "a.cuf"}), HasSubstr("from LLVM 23"));
}

TEST_F(Driver, WorksFromAnInstalledTree) {
  write("a.cuf", round_trip);
  const std::string root = folder_ / "root";
  for (const std::string part : {"/src", "/compat/flang"}) {
    expect_silent_success({"DESTDIR=" + root, SKERRY_CMAKE, "--install", SKERRY_BUILD + part});
  }
  expect_silent_success({root + SKERRY_BIN_DIR "/skerry-cuf", "a.cuf"});
  EXPECT_EQ(run({"./a.out"}).out, "42\n");
  EXPECT_THAT(run({"LD_TRACE_LOADED_OBJECTS=1", "./a.out"}).out,
              Not(HasSubstr(SKERRY_BUILD "/lib")));
}

}  // namespace
