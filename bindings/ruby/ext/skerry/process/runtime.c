#include "process/runtime.h"

#include "base/errors.h"
#include "calls/call.h"
#include "calls/deferred.h"

static skr_status synchronize(void* context) {
  (void)context;
  return skr_synchronize();
}

static VALUE skerry_synchronize(VALUE self) {
  (void)self;
  call_library(synchronize, NULL, COST_SLOW);
  run_deferred();
  return Qnil;
}

static skr_status finish_tuning(void* context) {
  (void)context;
  return skr_finish_tuning();
}

static VALUE skerry_finish_tuning(VALUE self) {
  (void)self;
  call_library(finish_tuning, NULL, COST_SLOW);
  return Qnil;
}

static skr_status trim(void* context) {
  (void)context;
  return skr_memory_trim();
}

static VALUE skerry_trim(VALUE self) {
  (void)self;
  call_library(trim, NULL, COST_SLOW);
  return Qnil;
}

/* The report is copied at once, because a signal handler that asked again would replace it. */
typedef struct Report {
  char text[1 << 14];
} Report;

static skr_status describe(void* context) {
  Report* report = context;
  const char* text = NULL;
  const skr_status status = skr_describe(&text);
  if (status == SKR_OK) {
    (void)snprintf(report->text, sizeof report->text, "%s", text);
  }
  return status;
}

static VALUE skerry_info(VALUE self) {
  (void)self;
  Report report;
  call_library(describe, &report, COST_SLOW);
  return rb_utf8_str_new_cstr(report.text);
}

static void set_count(VALUE hash, const char* name, int64_t count) {
  rb_hash_aset(hash, ID2SYM(rb_intern(name)), LL2NUM(count));
}

static skr_status get_stats(void* stats) { return skr_stats_get(stats); }

static VALUE skerry_stats(VALUE self) {
  (void)self;
  skr_stats stats = {.size = sizeof stats};
  call_library(get_stats, &stats, (Cost){0});
  const VALUE hash = rb_hash_new();
  set_count(hash, "kernels", stats.kernels);
  set_count(hash, "compiles", stats.compiles);
  set_count(hash, "live_bytes", stats.live_bytes);
  set_count(hash, "peak_bytes", stats.peak_bytes);
  set_count(hash, "reserved_bytes", stats.reserved_bytes);
  return hash;
}

void define_runtime(VALUE skerry) {
  rb_define_const(skerry, "VERSION", rb_obj_freeze(rb_utf8_str_new_cstr(skr_version())));
  rb_define_singleton_method(skerry, "synchronize", skerry_synchronize, 0);
  rb_define_singleton_method(skerry, "finish_tuning", skerry_finish_tuning, 0);
  rb_define_singleton_method(skerry, "trim", skerry_trim, 0);
  rb_define_singleton_method(skerry, "info", skerry_info, 0);
  rb_define_singleton_method(skerry, "stats", skerry_stats, 0);
}
