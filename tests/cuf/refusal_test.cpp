// What skerry-cuf can't do, it says at the line in question, along with what to do instead.
#include "cuf/driver.hpp"

namespace cuf_test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

struct Mistake {
  const char* name;
  std::string source;  ///< with "! here" on the line to blame
  const char* advice;  ///< a pattern
};

/// A program that launches a kernel of one array, `a`.
std::string in_kernel(const std::string& statements, const std::string& declarations = "") {
  return "module m\n" + declarations + "contains\nattributes(global) subroutine k(a)\n" +
         "real :: a(9)\n" + statements +
         "\nend\nend\nuse m\nreal, device :: d(9)\ncall k<<<1, 1>>>(d)\nend\n";
}

/// A program with a kernel loop over `i`, and a device array `d`.
std::string in_loop(const std::string& before, const std::string& clauses,
                    const std::string& statements) {
  return "use cudadevice\nreal, device :: d(9)\n" + before + "\n!$cuf kernel do <<<*, *>>> " +
         clauses + "\ndo i = 1, 9\n" + statements + "\nend do\nprint *, x\nend\n";
}

std::vector<Mistake> mistakes() {
  return {
      {"PlainFortran", "implicit none\nx = 1 ! here\nend\n", "No explicit type declared for 'x'"},
      {"MissingLibrary", "use cusparse ! here\nend\n", "no cusparse: write .* a kernel loop"},
      {"DeviceDataForAHostDummy",
       "real, device :: d(3)\ncall s(d) ! here\ncontains\nsubroutine s(h)\nreal :: "
       "h(3)\nend\nend\n",
       "'h=' has no CUDA data attribute"},
      {"TransferOfALength", "character(:), device, allocatable :: d(:)\nd = ['ab'] ! here\nend\n",
       "length of a character allocatable: allocate it"},
      {"HostPointer", "real, device, target :: d(3)\nreal, pointer :: p(:)\np => d ! here\nend\n",
       "'p' can't point to the device data of 'd': give it the attribute device"},
      {"PolymorphicHostPointer",
       "real, device, target :: d(3)\nclass(*), pointer :: p(:)\np => d ! here\nend\n",
       "'p' can't point to the device data of 'd'"},
      {"DeviceComponentsInAForall",
       "type t\nreal, device, allocatable :: v(:)\nend type\ntype(t) :: a(3)\n"
       "forall (i = 1:3) a(i)%v(1) = i ! here\nend\n",
       "can't use the device data of 'a%v' in this way: assign it to a host variable"},

      {"Input", in_kernel("read *, a(1) ! here"), "only input or output .* is print"},
      {"InputOutsideAModule", "attributes(global) subroutine k(n)\nread *, n ! here\nend\nend\n",
       "only input or output .* is print"},
      {"RandomNumber", in_kernel("call random_number(a) ! here"), "use the module curand_device"},
      {"HostIntrinsic", in_kernel("call execute_command_line('true') ! here"),
       "needs ExecuteCommandLine .* write it with loops"},
      {"MissingDeviceCode",
       in_kernel("a(1) = f() ! here",
                 "interface\nattributes(device) real function f()\nend\nend interface\n"),
       "no device code for 'f': define it in Fortran with attributes\\(device\\)"},
      {"QuadrupleReal", in_kernel("real(16) :: x ! here"), "REAL\\(16\\)' that is not available"},
#ifdef __x86_64__
      {"ExtendedReal", in_kernel("a(1) = a(2) * real(a(3), 10) + a(4) ! here"),
       "no reals of kind 10 or 16: use kind 8"},
#endif
      {"PolymorphicAllocation", in_kernel("class(*), allocatable :: x\nallocate(real :: x) ! here"),
       "allocate it on the host"},
      {"DeepAssignment",
       in_kernel("type(t) :: x, y\nx = y ! here", "type t\nreal, allocatable :: v(:)\nend type\n"),
       "allocatable components: assign the components"},
      {"LoopInAKernel", in_kernel("!$cuf kernel do ! here\ndo i = 1, 9\na(i) = 1\nend do"),
       "remove the directive"},
      {"PolymorphicArgument",
       "attributes(global) subroutine k(a) ! here\nclass(*) :: a\nend\nend\n",
       "can't be polymorphic or a procedure: declare it with type"},
      {"PolymorphicCall", R"(module m
type t
contains
  procedure :: f
end type
contains
attributes(device) subroutine f(x)
  class(t) :: x
end
attributes(device) subroutine g(x)
  class(t) :: x
  call x%f() ! here
end
attributes(global) subroutine k(x)
  type(t) :: x
  call g(x)
end
end
use m
type(t), device :: d
call k<<<1, 1>>>(d)
end
)",
       "polymorphic object: call each procedure by name"},
      {"ValueOfUnknownSize",
       "attributes(global) subroutine k(n, a)\ninteger, value :: n\nreal, value :: a(n) ! here\n"
       "end\nend\n",
       "make 'a' a device array"},
      {"GridBarrier", in_kernel("call syncthreads(this_grid()) ! here", "use cooperative_groups\n"),
       "only a kernel with attributes\\(grid_global\\)"},
      {"Cluster", "attributes(global) cluster_dims(2, 1, 1) subroutine k() ! here\nend\nend\n",
       "clusters .* exchange data through device memory"},

      {"HostArrayInALoop", in_loop("real :: h(9)", "! here", "h(i) = i"),
       "'h' is in the host's memory: give it the attribute device or managed"},
      {"CarriedScalar", in_loop("x = 0", "! here", "x = 2 * x + 1\nd(i) = x"),
       "'x' carries a value .* set it before using it"},
      {"ComplexProduct", in_loop("complex :: x\nx = 1", "reduce(*:x) ! here", "x = x * d(i)"),
       "product of complex numbers .* compute it on the host"},
      {"ImpliedComplexProduct", in_loop("complex :: x\nx = 1", "! here", "x = x * d(i)"),
       "product of complex numbers"},
      {"StreamOfAConcurrentLoop",
       "real, device :: d(9)\ninteger(8) :: s\n!$cuf kernel do <<<*, *, stream=s>>> ! here\n"
       "do concurrent (i = 1:9)\nd(i) = 0\nend do\nend\n",
       "can't be given a stream: write it as do loops"},
      {"ExitFromALoop", in_loop("", "", "if (d(i) > 0) exit ! here"),
       "can't leave a kernel loop: set a flag"},
      {"BarrierUnderCudafor",
       "use cudafor\n!$cuf kernel do\ndo i = 1, 9\ncall syncthreads() ! here\nend do\nend\n",
       "write a subroutine with attributes\\(global\\)"},
      {"BarrierInALoop", in_loop("", "", "call syncthreads() ! here\nd(i) = 1"),
       "write a subroutine with attributes\\(global\\)"},
  };
}

