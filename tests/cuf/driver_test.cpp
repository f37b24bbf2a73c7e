// skerry-cuf, used as a compiler would be.
#include "cuf/driver.hpp"

namespace cuf_test {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kernels = R"(module kernels
contains
  attributes(global) subroutine fill(a)
    integer :: a(*)
    a(threadIdx%x) = nint(13 * cos(0.01 * threadIdx%x))
  end subroutine
end module
)";

// It prints 42 only if the kernel, the loop and the conditional line all run.
constexpr const char* user = R"(use kernels
use cudafor
integer, device :: d(3)
integer :: h(3) = 0
call fill<<<1, 3>>>(d)
!$cuf kernel do <<<*, *>>>
do i = 1, 3
  d(i) = d(i) + 1
end do
!@cuf h = d
print '(i0)', sum(h) + cudaDeviceSynchronize()
end
)";

const std::string program = std::string(kernels) + user;

TEST_F(Driver, CompilesAndLinksAProgramWhateverItsName) {
  const std::string source = R"(it's a "$`prog`" \é.cuf)";
  write(source, program);
  fs::create_directory(folder_ / "tmp's, \"too\"");
  output_of({"TMPDIR=" + (folder_ / "tmp's, \"too\"").string(), cuf_, source, "-o", "my 'prog'"});
  EXPECT_EQ(output_of({"./my 'prog'"}), "42\n");
  EXPECT_TRUE(fs::is_empty(folder_ / "tmp's, \"too\""));
}

TEST_F(Driver, ReadsSourcesWithAByteOrderMarkAndCarriageReturns) {
  std::string source = "\xEF\xBB\xBF";
  for (const char letter : program) {
    source += letter == '\n' ? "\r\n" : std::string(1, letter);
  }
  write("a.cuf", source);
  output_of({cuf_, "a.cuf"});
  EXPECT_EQ(output_of({"./a.out"}), "42\n");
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
  output_of({cuf_, "-c", "-g", "-DBASE=10", "-I", "my headers", "-J", "my modules", "state.CUF"});
  output_of({SKERRY_FLANG, "-c", "twice.f90", "-o", "other name.o"});
  output_of({"ar", "rc", "libtwice.a", "other name.o"});
  output_of({cuf_, "-O2", "-module-dir", "my modules", "plain.f90", "main.cuf", "state.o", "-L",
             ".", "-ltwice"});
  EXPECT_EQ(output_of({"./a.out"}), "42\n");
  EXPECT_THAT(clients::read_file(folder_ / "state.o"), HasSubstr(".debug_line"));
}

TEST_F(Driver, PreprocessesOrChecksWithoutCompiling) {
  write("a.CUF", "real, device :: d(N)\nend\n");
  EXPECT_THAT(output_of({cuf_, "-E", "-DN=77", "a.CUF"}), HasSubstr("d(77)"));
  output_of({cuf_, "-fsyntax-only", "-DN=77", "a.CUF"});
  EXPECT_FALSE(exists("a.o"));
}

TEST_F(Driver, DefinesCudaOnlyForCudaFortran) {
  for (const char* name : {"a.CUF", "a.F90"}) {
    write(name, "#ifdef _CUDA\ncall taken\n#endif\nend\n");
  }
  EXPECT_THAT(output_of({cuf_, "-E", "a.CUF"}), HasSubstr("taken"));
  EXPECT_THAT(output_of({cuf_, "-E", "-cuda", "a.F90"}), HasSubstr("taken"));
  EXPECT_THAT(output_of({cuf_, "-E", "a.F90"}), Not(HasSubstr("taken")));
}

TEST_F(Driver, TakesOtherFortranAsCudaFortranOnlyWhenAsked) {
  write("kernels.f90", kernels);
  write("main.F90", user);
  EXPECT_THAT(refusal({cuf_, "kernels.f90", "main.F90"}), HasSubstr("kernels.f90:3:"));
  output_of({cuf_, "-cuda", "kernels.f90", "main.F90"});
  EXPECT_EQ(output_of({"./a.out"}), "42\n");
}

