#include "calls/waiting.h"

#include <sched.h>
#include <time.h>

#include "base/errors.h"
#include "calls/call.h"
#include "calls/current_stream.h"

enum { NANOSECONDS_PER_TURN = 20 * 1000 * 1000 };

static bool gpu_is_used;

static int64_t nanoseconds(void) {
  struct timespec now;
  (void)clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

typedef struct Poll {
  skr_event event;
  int32_t done;
} Poll;

/* It spins, as the driver's waits do. */
static skr_status poll_for_a_turn(void* context) {
  Poll* poll = context;
  const int64_t end = nanoseconds() + NANOSECONDS_PER_TURN;
  for (;;) {
    const skr_status status = skr_event_done(poll->event, &poll->done);
    if (status != SKR_OK || poll->done || nanoseconds() > end) {
      return status;
    }
    (void)sched_yield();
  }
}

void wait_for_event(skr_event event) {
  Poll poll = {event, 0};
  check_status(skr_event_done(event, &poll.done));
  while (!poll.done) {
    call_library(poll_for_a_turn, &poll, COST_SLOW);
    rb_thread_check_ints();
  }
}

static VALUE wait_for_own_event(VALUE event) {
  wait_for_event((skr_event)event);
  return Qnil;
}

static VALUE release_event(VALUE event) {
  ignore_status(skr_event_release((skr_event)event));
  return Qnil;
}

void wait_for_stream(skr_stream stream) {
  skr_event event = 0;
  if (skr_event_record(stream, &event) == SKR_OK) {
    rb_ensure(wait_for_own_event, (VALUE)event, release_event, (VALUE)event);
  }
}

void wait_for_gpu(void) {
  if (gpu_is_used) {
    wait_for_stream(fiber_stream_handle());
  }
}

void note_gpu_array(void) { gpu_is_used = true; }

bool has_used_gpu(void) { return gpu_is_used; }
