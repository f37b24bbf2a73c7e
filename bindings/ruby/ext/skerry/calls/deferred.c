#include "calls/deferred.h"

#include <stdatomic.h>
#include <stddef.h>

static Deferred* _Atomic waiting;

void defer(Deferred* work) {
  work->next = atomic_load(&waiting);
  while (!atomic_compare_exchange_weak(&waiting, &work->next, work)) {
  }
}

void run_deferred(void) {
  if (atomic_load_explicit(&waiting, memory_order_relaxed) == NULL) {
    return;
  }
  for (Deferred *work = atomic_exchange(&waiting, NULL), *next = NULL; work != NULL; work = next) {
    next = work->next;
    work->run(work);
  }
}
