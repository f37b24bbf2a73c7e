/* Decides when to run Ruby's GC, which can't see the bytes that arrays hold. Needs the GVL. */
#pragma once

#include <stdint.h>

/* Announces a call that may allocate about `bytes`, and collects first if Skerry is over budget. */
void collector_expect(int64_t bytes);

/* Announces a new array. Each holds about a kilobyte of the library's records, and left to Ruby so
 * many dead ones pile up that they fall out of the processor's cache. This collects them sooner. */
void collector_count_array(void);

/* A full collection if there are new arrays, so that dead ones aren't copied for the child. */
void collector_run_before_fork(void);

/* A full collection, for when memory has run out. */
void collector_run_full(void);

void prepare_collector(void);
