#include "hardening/child.hpp"

#include <sys/wait.h>
#include <unistd.h>

namespace hardening {

Child::Child(const std::function<void()>& body) : id_((std::fflush(nullptr), fork())) {
  if (id_ == 0) {
    alarm(patience_seconds);
    const auto& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
    const int earlier_failures = result.total_part_count();
    EXPECT_NO_THROW(body());
    std::fflush(nullptr);
    _exit(result.total_part_count() == earlier_failures ? 0 : 1);
  }
}

testing::AssertionResult Child::succeeded() const {
  int status = 0;
  if (id_ < 0 || waitpid(id_, &status, 0) != id_) {
    return testing::AssertionFailure() << "there is no child";
  }
  if (WIFSIGNALED(status)) {
    return testing::AssertionFailure() << "the child was killed: " << strsignal(WTERMSIG(status));
  }
  return status == 0 ? testing::AssertionSuccess()
                     : testing::AssertionFailure() << "the child failed";
}

void expect_clean_exit(void (*program)()) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    alarm(patience_seconds);
    program();
    std::exit(testing::Test::HasFailure() ? 1 : 0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "^$");
}

}  // namespace hardening
