#include "api/objects.hpp"
#include "base/counters.hpp"
#include "base/interrupt.hpp"
#include "base/settings.hpp"
#include "runtime/report.hpp"
#include "runtime/runtime.hpp"

using namespace skr;
using namespace skr::api;

namespace {

Pool::Usage total_usage() {
  Pool::Usage total;
  for (Backend* backend : runtime().usable_backends()) {
    total += backend->memory().usage();
  }
  return total;
}

}  // namespace

const char* skr_version(void) { return SKERRY_VERSION; }

const char* skr_last_error(void) { return last_error(); }

skr_status skr_describe(const char** text) {
  return guarded([&] { required(text, "text") = keep_text(describe_runtime()); });
}

skr_status skr_setting_set(const char* name, const char* value) {
  return guarded([&] {
    settings::set(&required(name, "name"), &required(value, "value"));
    Runtime::routing_changed();
  });
}

skr_status skr_setting_get(const char* name, const char** value) {
  return guarded(
      [&] { required(value, "value") = keep_text(settings::get(&required(name, "name"))); });
}

skr_status skr_interrupt_set_hook(skr_interrupt_hook hook, void* context) {
  return guarded([&] { set_interrupt_hook(hook, context); });
}

skr_status skr_stats_get(skr_stats* stats) {
  return guarded([&] {
    send_held();
    orphans::release(orphans::Urgency::Prompt);
    const Pool::Usage usage = total_usage();
    global_ledger().observe(usage.live);
    fill(stats,
         {0, counters::kernels, counters::compiles, usage.live, global_ledger().peak(),
          usage.reserved},
         "stats");
  });
}

skr_status skr_stats_live_bytes(int64_t* bytes) {
  return guarded([&] {
    int64_t& result = required(bytes, "bytes");
    // A collector asks often, and a look through a little would cost more than it could free.
    if (orphans::bytes > orphans::most_excess) {
      orphans::release(orphans::Urgency::Polled);
    }
    result = total_usage().live;
    global_ledger().observe(result);
  });
}

skr_status skr_stats_reset_peak(void) {
  return guarded([] { global_ledger().reset_peak(total_usage().live); });
}
