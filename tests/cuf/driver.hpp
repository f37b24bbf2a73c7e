// A folder in which to run skerry-cuf and the programs that it builds.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "clients/process.hpp"

namespace cuf_test {

class Driver : public testing::Test {
 protected:
  using Words = std::vector<std::string>;

  void write(const std::string& name, const std::string& text) const {
    clients::write_file(folder_ / name, text);
  }

  bool exists(const std::string& name) const { return std::filesystem::exists(folder_ / name); }

  /// Runs a command, which may begin with settings, in the folder.
  clients::Outcome run(Words command) const {
    command.insert(command.begin(), {"-C", folder_, "SKERRY_FLANG=" SKERRY_FLANG});
    return clients::run(command);
  }

  /// Expects success, with nothing on the standard error.
  std::string output_of(const Words& command) const {
    const clients::Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(outcome.err, "");
    return outcome.out;
  }

  /// Expects failure, with no program left behind.
  std::string refusal(const Words& command) const {
    const clients::Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, 1) << outcome;
    EXPECT_FALSE(exists("a.out"));
    return outcome.err;
  }

  const clients::ScratchFolder scratch_;
  const std::filesystem::path folder_ = scratch_ / "a folder";
  const std::string cuf_ = SKERRY_BUILD "/bin/skerry-cuf";
};

}  // namespace cuf_test
