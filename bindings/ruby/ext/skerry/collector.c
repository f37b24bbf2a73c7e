#include "collector.h"

#include "errors.h"

enum { POLL_BYTES = 16 << 20, LEAST_BUDGET = 384 << 20 };
enum { LEAST_BATCH = 1024, SLOTS_PER_ARRAY = 32 };

static size_t arrays_until_minor = LEAST_BATCH;

/* Only an estimate, since most results are fused away: it says when to look at the real figure. */
static int64_t bytes_since_poll;
static int64_t budget = LEAST_BUDGET;

/* In `sum = sum + part`, a collection frees no part, since the pending sum holds them all. It only
 * shows the library that they are dead, so that it computes the next sum. The old sum lets go of
 * them one collection later. So after the budget rises, full collections follow at doubling gaps
 * until one lowers it. */
static int64_t next_look = INT64_MAX;
static int64_t gap;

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

static void run_minor(bool sweep_now) {
  VALUE options = rb_hash_new();
  rb_hash_aset(options, ID2SYM(rb_intern("full_mark")), Qfalse);
  rb_hash_aset(options, ID2SYM(rb_intern("immediate_sweep")), sweep_now ? Qtrue : Qfalse);
  rb_funcallv_kw(rb_mGC, rb_intern("start"), 1, &options, RB_PASS_KEYWORDS);
}

void collector_run_full(void) {
  if (!gc_is_disabled()) {
    rb_gc();
    budget = budget_for(live_bytes());
  }
}

/* A minor collection takes time in proportion to the heap, so the batch grows with it. */
void collector_count_array(void) {
  if (--arrays_until_minor > 0) {
    return;
  }
  const size_t batch = rb_gc_stat(ID2SYM(rb_intern("heap_available_slots"))) / SLOTS_PER_ARRAY;
  arrays_until_minor = batch > LEAST_BATCH ? batch : LEAST_BATCH;
  if (!gc_is_disabled()) {
    run_minor(false);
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
    run_minor(true);
    live = live_bytes();
    next_look = INT64_MAX;
    if (live > budget / 4 * 3) {
      collector_run_full();
      gap = LEAST_BUDGET / 4;
      next_look = live_bytes() + gap;
      return;
    }
  } else if (live > next_look && !gc_is_disabled()) {
    rb_gc();
    live = live_bytes();
    gap *= 2;
    next_look = live + gap;
  }
  /* Only a full collection may raise the budget, or old garbage would push it up without end. */
  if (budget_for(live) < budget) {
    budget = budget_for(live);
    next_look = INT64_MAX;
  }
}
