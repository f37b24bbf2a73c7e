// SKERRY_TEST_SEED and SKERRY_TEST_CALLS choose the sequence and its length.
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "clients/process.hpp"
#include "hardening/child.hpp"
#include "hardening/random_program.hpp"
#include "hardening/workloads.hpp"
#include "support/checks.hpp"

namespace hardening {
namespace {

uint64_t from_environment(const char* variable, uint64_t otherwise) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::stoull(text) : otherwise;
}

std::array<char, 200> current_call;

/// Ends the process, naming the call, if one never returns.
class Watchdog {
 public:
  Watchdog() {
    std::signal(SIGALRM, [](int) {
      std::ignore = write(STDERR_FILENO, current_call.data(), current_call.size());
      std::abort();
    });
  }
  Watchdog(const Watchdog&) = delete;
  ~Watchdog() { alarm(0); }

  void start(uint64_t seed, uint64_t number, const std::string& name) const {
    current_call = {};
    std::snprintf(current_call.data(), current_call.size(), "call %lu from seed %lu, to %s\n",
                  number, seed, name.c_str());
    alarm(patience_seconds);
  }
};

/// Those that never succeeded.
std::set<std::string> unreached(const RandomProgram& program) {
  std::set<std::string> names;
  for (const RandomProgram::Call& call : program.calls()) {
    names.insert(call.name);
  }
  for (const RandomProgram::Call& call : program.calls()) {
    if (call.successes > 0) {
      names.erase(call.name);
    }
  }
  return names;
}

TEST(RandomCalls, NeitherCrashNorHangNorLeak) {
  const bool on_gpu = test::default_device() != SKR_DEVICE_CPU;
  constexpr uint64_t usual_length = 100'000;
  // On a GPU nearly every new expression costs a compile.
  const uint64_t length =
      from_environment("SKERRY_TEST_CALLS", on_gpu && !driver_is_stand_in() ? 1000 : usual_length);
  const uint64_t seed = from_environment("SKERRY_TEST_SEED", 1);
  test::ok(skr_memory_trim());
  const skr_stats before = test::stats();
  {
    const clients::ScratchFolder folder;
    const test::Setting limit("memory_limit", "67108864");
    const test::Setting threads("threads", "2");
    const Watchdog watchdog;
    RandomProgram program(seed, folder.path());
    for (uint64_t number = 0; number < length && !HasFailure(); ++number) {
      RandomProgram::Call& call = program.choose_call();
      watchdog.start(seed, number, call.name);
      EXPECT_NO_THROW(program.make(call)) << current_call.data();
    }
    program.release_all();
    for (const std::string& name :
         length >= usual_length && !HasFailure() ? unreached(program) : std::set<std::string>()) {
      const auto needs_gpu = [&](const char* area) { return name.find(area) != std::string::npos; };
      const auto areas = {"module",  "kernel", "symbol",   "variable",
                          "binding", "custom", "attribute"};
      EXPECT_TRUE(name == "skr_module_load" || (!on_gpu && std::ranges::any_of(areas, needs_gpu)))
          << name << " never succeeded";
    }
  }
  test::ok(skr_memory_trim());
  EXPECT_EQ(test::stats().live_bytes, before.live_bytes);
  EXPECT_EQ(test::stats().reserved_bytes, before.reserved_bytes);
  run_all_workloads();
}

}  // namespace
}  // namespace hardening