class Mistakes : public Driver, public testing::WithParamInterface<Mistake> {};

TEST_P(Mistakes, AreRefusedAtTheirLineWithAdvice) {
  const std::string& source = GetParam().source;
  const auto line = 1 + std::ranges::count(source.substr(0, source.find("! here")), '\n');
  write("a.cuf", source);
  const std::string message = refusal({cuf_, "a.cuf"});
  EXPECT_THAT(message, ContainsRegex("a\\.cuf:" + std::to_string(line) + "(:[0-9]+)?: error: "));
  EXPECT_THAT(message, ContainsRegex(GetParam().advice));
}

INSTANTIATE_TEST_SUITE_P(, Mistakes, testing::ValuesIn(mistakes()),
                         [](const auto& row) { return row.param.name; });

using Refusals = Driver;

TEST_F(Refusals, NameAKernelThatNoObjectDefines) {
  write("a.cuf",
        "interface\nattributes(global) subroutine k()\nend\nend interface\n"
        "call k<<<1, 1>>>()\nend\n");
  EXPECT_THAT(refusal({cuf_, "a.cuf"}),
              HasSubstr("the kernel 'k' must be in Fortran, and compiled by skerry-cuf"));
}

TEST_F(Refusals, KeepALoopThatAllocatesForTheHostOnTheCpu) {
  write("a.f90", R"(type row
  real, allocatable :: v(:)
end type
type(row), allocatable :: rows(:)
allocate(rows(9))
do concurrent (i = 1:9)
  allocate(rows(i)%v(i))
end do
do concurrent (i = 1:9)
  rows(i)%v = [(k, k = 0, i)]
end do
do concurrent (i = 1:9)
  rows(i)%v(:) = rows(i)%v + 1
end do
print '(i0)', nint(sum(rows(9)%v))
do concurrent (i = 1:9)
  deallocate(rows(i)%v)
end do
end
)");
  const std::string warning = ": warning: [^\n]*runs on the CPU[^\n]*outlasts it[^\n]*\n";
  EXPECT_THAT(
      run({cuf_, "-stdpar", "a.f90"}).err,
      testing::MatchesRegex("[^\n]*:7" + warning + "[^\n]*:10" + warning + "[^\n]*:17" + warning));
  EXPECT_EQ(output_of({"./a.out"}), "55\n");
}

