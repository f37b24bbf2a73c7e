// Each fault is tried in a new fork of a process that has never called Skerry, so starting up,
// compiling and every other first use fail too. Requests that come by the same path are tried
// once, unless SKERRY_TEST_ALL_FAULTS is set.
#include <sys/mman.h>
#include <sys/prctl.h>

#include <array>
#include <atomic>
#include <future>
#include <set>

#include "clients/process.hpp"
#include "hardening/child.hpp"
#include "hardening/faults.hpp"
#include "hardening/stand_in/stand_in.hpp"
#include "hardening/workloads.hpp"
#include "support/checks.hpp"

namespace hardening {
namespace {

using faults::Source;

/// Repeats the call that a fault makes fail, which must then succeed as if nothing had happened.
class Persistent final : public Caller {
 public:
  explicit Persistent(Source source) : source_(source) {}

  bool is_alone() const override { return true; }

  int errors = 0;

 private:
  void make(const std::function<skr_status()>& call) override {
    const bool struck_before = faults::has_struck();
    const skr_status status = watched(call);
    if (status == SKR_OK) {
      return;
    }
    if (struck_before || !faults::has_struck() || !explains_fault(status)) {
      throw test::Failure(status);
    }
    require(*skr_last_error() != '\0', "an error has a message");
    ++errors;
    test::ok(watched(call));
  }

  static skr_status watched(const std::function<skr_status()>& call) {
    faults::begin_call();
    const skr_status status = call();
    faults::end_call();
    require(stand_in::pushed_contexts() == 0, "the caller's context is left as found");
    return status;
  }

  bool explains_fault(skr_status status) const {
    if (source_ == Source::Host) {
      return status == SKR_ERROR_OUT_OF_MEMORY;
    }
    // A module that the driver refuses is taken to be damaged.
    return status == SKR_ERROR_DEVICE || status == SKR_ERROR_NO_DEVICE ||
           status == SKR_ERROR_COMPILE ||
           test::failed(status, SKR_ERROR_ARGUMENT, {"module is damaged"});
  }

  Source source_;
};

/// What the children tell their parent.
struct Tally {
  std::atomic<int64_t> requests;
  std::atomic<int64_t> errors;
  std::array<uint64_t, 8192> sites;
};

void run_with_fault(const Workload& workload, const char* device, const faults::Plan& plan,
                    Tally& tally) {
  const clients::ScratchFolder cache;
  setenv("SKERRY_CACHE_DIR", cache.path().c_str(), 1);
  setenv("SKERRY_DEVICE", device, 1);
  setenv("SKERRY_TUNING", "eager", 1);  // faults are counted on one thread
  setenv("SKERRY_THREADS", "1", 1);
  faults::follow(plan);
  // On a thread that ends, and so gives up what it owns.
  std::async(std::launch::async, [&] {
    Persistent call(plan.source);
    workload.run(call);
    tally.requests = faults::requests();
    tally.errors += call.errors;
    workload.run(call);
    call(skr_memory_trim);
    EXPECT_EQ(test::stats().live_bytes, 0);
  }).get();
  EXPECT_EQ(faults::leaks(), "");
}

#ifdef __SANITIZE_ADDRESS__
constexpr int64_t stride = 13;  // a fork takes far longer
#else
constexpr int64_t stride = 1;
#endif

TEST(LeakSearch, ListsJustTheBlocksThatNoStaticDataLeadsTo) {
  const Child child([] {
    faults::follow({Source::Host, -1, false});
    faults::begin_call();
    static const auto kept = std::make_unique<std::vector<char>>(100);
    const std::vector<char> only_on_the_stack(200);
    // A compiler may leave out a block that nothing sees.
    __asm__ volatile("" : : "r"(only_on_the_stack.data()) : "memory");
    faults::end_call();
    EXPECT_EQ(faults::leaks(), "a heap block of 200 bytes; ");
  });
  EXPECT_TRUE(child.succeeded());
}

class Faults : public testing::TestWithParam<Workload> {
 protected:
  void SetUp() override {
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);  // clearing huge pages would take most of the time
    ASSERT_NE(tally_, MAP_FAILED);
  }
  void TearDown() override { munmap(tally_, sizeof *tally_); }

  void sweep(const char* device, Source source) {
    const auto start = [&](const faults::Plan& plan) {
      return Child([&] { run_with_fault(GetParam(), device, plan, *tally_); });
    };
    ASSERT_TRUE(start({source, -1, false, tally_->sites}).succeeded()) << "with no fault";
    const int64_t requests = tally_->requests;
    ASSERT_LE(requests, std::ssize(tally_->sites));
    static std::set<std::pair<std::string, uint64_t>> tried;
    const bool tries_all = std::getenv("SKERRY_TEST_ALL_FAULTS") != nullptr;
    for (int64_t request = 0; request < requests && !HasFailure(); request += stride) {
      const bool is_new = tried.emplace(device, tally_->sites[static_cast<size_t>(request)]).second;
      if (is_new || tries_all || request == 0) {
        const Child once = start({source, request, false});
        const Child lasting = start({source, request, true});
        EXPECT_TRUE(once.succeeded()) << "request " << request;
        EXPECT_TRUE(lasting.succeeded()) << "request " << request << " and those after it";
      }
    }
    EXPECT_GT(tally_->errors, 0);
  }

 private:
  Tally* const tally_ = static_cast<Tally*>(
      mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
};

TEST_P(Faults, EachAllocationMayFailOnTheCpu) {
  if (GetParam().needs_gpu) {
    GTEST_SKIP() << "the workload is for a GPU";
  }
  sweep("cpu", Source::Host);
}

TEST_P(Faults, EachAllocationMayFailOnAGpu) { sweep("cuda", Source::Host); }

TEST_P(Faults, EachDriverCallMayFail) { sweep("cuda", Source::Driver); }

INSTANTIATE_TEST_SUITE_P(, Faults, testing::ValuesIn(workloads().begin(), workloads().end()),
                         [](const auto& row) { return row.param.name; });

}  // namespace
}  // namespace hardening
