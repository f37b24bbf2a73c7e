#include "conversion/creation.h"

#include "arrays/narray.h"
#include "base/errors.h"
#include "conversion/foreign.h"
#include "conversion/nested.h"
#include "conversion/padding.h"
#include "conversion/scalar.h"

static VALUE narray_class;

typedef struct Contents {
  skr_dtype dtype;
  const Shape* shape;
  const void* data;
} Contents;

static skr_status make_full(const void* context, skr_array* result) {
  const Contents* contents = context;
  return skr_array_full(contents->dtype, contents->shape->rank, contents->shape->extents,
                        contents->data, SKR_DEVICE_DEFAULT, result);
}

static skr_status make_upload(const void* context, skr_array* result) {
  const Contents* contents = context;
  return skr_array_upload(contents->dtype, contents->shape->rank, contents->shape->extents,
                          contents->data, SKR_DEVICE_DEFAULT, result);
}

typedef struct Conversion {
  skr_array source;
  skr_dtype dtype;
} Conversion;

static skr_status make_copy(const void* context, skr_array* result) {
  const Conversion* conversion = context;
  return skr_apply(SKR_OP_COPY, 1, &conversion->source, conversion->dtype, result);
}

static VALUE filled(VALUE ruby_class, int count, const VALUE* extents, VALUE number) {
  const DType* dtype = dtype_of_class(ruby_class);
  Shape shape;
  shape_from_ruby(count, extents, &shape);
  const Element element = element_from_ruby(dtype, number);
  const Contents contents = {dtype->code, &shape, &element};
  /* It allocates nothing yet, but a large one may be what starts the GPU. */
  const Cost cost = {.bytes = shape_bytes(&shape, dtype->bytes)};
  return narray_make(ruby_class, make_full, &contents, cost);
}

/* Other threads may run meanwhile, so none must be able to change `bytes`. */
static VALUE uploaded(VALUE ruby_class, const DType* dtype, const Shape* shape, VALUE bytes) {
  const Contents contents = {dtype->code, shape, RSTRING_PTR(bytes)};
  const Cost cost = {.bytes = RSTRING_LEN(bytes)};
  const VALUE array = narray_make(ruby_class, make_upload, &contents, cost);
  RB_GC_GUARD(bytes);
  return array;
}

static VALUE copied(VALUE ruby_class, const DType* dtype, VALUE source) {
  check_cast(narray_of(source)->dtype, dtype);
  const NArray* array = narray_contents(&source);
  const Conversion conversion = {array->handle, dtype->code};
  const Cost cost = {.bytes = array->count * dtype->bytes};
  const VALUE copy = narray_make(ruby_class, make_copy, &conversion, cost);
  RB_GC_GUARD(source);
  return copy;
}

VALUE cast_to(VALUE ruby_class, const DType* dtype, VALUE value) {
  if (is_narray(value)) {
    const bool done =
        narray_of(value)->dtype == dtype && RTEST(rb_obj_is_kind_of(value, ruby_class));
    return done ? value : copied(ruby_class, dtype, value);
  }
  if (is_element(dtype, value)) {
    return new_scalar(ruby_class, dtype, element_from_ruby(dtype, value));
  }
  if (!is_list(value)) {
    rb_raise(cast_error, "can't cast %" PRIsVALUE " to %" PRIsVALUE, rb_obj_class(value),
             ruby_class);
  }
  Shape shape;
  const VALUE packed = pack_nested(value, dtype, &shape);
  const VALUE array = uploaded(ruby_class, dtype, &shape, packed);
  rb_str_resize(packed, 0);
  return array;
}

VALUE to_operand(const DType* dtype, VALUE value) {
  if (may_be_foreign(value)) {
    value = holds_objects(value) ? rb_funcall(dtype->ruby_class, rb_intern("cast"), 1, value)
                                 : import_foreign(value);
  }
  if (is_narray(value)) {
    check_cast(narray_contents(&value)->dtype, dtype);
    return value;
  }
  if (is_element(dtype, value)) {
    return shared_scalar(dtype, value);
  }
  if (!is_list(value)) {
    rb_raise(rb_eTypeError, "expected an NArray, %s or an Array, not %" PRIsVALUE,
             element_noun(dtype), rb_obj_class(value));
  }
  return cast_to(dtype->ruby_class, dtype, value);
}

static VALUE narray_s_cast(VALUE self, VALUE value) {
  if (!is_narray(value) && !is_list(value) && !is_number(value)) {
    value = rb_funcall(self, rb_intern("import"), 1, value);
  }
  VALUE ruby_class = self;
  if (self == narray_class) {
    if (is_narray(value) || holds_objects(value)) {
      return value;
    }
    const DType* plain = dtype_of_plain_numbers(value);
    if (plain == NULL) {
      return rb_funcall(rb_funcall(self, rb_intern("class_for"), 1, value), rb_intern("cast"), 1,
                        value);
    }
    ruby_class = plain->ruby_class;
  }
  return cast_to(ruby_class, dtype_of_class(ruby_class), value);
}

static VALUE narray_s_zeros(int argc, VALUE* argv, VALUE self) {
  return filled(self, argc, argv, INT2FIX(0));
}

static VALUE narray_s_ones(int argc, VALUE* argv, VALUE self) {
  return filled(self, argc, argv, INT2FIX(1));
}

static VALUE narray_s_from_binary(int argc, VALUE* argv, VALUE self) {
  rb_check_arity(argc, 1, 2);
  const DType* dtype = dtype_of_class(self);
  VALUE string = argv[0];
  /* This shares the bytes, and keeps them as they are whatever happens to the original. */
  const VALUE bytes = rb_str_new_frozen(StringValue(string));
  const int64_t length = RSTRING_LEN(bytes);

  Shape shape = {1, {length / dtype->bytes}};
  if (argc == 2 && !NIL_P(argv[1])) {
    shape_from_ruby(1, &argv[1], &shape);
    const int64_t needed = shape_bytes(&shape, dtype->bytes);
    if (length != needed) {
      rb_raise(rb_eArgError,
               "a %" PRIsVALUE " of shape %+" PRIsVALUE " takes %" PRId64
               " bytes, but the String has %" PRId64,
               self, shape_to_ruby(&shape), needed, length);
    }
  } else if (length % dtype->bytes != 0) {
    rb_raise(rb_eArgError,
             "the String has %" PRId64 " bytes, but each element of a %" PRIsVALUE
             " takes %" PRId64,
             length, self, dtype->bytes);
  }
  return uploaded(self, dtype, &shape, bytes);
}

static VALUE narray_initialize_zeros(int argc, VALUE* argv, VALUE self) {
  return narray_initialize(self, filled(rb_obj_class(self), argc, argv, INT2FIX(0)));
}

static VALUE narray_initialize_copy(VALUE self, VALUE original) {
  const VALUE ruby_class = rb_obj_class(self);
  return narray_initialize(self, copied(ruby_class, dtype_of_class(ruby_class), original));
}

void define_creation(VALUE narray) {
  narray_class = narray;
  prepare_nested();
  prepare_scalars();
  rb_define_singleton_method(narray, "[]", narray_s_cast, -2);
  rb_define_singleton_method(narray, "cast", narray_s_cast, 1);
  rb_define_singleton_method(narray, "zeros", narray_s_zeros, -1);
  rb_define_singleton_method(narray, "ones", narray_s_ones, -1);
  rb_define_singleton_method(narray, "from_binary", narray_s_from_binary, -1);
  rb_define_method(narray, "initialize", narray_initialize_zeros, -1);
  rb_define_method(narray, "initialize_copy", narray_initialize_copy, 1);
}
