#include "calls/collector.h"

#include <stdatomic.h>
#include <string.h>

#include "base/errors.h"
#include "base/ractors.h"
#include "calls/interrupts.h"

enum { POLL_BYTES = 32 << 20, LEAST_BUDGET = 384 << 20, CAPACITY_PER_BUDGET = 8 };
enum { LEAST_BATCH = 2048, SLOTS_PER_ARRAY = 32, WIPED_BYTES = 8 << 10 };
/* A last-level cache holds a cycle's dead results beside their operands. */
enum { CYCLE_BYTES = 4 << 20, LEAST_CYCLED = 64 << 10, MOST_SLOTS_TO_CYCLE = 1 << 17 };

/* Each Ractor counts its own calls, and acts on the whole process's memory. */
typedef struct Collector {
  int64_t arrays_until_minor;
  /* An estimate, since most results are fused away: it says when to look at the real figure. */
  int64_t bytes_until_poll;
  int64_t budget;
  int64_t left_by_full;
  int64_t bytes_until_look; /* these two are for cycle_through_cache */
  int64_t kept;
} Collector;

static RactorLocal collectors = {.bytes = sizeof(Collector), .type = {.free = ruby_xfree}};
static atomic_bool has_new_arrays;

static Collector* collector(void) {
  Collector* own = ractor_local(&collectors);
  if (own->budget == 0) {
    *own = (Collector){
        .arrays_until_minor = LEAST_BATCH, .bytes_until_poll = POLL_BYTES, .budget = LEAST_BUDGET};
  }
  return own;
}

static int64_t live_bytes(void) {
  int64_t bytes = 0;
  Watch watch = new_watch(false); /* It may evaluate results, which an interrupt only puts off. */
  begin_watching(&watch);
  const skr_status status = skr_stats_live_bytes(&bytes);
  end_watching();
  check_status(status);
  return bytes;
}

static int64_t host_bytes(void) {
  skr_memory_usage usage = {.size = sizeof usage};
  check_status(skr_memory_get_usage(SKR_DEVICE_CPU, SKR_MEMORY_DEVICE, &usage));
  return usage.live_bytes;
}

static int64_t least_budget(void) {
  static _Atomic int64_t least; /* Asking takes a system call. */
  if (least == 0) {
    int64_t capacity = 0;
    check_status(skr_memory_host_capacity(&capacity));
    const int64_t share = capacity / CAPACITY_PER_BUDGET;
    least = share < LEAST_BUDGET ? share : LEAST_BUDGET;
  }
  return least;
}

static int64_t budget_for(int64_t live) {
  const int64_t least = least_budget();
  return 2 * live > least ? 2 * live : least;
}

/* Ruby has no way to ask but to disable it. */
static bool gc_is_disabled(void) {
  if (RTEST(rb_gc_disable())) {
    return true;
  }
  rb_gc_enable();
  return false;
}

static size_t heap_slots(void) { return rb_gc_stat(ID2SYM(rb_intern("heap_available_slots"))); }

/* A minor collection takes time in proportion to the heap, so the batch grows with it. */
static void start_batch(void) {
  const size_t batch = heap_slots() / SLOTS_PER_ARRAY;
  collector()->arrays_until_minor = batch > LEAST_BATCH ? (int64_t)batch : LEAST_BATCH;
}

static void run_minor(bool sweep_now) {
  start_batch();
  VALUE options = rb_hash_new();
  rb_hash_aset(options, ID2SYM(rb_intern("full_mark")), Qfalse);
  rb_hash_aset(options, ID2SYM(rb_intern("immediate_sweep")), sweep_now ? Qtrue : Qfalse);
  rb_funcallv_kw(rb_mGC, rb_intern("start"), 1, &options, RB_PASS_KEYWORDS);
}

/* Ruby takes any word on the stack for a reference, and the collection's own frames have gaps. The
 * dynamic linker saves vector registers there, which may hold dozens of an Array's elements. */
__attribute__((noinline)) static void wipe_dead_stack(void) {
  char dead[WIPED_BYTES];
  explicit_bzero(dead, sizeof dead);
}

void collector_run_full(void) {
  if (!gc_is_disabled()) {
    wipe_dead_stack();
    rb_gc();
    Collector* own = collector();
    own->left_by_full = live_bytes();
    own->budget = budget_for(own->left_by_full);
  }
}

void collector_run_before_fork(void) {
  if (has_new_arrays && !gc_is_disabled()) {
    has_new_arrays = false;
    rb_gc();
  }
}

void collector_count_array(void) {
  atomic_store_explicit(&has_new_arrays, true, memory_order_relaxed);
  if (--collector()->arrays_until_minor > 0) {
    return;
  }
  gc_is_disabled() ? start_batch() : run_minor(false);
}

/* Writing a result over a dead one that is still in cache takes half the time. So middling arrays
 * on the host are collected after a few MiB, while the heap is small enough for that to pay. */
static void cycle_through_cache(Collector* own, int64_t bytes) {
  own->bytes_until_look -= bytes;
  if (own->bytes_until_look > 0) {
    return;
  }
  const int64_t live = host_bytes();
  own->bytes_until_look = CYCLE_BYTES / 2;
  /* A lesser dip may be an array that is being replaced. */
  if (live < own->kept - 2 * CYCLE_BYTES) {
    own->kept = live;
  }
  if (live - own->kept > CYCLE_BYTES / 4 * 3 && heap_slots() <= MOST_SLOTS_TO_CYCLE &&
      !gc_is_disabled()) {
    run_minor(true);
    own->kept = host_bytes();
  }
}

void collector_expect(int64_t bytes) {
  Collector* own = collector();
  if (bytes >= LEAST_CYCLED && bytes < 2 * CYCLE_BYTES) {
    cycle_through_cache(own, bytes);
  }
  if (bytes < own->bytes_until_poll) {
    own->bytes_until_poll -= bytes;
    return;
  }
  own->bytes_until_poll = POLL_BYTES;

  int64_t live = live_bytes();
  if (live > own->budget && !gc_is_disabled()) {
    run_minor(true);
    live = live_bytes();
    if (live > own->budget / 4 * 3) {
      /* A loop's live data rises and falls on each trip. The last full collection may have shown
       * that this much is needed, and then another would free little. */
      if (live > own->left_by_full / 2 * 3) {
        collector_run_full();
        return;
      }
      own->budget = budget_for(own->left_by_full);
    }
  }
  /* Only a full collection may raise the budget, or old garbage would push it up without end. */
  if (budget_for(live) < own->budget) {
    own->budget = budget_for(live);
  }
  /* No need to look again until the calls could have filled half of the room that is left. */
  const int64_t room = (own->budget - live) / 2;
  if (room > bytes && room - bytes > POLL_BYTES) {
    own->bytes_until_poll = room - bytes;
  }
}

void prepare_collector(void) {
  ractor_local_prepare(&collectors);
  /* Ruby fills its table of GC.stat's keys on first use, with no lock, so a second Ractor that asks
   * just then is told that the key is unknown. */
  heap_slots();
}