TEST_F(Refusals, TakeOpenAccForCommentsUnlessItIsAskedFor) {
  write("a.f90", "real :: a(9)\n  !$ACC kernels\na = 1\n  !$ACC end kernels\nend\n");
  EXPECT_THAT(refusal({cuf_, "-acc", "a.f90"}),
              HasSubstr("a.f90:2: OpenACC isn't supported: use !$cuf kernel do"));
  output_of({cuf_, "-c", "a.f90"});
  write("b.f90", "pure subroutine s()\n!$acc routine seq\nend\n");
  output_of({cuf_, "-acc", "-c", "b.f90"});
  write("c.f90", "x = 1\n!$acc update device(x)\nend\n");
  output_of({cuf_, "-acc", "-stdpar", "-c", "c.f90"});
  EXPECT_THAT(refusal({cuf_, "-acc", "c.f90"}), HasSubstr("c.f90:2: OpenACC isn't supported"));
}

TEST_F(Refusals, SayWhatIsWrongWithTheCommand) {
  write("a.cuf", "end\n");
  for (const auto& [words, reason] : std::initializer_list<std::pair<Words, const char*>>{
           {{cuf_, "--no-such-option", "a.cuf"}, "--no-such-option"},
           {{cuf_, "b.cuf"}, "there is no file b.cuf"},
           {{cuf_, "a.cuf", "-o"}, "-o needs a value"},
           {{cuf_, "-O2"}, "no input files"},
           {{cuf_, "-c", "a.o"}, "-c needs a Fortran source"},
           {{cuf_, "-c", "a.cuf", "a.cuf", "-o", "a.out"}, "outputs of several files"},
           {{cuf_, "-x", "cuda", "a.cuf"}, "or pass -cuda"}}) {
    EXPECT_THAT(refusal(words), HasSubstr(reason));
  }
}

TEST_F(Refusals, NameAFlangThatIsMissingOrOfAnotherVersion) {
  write("a.cuf", "end\n");
  EXPECT_THAT(refusal({"SKERRY_FLANG=./flang", cuf_, "a.cuf"}),
              HasSubstr("can't find ./flang: install the package flang-22"));
  write("flang", "#!/bin/sh\necho 'Debian flang version 21.1.0'\n");
  std::filesystem::permissions(folder_ / "flang", std::filesystem::perms::owner_all);
  EXPECT_THAT(refusal({"SKERRY_FLANG=./flang", cuf_, "a.cuf"}),
              HasSubstr("built for LLVM 22, but ./flang is from LLVM 21"));
  EXPECT_THAT(output_of({cuf_, "--version"}), HasSubstr("LLVM 22"));
}

}  // namespace
}  // namespace cuf_test
