#include "calls/call.h"

#include <ruby.h>
#include <ruby/thread.h>

#include "base/errors.h"
#include "calls/collector.h"
#include "calls/current_stream.h"
#include "calls/fork_gate.h"

/* Less than this takes microseconds, and winning the GVL back from a busy thread takes 100 ms. */
enum { LARGE_BYTES = 256 << 10 };

typedef struct Call {
  Work work;
  void* context;
  skr_stream stream;
  Outcome outcome;
} Call;

static void run(Call* call) {
  const skr_status status = make_stream_current(call->stream);
  outcome_record(&call->outcome, status == SKR_OK ? call->work(call->context) : status);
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

static void attempt(Call* call, Cost cost) {
  const bool unlocks = (cost.slow || cost.bytes >= LARGE_BYTES) && !rb_thread_alone();
  if (!unlocks || rb_thread_call_without_gvl(run_unlocked, call, NULL, NULL) == NULL) {
    run(call);
  }
}

void call_library(Work work, void* context, Cost cost) {
  if (cost.bytes > 0) {
    collector_expect(cost.bytes);
  }

  Call call; /* An initialiser would clear the whole message buffer on every operator. */
  call.work = work;
  call.context = context;
  call.stream = fiber_stream_handle();
  attempt(&call, cost);
  if (call.outcome.status == SKR_ERROR_OUT_OF_MEMORY) {
    collector_run_full();
    attempt(&call, cost);
  }
  outcome_check(&call.outcome);
}
