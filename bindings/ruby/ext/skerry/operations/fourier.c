#include "operations/fourier.h"

#include "arrays/narray.h"
#include "base/choice.h"

typedef struct Transform {
  skr_array array;
  skr_fft_kind kind;
  skr_fft_options options;
} Transform;

static skr_status make_transform(const void* context, skr_array* result) {
  const Transform* transform = context;
  return skr_fft(transform->kind, transform->array, &transform->options, result);
}

/* Padding can make the result far larger than the array. */
static Cost transform_cost(NArray* array, const skr_fft_options* options) {
  double bytes = (double)array->count * (double)complex_type_of(array->dtype)->bytes;
  for (int32_t i = 0; options->lengths != NULL && i < options->axis_count; ++i) {
    bytes *= (double)options->lengths[i] / (double)array->extents[options->axes[i]];
  }
  const Cost result = {.bytes = bytes > 0 && bytes < 0x1p62 ? (int64_t)bytes : 0};
  return cost_of_both(evaluation_cost(array), result);
}

/* The axes are counted from the first. `lengths` is nil, or has one for each. */
static VALUE native_fft(VALUE native, VALUE kind, VALUE value, VALUE axes, VALUE lengths,
                        VALUE norm) {
  (void)native;
  static const char* const kinds[] = {"fft", "ifft", "rfft", "irfft", NULL};
  static const char* const norms[] = {"backward", "ortho", "forward", NULL};
  Shape axis_list;
  Shape length_list;
  axes_from_ruby(axes, &axis_list);
  Transform transform = {.kind = choice("kind", kind, kinds, 0),
                         .options = {.size = sizeof transform.options,
                                     .axes = axis_list.extents,
                                     .axis_count = axis_list.rank,
                                     .norm = choice("norm", norm, norms, 0)}};
  if (!NIL_P(lengths)) {
    shape_from_ruby(1, &lengths, &length_list);
    transform.options.lengths = length_list.extents;
  }
  NArray* array = narray_contents(&value);
  transform.array = array->handle;
  const VALUE result =
      narray_make(Qnil, make_transform, &transform, transform_cost(array, &transform.options));
  RB_GC_GUARD(value);
  return result;
}

typedef struct Frequencies {
  skr_dtype dtype;
  int64_t length;
  double spacing;
  bool real;
} Frequencies;

static skr_status make_frequencies(const void* context, skr_array* result) {
  const Frequencies* asked = context;
  return skr_fft_frequencies(asked->dtype, asked->length, asked->spacing, asked->real,
                             SKR_DEVICE_DEFAULT, result);
}

static VALUE native_frequencies(VALUE native, VALUE type, VALUE length, VALUE spacing, VALUE real) {
  (void)native;
  const DType* dtype = dtype_of_class(type);
  Shape shape;
  shape_from_ruby(1, &length, &shape);
  const Frequencies asked = {dtype->code, shape.extents[0], NUM2DBL(spacing), RTEST(real)};
  return narray_make(type, make_frequencies, &asked,
                     (Cost){.bytes = shape_bytes(&shape, dtype->bytes)});
}

typedef struct Shift {
  skr_array array;
  Shape axes;
  bool inverse;
} Shift;

static skr_status make_shifted(const void* context, skr_array* result) {
  const Shift* shift = context;
  return skr_fft_shift(shift->array, shift->axes.rank, shift->axes.extents, shift->inverse, result);
}

static VALUE native_fft_shift(VALUE native, VALUE value, VALUE axes, VALUE inverse) {
  (void)native;
  Shift shift = {.inverse = RTEST(inverse)};
  axes_from_ruby(axes, &shift.axes);
  const VALUE type = rb_obj_class(value);
  NArray* array = narray_contents(&value);
  shift.array = array->handle;
  const VALUE result = narray_make(type, make_shifted, &shift, evaluation_cost(array));
  RB_GC_GUARD(value);
  return result;
}

void define_fourier(VALUE native) {
  rb_define_singleton_method(native, "fft", native_fft, 5);
  rb_define_singleton_method(native, "frequencies", native_frequencies, 4);
  rb_define_singleton_method(native, "fft_shift", native_fft_shift, 3);
}
