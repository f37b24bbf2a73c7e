/* Work that comes due where no Ruby code may run, such as inside a collection, and so waits for the
 * next call into the library. */
#pragma once

typedef struct Deferred {
  void (*run)(struct Deferred* self);
  struct Deferred* next;
} Deferred;

/* From any thread. */
void defer(Deferred* work);

/* Needs the GVL. */
void run_deferred(void);
