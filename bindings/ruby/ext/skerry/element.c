#include "element.h"

#include "errors.h"

typedef struct Access {
  NArray* array;
  const skr_slice* index;
  Element element;
} Access;

static skr_status download_element(void* context) {
  Access* access = context;
  const NArray* array = access->array;
  if (array->rank == 0) {
    return skr_array_download(array->handle, &access->element, array->dtype->bytes);
  }
  skr_array view = 0;
  skr_status status = skr_array_slice(array->handle, array->rank, access->index, &view);
  if (status == SKR_OK) {
    status = skr_array_download(view, &access->element, array->dtype->bytes);
    ignore_status(skr_array_release(view));
  }
  return status;
}

static skr_status assign_element(void* context) {
  const Access* access = context;
  NArray* array = access->array;
  skr_array view = 0;
  skr_status status = skr_array_slice(array->handle, array->rank, access->index, &view);
  if (status != SKR_OK) {
    return status;
  }
  skr_array scalar = 0;
  status = skr_scalar(array->dtype->code, &access->element, &scalar);
  if (status == SKR_OK) {
    status = skr_assign(view, scalar);
    atomic_fetch_add(&narray_owner(array)->writes, 1);
    ignore_status(skr_array_release(scalar));
  }
  ignore_status(skr_array_release(view));
  return status;
}

static void access_element(Work work, Access* access) {
  call_library(work, access, access_cost(access->array, 1));
  narray_owner(access->array)->computed = true;
}

VALUE read_element(NArray* array, const skr_slice* index) {
  Access access = {array, index, 0};
  access_element(download_element, &access);
  return element_to_ruby(array->dtype, &access.element);
}

void write_element(NArray* array, const skr_slice* index, VALUE number) {
  Access access = {array, index, element_from_ruby(array->dtype, number)};
  access_element(assign_element, &access);
}

VALUE extract(VALUE array) {
  if (narray_of(array)->rank > 0) {
    return array;
  }
  const VALUE number = read_element(narray_contents(&array), NULL);
  RB_GC_GUARD(array);
  return number;
}
