#include "base/ractors.h"

#include <stdatomic.h>

static atomic_bool others;

static void* new_copy(const RactorLocal* local) {
  void* copy = ruby_xcalloc(1, local->bytes);
  rb_ractor_local_storage_ptr_set(local->key, copy);
  return copy;
}

void ractor_local_prepare(RactorLocal* local) {
  local->key = rb_ractor_local_storage_ptr_newkey(&local->type);
  (void)new_copy(local);
}

void* ractor_local_create(const RactorLocal* local) {
  others = true;
  return new_copy(local);
}

bool has_other_ractors(void) { return atomic_load_explicit(&others, memory_order_relaxed); }
