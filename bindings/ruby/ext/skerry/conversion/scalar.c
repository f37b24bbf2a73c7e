#include "conversion/scalar.h"

#include "arrays/narray.h"
#include "base/ractors.h"

enum { SLOT_BITS = 8, SLOT_COUNT = 1 << SLOT_BITS };

typedef struct Scalar {
  const DType* dtype;
  Element element;
} Scalar;

/* A number is kept once its slot sees it twice running: the GC would count one that changes on
 * every trip as old. It releases a slot's former array when no call is using that any more. */
typedef struct Slot {
  Scalar kept;
  VALUE array;
  Element last_missed;
} Slot;

static void mark_slots(void* slots) {
  for (int i = 0; i < SLOT_COUNT; ++i) {
    rb_gc_mark(((Slot*)slots)[i].array);
  }
}

static RactorLocal slot_tables = {.bytes = SLOT_COUNT * sizeof(Slot),
                                  .type = {mark_slots, ruby_xfree}};

static skr_status make_scalar(const void* context, skr_array* result) {
  const Scalar* scalar = context;
  return skr_scalar(scalar->dtype->code, &scalar->element, result);
}

VALUE new_scalar(VALUE ruby_class, const DType* dtype, Element element) {
  const Scalar scalar = {dtype, element};
  return narray_make(ruby_class, make_scalar, &scalar, (Cost){.bytes = dtype->bytes});
}

VALUE shared_scalar(const DType* dtype, VALUE number) {
  const Element element = element_from_ruby(dtype, number);
  const uint64_t bits = element.low + 3 * element.high;
  const uint64_t key = bits ^ (bits >> 32) ^ ((uint64_t)dtype->code << 40);
  Slot* slot =
      (Slot*)ractor_local(&slot_tables) + ((key * 0x9E3779B97F4A7C15U) >> (64 - SLOT_BITS));
  if (slot->kept.dtype == dtype && same_bits(slot->kept.element, element)) {
    return slot->array;
  }
  const VALUE array = rb_obj_freeze(new_scalar(Qnil, dtype, element));
  if (same_bits(slot->last_missed, element)) {
    slot->array = array;
    slot->kept = (Scalar){dtype, element};
  }
  slot->last_missed = element;
  return array;
}

void prepare_scalars(void) { ractor_local_prepare(&slot_tables); }
