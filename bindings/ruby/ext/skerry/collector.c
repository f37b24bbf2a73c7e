#include "collector.h"

#include "errors.h"

enum { POLL_BYTES = 16 << 20, LEAST_BUDGET = 384 << 20 };

/* Only an estimate, since most results are fused away: it says when to look at the real figure. */
static int64_t bytes_since_poll;
static int64_t budget = LEAST_BUDGET;

static int64_t live_bytes(void) {
  skr_stats stats = {.size = sizeof stats};
  check_status(skr_stats_get(&stats));
  return stats.live_bytes;
}

static int64_t budget_for(int64_t live) {
  return 2 * live > LEAST_BUDGET ? 2 * live : LEAST_BUDGET;
}

/* Ruby has no way to ask but to disable it. */
static bool gc_is_disabled(void) {
  if (RTEST(rb_gc_disable())) {
    return true;
  }
  rb_gc_enable();
  return false;
}

static void run_minor(void) {
  VALUE options = rb_hash_new();
  rb_hash_aset(options, ID2SYM(rb_intern("full_mark")), Qfalse);
  rb_funcallv_kw(rb_mGC, rb_intern("start"), 1, &options, RB_PASS_KEYWORDS);
}

void collector_run_full(void) {
  if (!gc_is_disabled()) {
    rb_gc();
    budget = budget_for(live_bytes());
  }
}

void collector_expect(int64_t bytes) {
  if (bytes < POLL_BYTES - bytes_since_poll) {
    bytes_since_poll += bytes;
    return;
  }
  bytes_since_poll = 0;

  int64_t live = live_bytes();
  if (live > budget && !gc_is_disabled()) {
    run_minor();
    live = live_bytes();
    if (live > budget / 4 * 3) {
      collector_run_full();
      return;
    }
  }
  /* Only a full collection may raise the budget, or old garbage would push it up without end. */
  if (budget_for(live) < budget) {
    budget = budget_for(live);
  }
}
