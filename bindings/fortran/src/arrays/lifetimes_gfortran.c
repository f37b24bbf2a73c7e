/* gfortran never frees a function's result in an output list, nor in version 12 one in a
 * constructor, which would keep its array for ever. From here, those look like a dummy argument
 * that is still in use. So the last few expressions that were written or copied are kept, and one
 * that drops out without another use is released. */
#include "lifetimes.h"

enum { most_suspects = 8 };

typedef struct Suspect {
  uintptr_t address;
  Handles handles;
} Suspect;

static _Thread_local Suspect suspects[most_suspects]; /* the latest first */
static _Thread_local int suspect_count;
static _Thread_local int32_t has_released_a_suspect;

int32_t skerry_fortran_use(uintptr_t address) {
  int kept = 0;
  for (int i = 0; i < suspect_count; ++i) {
    if (suspects[i].address != address) {
      suspects[kept++] = suspects[i];
    }
  }
  suspect_count = kept;
  return has_released_a_suspect;
}

void skerry_fortran_suspect(uintptr_t address, Handles handles) {
  skerry_fortran_use(address);
  if (suspect_count == most_suspects) {
    release_handles(suspects[--suspect_count].handles);
    has_released_a_suspect = 1;
  }
  for (int i = suspect_count++; i > 0; --i) {
    suspects[i] = suspects[i - 1];
  }
  suspects[0] = (Suspect){address, handles};
}

void skerry_fortran_end(uintptr_t address, Handles handles, int32_t is_variable) {
  (void)is_variable;
  skerry_fortran_use(address);
  release_handles(handles);
}

void skerry_fortran_collect(void) {}
void skerry_fortran_collect_some(void) {}
