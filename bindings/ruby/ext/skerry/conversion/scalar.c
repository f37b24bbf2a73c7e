#include "conversion/scalar.h"

#include "arrays/narray.h"

enum { SLOT_BITS = 8, SLOT_COUNT = 1 << SLOT_BITS };

typedef struct Scalar {
  const DType* dtype;
  Element element;
} Scalar;

/* A number is kept once its slot sees it twice running: the GC would count one that changes on
 * every trip as old. It releases a slot's former array when no call is using that any more. */
static struct {
  Scalar kept;
  Element last_missed;
} slots[SLOT_COUNT];
static VALUE slot_arrays;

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
  const long slot = (long)((key * 0x9E3779B97F4A7C15U) >> (64 - SLOT_BITS));
  if (slots[slot].kept.dtype == dtype && same_bits(slots[slot].kept.element, element)) {
    return RARRAY_AREF(slot_arrays, slot);
  }
  const VALUE array = rb_obj_freeze(new_scalar(Qnil, dtype, element));
  if (same_bits(slots[slot].last_missed, element)) {
    rb_ary_store(slot_arrays, slot, array);
    slots[slot].kept = (Scalar){dtype, element};
  }
  slots[slot].last_missed = element;
  return array;
}

void prepare_scalars(void) {
  rb_global_variable(&slot_arrays);
  slot_arrays = rb_obj_hide(rb_ary_new_capa(SLOT_COUNT));
}
