#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include <functional>

namespace hardening {

/// A fork of this process that runs `body` and ends. It is killed if it hangs.
class Child {
 public:
  explicit Child(const std::function<void()>& body);

  /// Waits for it. It has failed if it threw, failed an assertion or was killed.
  testing::AssertionResult succeeded() const;

 private:
  pid_t id_;
};

/// Runs `program` in a new process, which must then exit without a failure or a word.
void expect_clean_exit(void (*program)());

/// Longer than anything but a hang takes.
constexpr unsigned patience_seconds = 120;

}  // namespace hardening
