/* Decides when to run Ruby's GC, which can't see the bytes that arrays hold. Needs the GVL. */
#pragma once

#include <stdint.h>

/* Announces a call that may allocate about `bytes`, and collects first if Skerry is over budget. */
void collector_expect(int64_t bytes);

/* A full collection, for when memory has run out. */
void collector_run_full(void);
