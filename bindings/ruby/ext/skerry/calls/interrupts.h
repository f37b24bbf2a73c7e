/* Lets Ctrl-C, Thread#raise and Thread#kill end a call into the library. No Ruby code can run in
 * the middle of a call, so the call stops whenever Ruby has an interrupt for its thread. If that
 * turns out to raise nothing, the call starts again. */
#pragma once

#include <ruby.h>
#include <stdbool.h>
#include <stdint.h>

/* One call's attempts. Times are in nanoseconds. */
typedef struct Watch {
  VALUE thread;
  /* The call keeps the GVL for looking cheap. If it proves long it stops, for other threads' sake.
   */
  bool looks_cheap;
  int stops;
  int64_t started; /* when the library first asked about this attempt, or 0 */
  int64_t lost;    /* in earlier attempts */
} Watch;

/* Needs the GVL. */
static inline Watch new_watch(bool looks_cheap) {
  return (Watch){.thread = rb_thread_current(), .looks_cheap = looks_cheap};
}

/* Bracket an attempt, on the watch's thread. They need no GVL. */
void begin_watching(Watch* watch);
void end_watching(void);

/* Between a stopped attempt and the next: handles the interrupts, which may raise. */
void handle_interrupts(Watch* watch);

void watch_for_interrupts(void);
