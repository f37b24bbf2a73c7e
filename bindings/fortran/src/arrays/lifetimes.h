/* When a holder's handles are released. Neither compiler finalizes a holder exactly when it ends,
 * so holders.f90 reports what happens to each, and each compiler's file decides. */
#ifndef SKERRY_FORTRAN_LIFETIMES_H
#define SKERRY_FORTRAN_LIFETIMES_H

#include "skerry/array.h"

/* A holder's handles. Either may be 0, or released already. */
typedef struct Handles {
  skr_array handle;
  skr_array original;
} Handles;

static inline void release_handles(Handles handles) {
  if (handles.handle != 0) {
    (void)!skr_array_release(handles.handle);
  }
  if (handles.original != 0) {
    (void)!skr_array_release(handles.original);
  }
}

/* The holder at `address`, which owned `handles`, has been finalized. */
void skerry_fortran_end(uintptr_t address, Handles handles, int32_t is_variable);

/* The expression at `address` has been written or copied, which may be its last use. */
void skerry_fortran_suspect(uintptr_t address, Handles handles);

/* The expression at `address` is being read. Non-zero if its handles may have been released. */
int32_t skerry_fortran_use(uintptr_t address);

/* A statement of Skerry's is running, so this thread's earlier statements are over. */
void skerry_fortran_collect(void);

/* The same, but only as far as is safe and cheap in the middle of an expression. */
void skerry_fortran_collect_some(void);

#endif
