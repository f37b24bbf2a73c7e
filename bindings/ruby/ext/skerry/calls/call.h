/* The way into the library for every call that may allocate, wait or use the current stream. */
#pragma once

#include <stdbool.h>

#include "skerry/skerry.h"

/* May run without the GVL, so it must not touch Ruby, and may run again after it fails. An
 * interrupt can raise as soon as it returns: by then each handle that it made must be released, or
 * stored in a Ruby object that will release it. */
typedef skr_status (*Work)(void* context);

typedef struct Cost {
  int64_t bytes; /* about how much the call may allocate or pass over */
  bool slow; /* whether it may take long whatever its size: waiting, compiling, starting a GPU */
} Cost;

#define COST_SLOW ((Cost){.slow = true})

static inline Cost cost_of_both(Cost first, Cost second) {
  const bool fits = first.bytes <= INT64_MAX - second.bytes;
  return (Cost){fits ? first.bytes + second.bytes : INT64_MAX, first.slow || second.slow};
}

/* Runs `work` on this fiber's stream, and raises if it fails. It releases the GVL unless the work
 * is cheap or nothing else could run. Collects garbage first when that is due, and to try once
 * more when memory runs out. An interrupt ends it, as calls/interrupts.h describes. */
void call_library(Work work, void* context, Cost cost);
