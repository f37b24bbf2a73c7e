#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "process.hpp"
#include "skerry/core.h"

namespace clients {
namespace {

using testing::HasSubstr;

TEST(Tool, InfoPrintsTheLibrarysReport) {
  const char* report = nullptr;
  ASSERT_EQ(skr_describe(&report), SKR_OK);
  const std::string text = report;
  const Outcome outcome = run({built("bin/skerry"), "info"});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out, testing::StartsWith(text.substr(0, text.find('\n') + 1)));
  EXPECT_THAT(outcome.out, HasSubstr(skr_version()));
  EXPECT_THAT(outcome.out, HasSubstr("NVRTC"));
  EXPECT_EQ(outcome.err, "");
}

TEST(Tool, InfoStillReportsButFailsWhenTheChosenGpuIsMissing) {
  const Outcome outcome =
      run({"SKERRY_DEVICE=cuda", "CUDA_VISIBLE_DEVICES=", built("bin/skerry"), "info"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr(skr_version()));
  EXPECT_THAT(outcome.err, HasSubstr("skerry: cuda:0 is not available"));
}

TEST(Tool, InfoFailsNamingASettingThatMakesNoSense) {
  for (const std::string variable : {"SKERRY_DEVICE", "SKERRY_THREADS", "SKERRY_MEMORY_LIMIT"}) {
    const Outcome outcome = run({variable + "=abacus", built("bin/skerry"), "info"});
    EXPECT_EQ(outcome.status, 1) << variable;
    EXPECT_THAT(outcome.out, HasSubstr(skr_version()));
    EXPECT_THAT(outcome.err, HasSubstr(variable + " is \"abacus\""));
  }
}

TEST(Tool, VersionAndHelpGoToStdout) {
  const Outcome version = run({built("bin/skerry"), "--version"});
  EXPECT_EQ(version.out, std::string("skerry ") + skr_version() + "\n");
  EXPECT_EQ(version.status, 0);
  const Outcome help = run({built("bin/skerry"), "--help"});
  EXPECT_THAT(help.out, HasSubstr("Usage: skerry"));
  EXPECT_EQ(help.status, 0);
}

TEST(Tool, AWrongCommandLineIsExplainedWithStatusTwo) {
  const std::string tool = built("bin/skerry");
  for (const auto& [outcome, reason] : {std::pair{run({tool}), "Usage: skerry"},
                                        {run({tool, "inf"}), "unknown command 'inf'"},
                                        {run({tool, "info", "more"}), "but got 'more'"}}) {
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(reason));
  }
}

TEST(Tool, OutputThatCannotBeWrittenIsAFailure) {
  const Outcome outcome = run({"sh", "-c", "\"$0\" --version >/dev/full", built("bin/skerry")});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write"));
}

}  // namespace
}  // namespace clients
