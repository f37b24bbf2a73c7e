#pragma once

#include "skerry/skerry.hpp"
#include "support/checks.hpp"

namespace test {

/// Whether `call` throws a skerry::Error with this status and these words in its message.
inline testing::AssertionResult raises(const std::function<void()>& call, skr_status expected,
                                       const std::string& words = "") {
  try {
    call();
  } catch (const skerry::Error& error) {
    if (error.status() == expected && std::string(error.what()).find(words) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "status " << error.status() << ": " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace test
