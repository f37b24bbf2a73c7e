// When kernels are compiled. Each case runs in a new process, which has no cache.
#include <unistd.h>

#include <array>

#include "hardening/caller.hpp"
#include "hardening/child.hpp"
#include "support/checks.hpp"

namespace hardening {
namespace {

/// Work on a GPU whose general kernel is loaded.
class FirstRun {
 public:
  FirstRun() {
    call(skr_setting_set, "cache_dir", "/dev/null/none");
    call(skr_setting_set, "tuning", "never");
    const double one = 1;
    grid = call.array(skr_array_full, SKR_F64, 2, std::array<int64_t, 2>{90, 80}.data(), &one,
                      SKR_DEVICE_DEFAULT);
    grid = mapped(SKR_OP_COPY, call.array(skr_cumulate, SKR_REDUCE_SUM, grid, 0, SKR_F64));
    call(skr_eval, grid);
    call(skr_setting_set, "tuning", "background");
  }

  skr_array mapped(skr_op op, skr_array array) {
    return call.array(skr_apply, op, 1, &array, SKR_F64);
  }
  skr_array added(skr_array left, skr_array right) {
    return call.array(skr_apply, SKR_OP_ADD, 2, std::array{left, right}.data(), SKR_F64);
  }

  int64_t compiles_so_far() {
    call(skr_finish_tuning);
    return test::stats().compiles;
  }

  /// Leaves more compiles ordered than there are threads for.
  void order_many() {
    for (skr_op op = SKR_OP_SIN; op <= SKR_OP_ERFC; ++op) {
      for (int run = 0; run < 3 && op != SKR_OP_ATAN2; ++run) {
        call(skr_eval, mapped(op, grid));
      }
    }
  }

  Caller call;
  skr_array grid = 0;
};

class Tuning : public testing::Test {
 protected:
  void SetUp() override {
    if (test::default_device() == SKR_DEVICE_CPU) {
      GTEST_SKIP() << "only a GPU has kernels";
    }
  }
};

TEST_F(Tuning, CompilesOnlyWhatRunsAThirdTime) {
  expect_clean_exit([] {
    FirstRun run;
    Caller& call = run.call;
    const auto smoothed = [&](skr_array array) {
      return run.mapped(SKR_OP_SIN, run.added(call.array(skr_roll, array, 1, 0),
                                              call.array(skr_roll, array, -1, 1)));
    };
    const auto each_kind = [&] {
      const skr_array pending = run.mapped(SKR_OP_ERF, run.grid);
      call(skr_eval, run.mapped(SKR_OP_TANH, run.grid));
      call(skr_eval, call.array(skr_reduce, SKR_REDUCE_VARIANCE, pending, SKR_F64, nullptr));
      call(skr_eval, call.array(skr_cumulate, SKR_REDUCE_PRODUCT, run.grid, 1, SKR_F64));
      call(skr_eval, call.array(skr_gaussian_filter, run.grid, 1.7, -1, SKR_BOUNDARY_WRAP, 0));
      call(skr_eval, smoothed(smoothed(smoothed(run.grid))));
    };
    each_kind();
    each_kind();
    EXPECT_EQ(run.compiles_so_far(), 1);
    each_kind();
    EXPECT_EQ(run.compiles_so_far(), 6);
    each_kind();
    EXPECT_EQ(run.compiles_so_far(), 6);
  });
}

TEST_F(Tuning, LeavesAnExitClean) {
  expect_clean_exit([] { FirstRun().order_many(); });
}

TEST_F(Tuning, LeavesAForkAndItsExitClean) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "at a child's exit, a sanitizer looks for its parent's threads";
#endif
  expect_clean_exit([] {
    FirstRun run;
    run.order_many();
    EXPECT_TRUE(Child([] { std::exit(skr_finish_tuning()); }).succeeded());
    EXPECT_EQ(run.compiles_so_far(), 1 + SKR_OP_ERFC - SKR_OP_SIN);
  });
}

}  // namespace
}  // namespace hardening
