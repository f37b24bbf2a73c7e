/* gfortran 16 frees the components of a function's result without finalizing them, so every
 * operator would leak its array. With that version, `free` is therefore defined here, and finalizes
 * a holder that still owns a handle. It is hidden, so it sees only the calls of the program or
 * library that this is linked into, and weak, so an allocator that is linked statically wins. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for RTLD_DEFAULT */
#include <dlfcn.h>
#include <malloc.h>
#include <stdatomic.h>

/* In holders.f90. */
extern const size_t skerry_fortran_holder_bytes;
void skerry_fortran_finalize(void* block);

typedef void (*Free)(void*);

__attribute__((visibility("hidden"), weak)) void finalize_and_free(void* block) __asm__("free");

void finalize_and_free(void* block) {
  static _Atomic Free next;
  const size_t bytes = malloc_usable_size(block);
  if (bytes >= skerry_fortran_holder_bytes && bytes < 2 * skerry_fortran_holder_bytes) {
    skerry_fortran_finalize(block);
  }
  if (next == NULL) {
    Free found = NULL;
    *(void**)&found = dlsym(RTLD_DEFAULT, "free");
    next = found;
  }
  next(block);
}
