#include "exchange/dlpack.h"

#include <stdlib.h>

#include "arrays/narray.h"
#include "arrays/views.h"
#include "base/errors.h"
#include "calls/deferred.h"

typedef struct DLManagedTensorVersioned Tensor;

static VALUE tensor_class;

static void delete_tensor(void* tensor) {
  if (tensor != NULL && ((skr_dlpack_tensor*)tensor)->deleter != NULL) {
    ((skr_dlpack_tensor*)tensor)->deleter(tensor);
  }
}

/* An object's data is the tensor itself, or null once it has been given away. */
static const rb_data_type_t tensor_type = {
    .wrap_struct_name = "Skerry::DLPackTensor",
    .function = {.dfree = delete_tensor},
    .flags = RUBY_TYPED_FREE_IMMEDIATELY | RUBY_TYPED_WB_PROTECTED,
};

static void* pointer_from_ruby(VALUE number) {
  return (void*)(uintptr_t)NUM2ULL(number);  // NOLINT(performance-no-int-to-ptr)
}

typedef struct Export {
  skr_array array;
  bool writable;
  void* stream;
  void** tensor;
} Export;

static skr_status export_tensor(void* context) {
  const Export* request = context;
  return skr_dlpack_export(request->array, request->writable, request->stream,
                           (Tensor**)request->tensor);
}

/* Nothing says when the consumer has finished writing, so the array stays marked for good. */
static VALUE native_to_dlpack(VALUE native, VALUE value, VALUE writable, VALUE stream) {
  (void)native;
  NArray* array = narray_of(value);
  if (RTEST(writable)) {
    narray_check_writable(value);
    atomic_fetch_add(&narray_owner(array)->outside_writers, 1);
  }
  VALUE tensor = TypedData_Wrap_Struct(tensor_class, &tensor_type, NULL);
  Export request = {array->handle, RTEST(writable), pointer_from_ruby(stream),
                    &RTYPEDDATA_DATA(tensor)};
  call_library(export_tensor, &request, evaluation_cost(array));
  RB_GC_GUARD(value);
  return RB_GC_GUARD(tensor);
}

static VALUE tensor_address(VALUE self) {
  const void* tensor = rb_check_typeddata(self, &tensor_type);
  if (tensor == NULL) {
    rb_raise(skerry_error, "this DLPack tensor has been handed over or closed already");
  }
  return ULL2NUM((uintptr_t)tensor);
}

static VALUE tensor_hand_over(VALUE self) {
  const VALUE address = tensor_address(self);
  RTYPEDDATA_DATA(self) = NULL;
  return address;
}

static VALUE tensor_close(VALUE self) {
  void* tensor = rb_check_typeddata(self, &tensor_type);
  RTYPEDDATA_DATA(self) = NULL;
  delete_tensor(tensor);
  return Qnil;
}

/* The library gets a stand-in for the producer's tensor. It may finish with it during a collection,
 * and the producer's deleter may be Ruby code. */
typedef struct Import {
  Deferred deletion;
  skr_dlpack_tensor stand_in;
  skr_dlpack_tensor* given;
} Import;

static void delete_given(Deferred* deletion) {
  skr_dlpack_tensor* given = ((Import*)deletion)->given;
  free(deletion);
  delete_tensor(given);
}

static void delete_later(Tensor* stand_in) {
  defer(((skr_dlpack_tensor*)stand_in)->manager_context);
}

typedef struct Importing {
  skr_dlpack_tensor* given;
  void* stream;
  void** holder; /* the data of the DLPackTensor that owns it, if one does */
} Importing;

static skr_status import_tensor(const void* context, skr_array* result) {
  const Importing* request = context;
  Import* taken = request->given->major_version == 1 ? malloc(sizeof *taken) : NULL;
  skr_dlpack_tensor* tensor = request->given; /* Another version is refused unread. */
  if (taken != NULL) {
    *taken = (Import){{delete_given, NULL}, *tensor, tensor};
    tensor = &taken->stand_in;
    tensor->manager_context = taken;
    tensor->deleter = delete_later;
  } else if (tensor->major_version == 1) {
    return SKR_ERROR_OUT_OF_MEMORY;
  }
  const skr_status status = skr_dlpack_import((Tensor*)tensor, request->stream, result);
  if (status != SKR_OK) {
    free(taken);
  } else if (request->holder != NULL) {
    *request->holder = NULL;
  }
  return status;  // NOLINT(clang-analyzer-unix.Malloc): the library owns it now
}

/* `source` is a DLPackTensor or an address. Only a view may have other strides than row-major. */
static VALUE native_from_dlpack(VALUE native, VALUE source, VALUE stream) {
  (void)native;
  const bool is_ours = rb_typeddata_is_kind_of(source, &tensor_type);
  const Importing request = {pointer_from_ruby(is_ours ? tensor_address(source) : source),
                             pointer_from_ruby(stream), is_ours ? &RTYPEDDATA_DATA(source) : NULL};
  if (request.given == NULL) {
    rb_raise(rb_eArgError, "the DLPack tensor's address is null");
  }
  const VALUE value = narray_make(Qnil, import_tensor, &request, COST_SLOW);
  RB_GC_GUARD(source);
  NArray* array = narray_of(value);
  atomic_fetch_add(&array->outside_writers, 1);
  return handle_is_row_major(array->handle) ? value : slice_view(value, 0, NULL);
}

void define_dlpack(VALUE skerry, VALUE native) {
  tensor_class = rb_define_class_under(skerry, "DLPackTensor", rb_cObject);
  rb_undef_alloc_func(tensor_class);
  rb_define_method(tensor_class, "address", tensor_address, 0);
  rb_define_method(tensor_class, "hand_over", tensor_hand_over, 0);
  rb_define_method(tensor_class, "close", tensor_close, 0);
  rb_define_singleton_method(native, "to_dlpack", native_to_dlpack, 3);
  rb_define_singleton_method(native, "from_dlpack", native_from_dlpack, 2);
}
