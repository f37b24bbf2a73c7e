// What a program of cases prints when its checks hold.
#pragma once

#include <gmock/gmock.h>

#include "clients/process.hpp"

inline void expect_checks_to_hold(const clients::Outcome& outcome) {
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out, testing::MatchesRegex("([2-9]|[1-9][0-9]+) checks passed\n"));
  EXPECT_EQ(outcome.err, "");
}
