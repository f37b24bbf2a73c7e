/* State that each Ractor has its own copy of, since the GVL guards only one Ractor's threads. */
#pragma once

#include <ruby.h>
#include <ruby/ractor.h>
#include <stdbool.h>

typedef struct RactorLocal {
  size_t bytes;
  struct rb_ractor_local_storage_type type; /* `free` must end with ruby_xfree */
  rb_ractor_local_key_t key;
} RactorLocal;

/* While the extension loads. It makes the main Ractor's copy. */
void ractor_local_prepare(RactorLocal* local);

void* ractor_local_create(const RactorLocal* local);

/* This Ractor's copy, which starts as zeros. Needs the GVL. */
static inline void* ractor_local(const RactorLocal* local) {
  void* copy = rb_ractor_local_storage_ptr(local->key);
  return copy != NULL ? copy : ractor_local_create(local);
}

/* Whether any Ractor but the main one has used Skerry. */
bool has_other_ractors(void);
