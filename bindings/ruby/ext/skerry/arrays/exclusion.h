/* Makes each method that updates an array atomic, though it may take several calls into the library
 * and give up the GVL between them. Needs the GVL. */
#pragma once

#include "arrays/narray.h"

/* Gives `update(argument)`, during which no other thread updates the storage that `array` shows. It
 * may nest. */
VALUE exclusively(NArray* array, VALUE (*update)(VALUE), VALUE argument);

/* call_library for one write to `array`. */
void call_to_write(NArray* array, Work work, void* context, Cost cost);

/* The same for a write to several storages. It sorts `owners`, so that threads can't deadlock. */
void call_to_write_all(NArray** owners, long count, Work work, void* context, Cost cost);

/* For the child of a fork, which has none of the other threads. */
void forget_other_threads_claims(void);

void define_exclusion(VALUE native);