TEST_F(Driver, TakesTheUsualOptionsOfNvfortran) {
  fs::create_directories(folder_ / "modules");
  write("a.f90", R"(module empty
end module
real, allocatable :: a(:)
allocate(a(SIZE))
!$cuf kernel do <<<*, *>>>
do i = 1, SIZE
  a(i) = i
end do
print '(i0, 1x, i0)', nint(sum(a)), kind(a)
end
)");
  const clients::Outcome outcome = run({cuf_,
                                        "-Mcuda=cc80",
                                        "-gpu=cc80,managed,lineinfo",
                                        "-fast",
                                        "-Minfo=accel",
                                        "-r8",
                                        "-Mpreprocess",
                                        "-DSIZE=4",
                                        "-module",
                                        "modules",
                                        "-cudalib=cublas",
                                        "-tp",
                                        "px",
                                        "-Mfree",
                                        "-Kieee",
                                        "-traceback",
                                        "-gopt",
                                        "-acc",
                                        "-static-nvidia",
                                        "a.f90"});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.err, ContainsRegex("a\\.f90:[56]: note: .*kernel"));
  EXPECT_TRUE(exists("modules/empty.mod"));
  EXPECT_EQ(output_of({"./a.out"}), "10 8\n");
}

TEST_F(Driver, KeepsAFileThatOnlyDeviceCodeUses) {
  write("twice.cuf", R"(module doubling
contains
  attributes(device) integer function twice(n)
    integer, value :: n
    twice = 2 * n
  end function
end module
)");
  write("main.cuf", R"(use doubling
integer, device :: d(3)
!$cuf kernel do
do i = 1, 3
  d(i) = twice(i)
end do
print '(i0)', sum(d)
end
)");
  output_of({cuf_, "twice.cuf", "main.cuf"});
  EXPECT_EQ(output_of({"./a.out"}), "12\n");
}

TEST_F(Driver, LinksDeviceCodeAcrossObjectsAndTakesOnlyWhatItNeedsOfAnArchive) {
  write("fields.cuf", R"(module fields
  type field
    integer, device, allocatable :: values(:)
  end type
  integer, constant :: step
contains
  attributes(device) integer function stepped(n)
    integer, value :: n
    stepped = n * step
  end function
end module
)");
  write("kernels.cuf", R"(module kernels
  use fields
contains
  attributes(global) subroutine fill(a)
    integer :: a(*)
    a(threadIdx%x) = stepped(threadIdx%x)
  end subroutine
end module
)");
  write("unused.cuf", R"(module unused
contains
  attributes(global) subroutine impossible(n)
    read *, n
  end subroutine
end module
)");
  write("main.cuf", R"(use kernels
type(field) :: first, second
integer :: h(3)
step = 7
allocate(first%values(3))
call fill<<<1, 3>>>(first%values)
call move_alloc(first%values, second%values)
h = second%values
print '(i0, l2)', sum(h), allocated(first%values)
end
)");
  output_of({cuf_, "-c", "fields.cuf", "kernels.cuf", "unused.cuf"});
  output_of({"ar", "rc", "libkernels.a", "unused.o", "kernels.o"});
  output_of({cuf_, "main.cuf", "-L.", "-lkernels", "fields.o"});
  EXPECT_EQ(output_of({"./a.out"}), "42 F\n");
}

TEST_F(Driver, LinksKernelsIntoASharedLibrary) {
  write("answer.cuf", std::string(kernels) + "subroutine answer()\n" + user);
  write("main.f90", "call answer()\nend\n");
  output_of({cuf_, "-shared", "-fpic", "answer.cuf", "-o", "libanswer.so"});
  output_of({cuf_, "main.f90", "./libanswer.so"});
  EXPECT_EQ(output_of({"./a.out"}), "42\n");
}

TEST_F(Driver, AnErrorAtRunTimeNamesItsFileAndLine) {
  write("a.cuf", "real, device, allocatable :: d(:)\nallocate(d(1))\n\nallocate(d(1))\nend\n");
  output_of({cuf_, "a.cuf"});
  EXPECT_THAT(run({"./a.out"}).err, HasSubstr("a folder/a.cuf:4)"));
}

