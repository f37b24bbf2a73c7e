#include <algorithm>
#include <array>

#include "hardening/stand_in/stand_in.hpp"

using namespace stand_in;

namespace {

struct Plan {
  bool is_live;
  bool allocates;
  bool has_stream;
  bool has_work_area;
};

/// As many as docs/fft.md says that Skerry keeps.
std::array<Plan, 32> plans{};

Plan& live(int handle) {
  Plan& plan = plans.at(static_cast<size_t>(handle));
  require(plan.is_live, "a plan is live");
  return plan;
}

}  // namespace

// Only the parameters that are read are declared.
extern "C" {

int cufftCreate(int* handle) {
  return Call()([&] {
    auto* const unused = std::ranges::find(plans, false, &Plan::is_live);
    require(unused != plans.end(), "the plans that are kept are bounded");
    *unused = {true, true, false, false};
    *handle = static_cast<int>(unused - plans.begin());
  });
}
int cufftDestroy(int handle) {
  const Call call;
  live(handle).is_live = false;
  return call.status();
}
int cufftSetAutoAllocation(int handle, int allocates) {
  return Call()([&] { live(handle).allocates = allocates != 0; });
}
int cufftMakePlanMany64(int handle, int, long long*, long long*, long long, long long, long long*,
                        long long, long long, int, long long, size_t* work_bytes) {
  return Call()([&] {
    require(!live(handle).allocates, "a plan's work area comes from the pool");
    *work_bytes = 1000;
    say("cuFFT makes a plan");
  });
}
int cufftSetStream(int handle) {
  return Call()([&] { live(handle).has_stream = true; });
}
int cufftSetWorkArea(int handle) {
  return Call()([&] { live(handle).has_work_area = true; });
}
int cufftXtExec(int handle) {
  return Call()([&] {
    Plan& plan = live(handle);
    require(plan.has_stream && plan.has_work_area, "each run is given its stream and work area");
    plan.has_stream = plan.has_work_area = false;
    run_kernel();
  });
}

}  // extern "C"
