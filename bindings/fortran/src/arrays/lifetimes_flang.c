/* flang assigns holders through their defined assignment, but copies their bits into temporaries.
 * It finalizes the left side of `u = u([2, 1])`, and each result in `[(i*a, i=1, n)]`, before it
 * reads those. So a finalized holder's handles last until this thread is seen to be past that. */
#include <pthread.h>
#include <stdlib.h>

#include "lifetimes.h"

typedef struct Retired {
  Handles handles;
  int32_t has_variable; /* this one or any of the next was a variable's */
  struct Retired* next;
} Retired;

static pthread_key_t retired_key;
static pthread_once_t key_once = PTHREAD_ONCE_INIT;

static void release_all(void* list) {
  for (Retired *item = list, *next; item != NULL; item = next) {
    next = item->next;
    release_handles(item->handles);
    free(item);
  }
}

static void make_key(void) {
  if (pthread_key_create(&retired_key, release_all) != 0) {
    abort();
  }
}

static Retired* retired(void) {
  pthread_once(&key_once, make_key);
  return pthread_getspecific(retired_key);
}

void skerry_fortran_end(uintptr_t address, Handles handles, int32_t is_variable) {
  (void)address;
  Retired* next = retired();
  Retired* item = malloc(sizeof *item);
  if (next != NULL && next->has_variable) {
    is_variable = 1;
  }
  if (item != NULL) {
    *item = (Retired){handles, is_variable, next};
  }
  if (item != NULL && pthread_setspecific(retired_key, item) == 0) {
    return;
  }
  free(item);
  release_handles(handles);
}

void skerry_fortran_suspect(uintptr_t address, Handles handles) {
  (void)address;
  (void)handles;
}

int32_t skerry_fortran_use(uintptr_t address) {
  (void)address;
  return 0;
}

void skerry_fortran_collect(void) {
  Retired* list = retired();
  if (list != NULL && pthread_setspecific(retired_key, NULL) == 0) {
    release_all(list);
  }
}

/* No variable ends while a constructor is being filled. */
void skerry_fortran_collect_some(void) {
  const Retired* list = retired();
  if (list != NULL && list->has_variable) {
    skerry_fortran_collect();
  }
}
