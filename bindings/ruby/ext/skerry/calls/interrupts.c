#include "calls/interrupts.h"

#include <time.h>

#include "base/errors.h"

/* A timer's handler could stop a long call for ever. So after this many stops, an attempt goes on
 * for twice as long as the earlier ones took before it stops again. */
enum { PROMPT_STOPS = 3 };
enum { LONGEST_CHEAP_NANOSECONDS = 10 * 1000 * 1000 };

static _Thread_local Watch* watching;

static int64_t nanoseconds(void) {
  struct timespec now;
  (void)clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

static int32_t should_stop(void* unused) {
  (void)unused;
  Watch* watch = watching;
  if (watch == NULL) {
    return 0;
  }
  const int64_t now = nanoseconds();
  watch->started = watch->started == 0 ? now : watch->started;
  const int64_t spent = now - watch->started;
  if (watch->looks_cheap && spent > LONGEST_CHEAP_NANOSECONDS && !rb_thread_alone()) {
    return 1;
  }
  return rb_thread_interrupted(watch->thread) &&
         (watch->stops < PROMPT_STOPS || spent > 2 * watch->lost);
}

void begin_watching(Watch* watch) { watching = watch; }

void end_watching(void) { watching = NULL; }

void handle_interrupts(Watch* watch) {
  ++watch->stops;
  watch->lost += nanoseconds() - watch->started;
  watch->started = 0;
  watch->looks_cheap = false;
  rb_thread_check_ints();
}

void watch_for_interrupts(void) { check_status(skr_interrupt_set_hook(should_stop, NULL)); }
