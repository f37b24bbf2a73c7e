#include "arrays/element.h"

#include "arrays/exclusion.h"

typedef struct Access {
  NArray* array;
  int64_t position;
  Element element;
} Access;

static skr_status get_element(void* context) {
  Access* access = context;
  const NArray* array = access->array;
  return skr_array_get_element(array->handle, access->position, &access->element,
                               array->dtype->bytes);
}

static skr_status set_element(void* context) {
  const Access* access = context;
  NArray* array = access->array;
  const skr_status status =
      skr_array_set_element(array->handle, access->position, &access->element, array->dtype->bytes);
  atomic_fetch_add(&narray_owner(array)->writes, 1);
  return status;
}

/* Only the first of a run may have much to do, so a loop over elements keeps the GVL. */
static Cost element_cost(NArray* array) {
  return narray_owner(array)->computed ? (Cost){0} : access_cost(array, 1);
}

VALUE read_element(NArray* array, int64_t position) {
  Access access = {array, position, {0}};
  call_library(get_element, &access, element_cost(array));
  narray_owner(array)->computed = true;
  return element_to_ruby(array->dtype, &access.element);
}

void write_element(NArray* array, int64_t position, VALUE number) {
  Access access = {array, position, element_from_ruby(array->dtype, number)};
  call_to_write(array, set_element, &access, element_cost(array));
  narray_owner(array)->computed = true;
}

VALUE extract(VALUE array) {
  if (narray_of(array)->rank > 0) {
    return array;
  }
  const VALUE number = read_element(narray_contents(&array), 0);
  RB_GC_GUARD(array);
  return number;
}