TEST_F(Driver, AProgramThatFlangLinkedSaysWhatToLinkItWith) {
  write("a.cuf", program);
  output_of({cuf_, "-c", "a.cuf"});
  const std::string libraries = SKERRY_BUILD "/lib";
  output_of({SKERRY_FLANG, "a.o", "-L", libraries, "-lskerry_cuf_modules", "-lskerry_flang",
             "-lskerry_cuf", "-lskerry", "-Wl,-rpath," + libraries});
  const clients::Outcome outcome = run({"./a.out"});
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, ContainsRegex("a\\.cuf:12.*link it with skerry-cuf"));
}

TEST_F(Driver, NeedsLibdeviceForMathUnlessTheKernelsAreForTheCpuAlone) {
  write("a.cuf", program);
  output_of({cuf_, "-c", "a.cuf"});
  EXPECT_THAT(refusal({"SKERRY_LIBDEVICE=absent.bc", cuf_, "a.o"}),
              ContainsRegex("not found at absent\\.bc.*pip install .*nvidia-nvvm.*-gpu=none"));
  output_of({"SKERRY_LIBDEVICE=absent.bc", cuf_, "-gpu=none", "a.o"});
  EXPECT_EQ(output_of({"SKERRY_DEVICE=cpu", "./a.out"}), "42\n");

  write("toolkit/nvvm/libdevice/libdevice.10.bc", "damaged");
  EXPECT_THAT(refusal({"SKERRY_LIBDEVICE=", "LD_LIBRARY_PATH=", "CUDA_HOME=toolkit", "sh", "-c",
                       "rm a.out && \"$0\" a.o", cuf_}),
              HasSubstr("toolkit/nvvm/libdevice/libdevice.10.bc"));
}

TEST_F(Driver, IsAFortranCompilerToMake) {
  write("kernels.f", kernels);
  write("main.F", user);
  write("Makefile", R"(FFLAGS = -O3 -cuda -Mfree
LINK.o = $(FC) $(FFLAGS)
main: main.o kernels.o
main.o: kernels.o
)");
  output_of({"MAKEFLAGS=", "make", "FC=" + cuf_});
  EXPECT_EQ(output_of({"./main"}), "42\n");
}

// For Ninja, CMake preprocesses each source first, and then compiles that.
TEST_F(Driver, IsAFortranCompilerToCMake) {
  write("kernels.cuf", kernels);
  write("main.F90", user);
  write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.24)
project(user Fortran)
set(CMAKE_Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/modules)
set_source_files_properties(kernels.cuf PROPERTIES LANGUAGE Fortran)
add_library(kernels STATIC kernels.cuf)
add_executable(main main.F90)
target_compile_options(main PRIVATE -cuda)
target_link_libraries(main PRIVATE kernels)
)");
  if (output_of({SKERRY_CMAKE, "--version"}) < "cmake version 3.24") {
    GTEST_SKIP() << "needs a CMake that knows flang";
  }
  output_of({"FC=" + cuf_, SKERRY_CMAKE, "-GNinja", "-Bbuild", "-DCMAKE_BUILD_TYPE=Release"});
  output_of({SKERRY_CMAKE, "--build", "build"});
  EXPECT_EQ(output_of({"build/main"}), "42\n");
  EXPECT_TRUE(exists("build/modules/kernels.mod"));
}

TEST_F(Driver, WorksFromAnInstalledTree) {
  write("a.cuf", program);
  const std::string root = folder_ / "root";
  for (const std::string part : {"/src", "/bindings/fortran", "/compat/flang"}) {
    output_of({"DESTDIR=" + root, SKERRY_CMAKE, "--install", SKERRY_BUILD + part});
  }
  // On a machine with no toolkit, libdevice is in that environment.
  output_of({"VIRTUAL_ENV=" SKERRY_BUILD "/nvvm", root + SKERRY_BIN_DIR "/skerry-cuf", "a.cuf"});
  EXPECT_EQ(output_of({"./a.out"}), "42\n");
  EXPECT_THAT(output_of({"LD_TRACE_LOADED_OBJECTS=1", "./a.out"}),
              testing::AllOf(HasSubstr("libskerry_cuf.so => " + root),
                             Not(HasSubstr(SKERRY_BUILD "/lib"))));
}

}  // namespace
}  // namespace cuf_test
