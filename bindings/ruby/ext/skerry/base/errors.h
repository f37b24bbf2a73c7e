/* Skerry's exception classes, and the one place where a status becomes an exception. */
#pragma once

#include <ruby.h>

#include "skerry/skerry.h"

extern VALUE skerry_error;
extern VALUE shape_error;
extern VALUE cast_error;

/* A status with its own copy of the message, since any GC may make a call that replaces the
 * library's. */
typedef struct Outcome {
  skr_status status;
  char message[2048];
} Outcome;

/* Takes the status of this thread's last call. Needs no GVL. */
void outcome_record(Outcome* outcome, skr_status status);

/* Raises if the call failed. */
void outcome_check(const Outcome* outcome);

/* Both at once, for a call that neither allocates, waits nor uses the current stream. */
void check_status(skr_status status);

/* For releases: one fails only when its device is lost, and then there is nothing left to free. */
static inline void ignore_status(skr_status status) { (void)status; }

void define_errors(VALUE skerry, VALUE narray);
