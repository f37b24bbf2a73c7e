#include "calls/call.h"

#include <ruby.h>
#include <ruby/thread.h>

#include "base/errors.h"
#include "base/ractors.h"
#include "calls/collector.h"
#include "calls/current_stream.h"
#include "calls/deferred.h"
#include "calls/fork_gate.h"
#include "calls/interrupts.h"

/* Less than this takes microseconds, and winning the GVL back from a busy thread takes 100 ms. */
enum { LARGE_BYTES = 256 << 10 };

typedef struct Call {
  Work work;
  void* context;
  skr_stream stream;
  Watch watch;
  Outcome outcome;
} Call;

static void run(Call* call) {
  const skr_status status = make_stream_current(call->stream);
  begin_watching(&call->watch);
  outcome_record(&call->outcome, status == SKR_OK ? call->work(call->context) : status);
  end_watching();
}

/* Null if it has not run. */
static void* run_unlocked(void* call) {
  if (!begin_unlocked_call()) {
    return NULL;
  }
  run(call);
  end_unlocked_call();
  return call;
}

/* One Ractor's GVL doesn't keep another from forking. */
static void run_locked(Call* call) {
  if (!has_other_ractors() || is_forking_thread()) {
    run(call);
    return;
  }
  while (run_unlocked(call) == NULL) {
    rb_thread_wait_for((struct timeval){.tv_usec = 100});
  }
}

static void attempt(Call* call) {
  for (;; handle_interrupts(&call->watch)) {
    /* No Ractor can collect while another holds its GVL, and each that tries stops this call. */
    const bool unlocks = !call->watch.looks_cheap &&
                         (!rb_thread_alone() || has_other_ractors() || call->watch.stops > 0);
    if (!unlocks || rb_thread_call_without_gvl(run_unlocked, call, NULL, NULL) == NULL) {
      run_locked(call);
    }
    if (call->outcome.status != SKR_ERROR_INTERRUPTED) {
      return;
    }
  }
}

/* In a frame of its own: a collection would take what the stack last held here for references. */
__attribute__((noinline)) static void call_or_raise(Work work, void* context, Cost cost) {
  Call call; /* An initialiser would clear the whole message buffer on every operator. */
  call.work = work;
  call.context = context;
  call.stream = fiber_stream_handle();
  call.watch = new_watch(!cost.slow && cost.bytes < LARGE_BYTES);
  attempt(&call);
  if (call.outcome.status == SKR_ERROR_OUT_OF_MEMORY) {
    collector_run_full();
    attempt(&call);
  }
  outcome_check(&call.outcome);
}

void call_library(Work work, void* context, Cost cost) {
  run_deferred();
  if (cost.bytes > 0) {
    collector_expect(cost.bytes);
  }
  call_or_raise(work, context, cost);
}
