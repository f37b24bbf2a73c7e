// Programs that skerry-cuf compiled, run on whichever device SKERRY_DEVICE names.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "clients/process.hpp"
#include "cuf/cases.hpp"

namespace {

using clients::built;
using clients::Outcome;
using clients::run;
using testing::ContainsRegex;
using testing::HasSubstr;

void expect_to_pass(const std::string& name, std::vector<std::string> settings = {}) {
  settings.insert(settings.end(), {built("bin/cuf_cases"), name});
  expect_checks_to_hold(run(settings));
}

void expect_to_end(const std::string& mistake, const std::string& message) {
  const Outcome outcome = run({built("bin/cuf_cases"), mistake});
  EXPECT_NE(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.err, ContainsRegex("cases\\.cuf:[1-9][0-9]+\\)"));
  EXPECT_THAT(outcome.err, HasSubstr(message));
}

TEST(Allocate, GivesDevicePinnedAndManagedMemory) { expect_to_pass("kinds"); }
TEST(Allocate, GivesFortransStats) { expect_to_pass("stats"); }
TEST(Allocate, ReportsTheMemoryLimit) { expect_to_pass("limit", {"SKERRY_MEMORY_LIMIT=4194304"}); }
TEST(Allocate, TakesASourceFromEitherSide) { expect_to_pass("sources"); }
TEST(Allocate, ServesPointers) { expect_to_pass("pointers"); }
TEST(Allocate, IsUndoneAtTheEndOfAScope) { expect_to_pass("scopes"); }

TEST(Allocate, EndsTheProgramOnAnErrorWithoutStat) {
  expect_to_end("allocate_twice", "already allocated");
  expect_to_end("allocate_too_much", "Memory allocation failed");
}

TEST(Assignment, CopiesWholeArraysEachWay) { expect_to_pass("whole"); }
TEST(Assignment, CopiesStridedSectionsEachWay) { expect_to_pass("sections"); }
TEST(Assignment, ReadsAnOverlappingSourceFirst) { expect_to_pass("overlap"); }
TEST(Assignment, SpreadsAScalar) { expect_to_pass("fills"); }
TEST(Assignment, ReallocatesItsTarget) { expect_to_pass("reallocation"); }
TEST(Assignment, CopiesDerivedTypes) { expect_to_pass("derived_types"); }
TEST(Assignment, HonoursDefaultValuesAndAllocatableComponents) { expect_to_pass("components"); }
TEST(Assignment, PadsAndCutsStrings) { expect_to_pass("strings"); }
TEST(Assignment, CopiesSingleBytes) { expect_to_pass("bytes"); }

TEST(Assignment, EndsTheProgramOnAMistake) {
  expect_to_end("wrong_shape", "of shape [4] to one of shape [5]");
  expect_to_end("unallocated_source", "source of the transfer isn't allocated");
  expect_to_end("unallocated_fill", "target of the transfer isn't allocated");
}

TEST(HostCode, ReadsAndWritesElementsOfDeviceArrays) { expect_to_pass("elements"); }
TEST(HostCode, ComputesWithDeviceArrays) { expect_to_pass("expressions"); }
TEST(HostCode, MasksAndSubscriptsDeviceArrays) { expect_to_pass("masks"); }
TEST(HostCode, PacksSectionsOnTheDevice) { expect_to_pass("packing"); }
TEST(HostCode, CopiesAndMovesDeviceComponents) { expect_to_pass("device_components"); }

TEST(ModuleVariables, LiveOnTheDevice) { expect_to_pass("variables"); }
TEST(DefaultStreams, AreKeptForArraysAndThreads) { expect_to_pass("streams"); }

TEST(Example, ConvolvesADeviceArrayWithoutCopyingIt) {
#ifdef SKERRY_CUF_EXAMPLE
  const Outcome outcome = run({built("bin/cuf_convolve_example")});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out, HasSubstr("plain loops agree"));
#else
  GTEST_SKIP() << "the examples aren't built";
#endif
}

TEST(Version, AProgramFromAnotherFlangIsRefused) {
  std::string program = clients::read_file(built("bin/cuf_cases"));
  const std::string signature = "flang version 22.";
  for (size_t at = 0; (at = program.find(signature, at)) != std::string::npos;) {
    program.replace(at, signature.size(), "flang version 23.");
  }
  const clients::ScratchFolder folder;
  clients::write_file(folder / "cases", program);
  std::filesystem::permissions(folder / "cases", std::filesystem::perms::owner_all);

  const Outcome outcome =
      run({"LD_LIBRARY_PATH=" + built("lib").string() + ":" + built("lib/deps").string(),
           folder / "cases", "kinds"});
  EXPECT_EQ(outcome.status, 1) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("built for LLVM 22, but this program has code from flang 23"));
}

}  // namespace
