#include "arrays/exclusion.h"

#include <stdlib.h>

#include "base/ractors.h"

static void mark_claims(void* table) { rb_gc_mark(*(VALUE*)table); }

/* The thread that is updating each thing, which no other Ractor can reach. A storage's key is minus
 * the address of its owner's struct, and another object's is its id. */
static RactorLocal claim_tables = {.bytes = sizeof(VALUE), .type = {mark_claims, ruby_xfree}};

static VALUE claims(void) {
  VALUE* table = ractor_local(&claim_tables);
  if (!RTEST(*table)) {
    *table = rb_obj_hide(rb_hash_new());
  }
  return *table;
}

static VALUE release(VALUE key) { return rb_hash_delete(claims(), key); }

static VALUE with_claim(VALUE key, VALUE (*update)(VALUE), VALUE argument) {
  const VALUE self = rb_thread_current();
  /* A Mutex can't be locked in a signal handler. */
  for (VALUE holder; !NIL_P(holder = rb_hash_lookup(claims(), key));) {
    if (holder == self) {
      return update(argument);
    }
    rb_thread_wait_for((struct timeval){.tv_usec = 20});
  }
  rb_hash_aset(claims(), key, self);
  return rb_ensure(update, argument, release, key);
}

VALUE exclusively(NArray* array, VALUE (*update)(VALUE), VALUE argument) {
  return rb_thread_alone() ? update(argument)
                           : with_claim(LL2NUM(-(intptr_t)narray_owner(array)), update, argument);
}

typedef struct Writing {
  NArray** unclaimed;
  long count;
  Work work;
  void* context;
  Cost cost;
} Writing;

static VALUE claim_and_call(VALUE argument) {
  Writing* writing = (Writing*)argument;
  if (writing->count > 0) {
    return exclusively(writing->unclaimed[--writing->count], claim_and_call, argument);
  }
  call_library(writing->work, writing->context, writing->cost);
  return Qnil;
}

void call_to_write(NArray* array, Work work, void* context, Cost cost) {
  claim_and_call((VALUE) & (Writing){&array, 1, work, context, cost});
}

static int by_address(const void* first, const void* second) {
  const uintptr_t a = (uintptr_t)*(NArray* const*)first;
  const uintptr_t b = (uintptr_t)*(NArray* const*)second;
  return (a > b) - (a < b);
}

void call_to_write_all(NArray** owners, long count, Work work, void* context, Cost cost) {
  if (rb_thread_alone()) {
    count = 0;
  }
  qsort((void*)owners, (size_t)count, sizeof *owners, by_address);
  claim_and_call((VALUE) & (Writing){owners, count, work, context, cost});
}

void forget_other_threads_claims(void) { rb_hash_clear(claims()); }

static VALUE yield_nothing(VALUE unused) {
  (void)unused;
  return rb_yield_values(0);
}

/* Native.exclusively(object) { }, for an array's storage or any other object. */
static VALUE native_exclusively(VALUE native, VALUE object) {
  (void)native;
  const VALUE result = is_narray(object) ? exclusively(narray_of(object), yield_nothing, Qnil)
                                         : with_claim(rb_obj_id(object), yield_nothing, Qnil);
  RB_GC_GUARD(object);
  return result;
}

void define_exclusion(VALUE native) {
  ractor_local_prepare(&claim_tables);
  rb_define_singleton_method(native, "exclusively", native_exclusively, 1);
}
