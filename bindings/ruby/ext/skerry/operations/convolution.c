#include "operations/convolution.h"

#include "conversion/creation.h"
#include "conversion/nested.h"
#include "operations/convolution_options.h"
#include "operations/filter.h"

typedef struct Convolution {
  bool flip;
  int mask_count; /* 2 for a column and a row */
  bool takes_axes;
  Shape axes; /* none for the last ones */
  skr_array image;
  skr_array masks[2];
  skr_convolve_options options;
} Convolution;

static skr_status make_convolution(const void* context, skr_array* result) {
  const Convolution* work = context;
  if (work->takes_axes) {
    return (work->flip ? skr_convolve : skr_correlate)(
        work->image, work->masks[0], work->axes.rank,
        work->axes.rank > 0 ? work->axes.extents : NULL, &work->options, result);
  }
  if (work->mask_count == 1) {
    return (work->flip ? skr_convolve2d : skr_correlate2d)(work->image, work->masks[0],
                                                           &work->options, result);
  }
  return (work->flip ? skr_convolve2d_separable : skr_correlate2d_separable)(
      work->image, work->masks[0], work->masks[1], &work->options, result);
}

static skr_convolve_options options_from_ruby(VALUE keywords, bool separable, bool integers) {
  enum { MODE, BOUNDARY, FILL, METHOD, COUNT };
  const ID names[COUNT] = {rb_intern("mode"), rb_intern("boundary"), rb_intern("fill"),
                           rb_intern("method")};
  VALUE values[COUNT] = {Qundef, Qundef, Qundef, Qundef};
  rb_get_kwargs(keywords, names, 0, separable ? METHOD : COUNT, values);
  const double fill = fill_from_ruby(values[FILL]);
  if (integers && values[FILL] != Qundef && RB_INTEGER_TYPE_P(values[FILL]) &&
      !RTEST(rb_equal(values[FILL], DBL2NUM(fill)))) {
    rb_raise(rb_eRangeError, "a fill must be exact as a Float, which %+" PRIsVALUE " isn't",
             values[FILL]);
  }
  return (skr_convolve_options){.size = sizeof(skr_convolve_options),
                                .mode = mode_from_ruby(values[MODE]),
                                .boundary = boundary_from_ruby(values[BOUNDARY], SKR_BOUNDARY_FILL),
                                .fill = fill,
                                .method = method_from_ruby(values[METHOD])};
}

/* A Ruby Array takes the precision of a float or complex image, and otherwise the type that its
 * numbers need. */
static VALUE mask_from_ruby(VALUE mask, const DType* image_type) {
  if (is_narray(mask)) {
    return mask;
  }
  if (is_inexact_type(image_type)) {
    const DType* dtype = dtype_of_plain_numbers(mask) ? real_type_of(image_type) : image_type;
    dtype = holds_complex(mask) ? complex_type_of(dtype) : dtype;
    return cast_to(dtype->ruby_class, dtype, mask);
  }
  return rb_funcall(rb_class_superclass(image_type->ruby_class), rb_intern("cast"), 1, mask);
}

static VALUE run_convolution(Convolution work, VALUE self, VALUE* masks, VALUE keywords) {
  const DType* dtype = narray_of(self)->dtype;
  const bool separable = work.mask_count == 2;
  bool integers = !is_inexact_type(dtype);
  Cost cost = {0};
  double taps = 0;
  for (int i = 0; i < work.mask_count; ++i) {
    masks[i] = mask_from_ruby(masks[i], dtype);
    NArray* mask = narray_contents(&masks[i]);
    work.masks[i] = mask->handle;
    integers = integers && !is_inexact_type(mask->dtype);
    cost = cost_of_both(cost, evaluation_cost(mask));
    taps += (double)mask->count;
  }
  work.options = options_from_ruby(keywords, separable, integers);
  NArray* image = narray_contents(&self);
  work.image = image->handle;

  cost = cost_of_both(cost, sliding_cost(image, taps));
  const VALUE result = narray_make(Qnil, make_convolution, &work, cost);
  RB_GC_GUARD(self);
  RB_GC_GUARD(masks[0]);
  RB_GC_GUARD(masks[1]);
  return result;
}

static VALUE convolve(Convolution work, int argc, const VALUE* argv, VALUE self) {
  VALUE masks[2] = {Qnil, Qnil};
  VALUE keywords = Qnil;
  if (work.mask_count == 2) {
    rb_scan_args(argc, argv, "2:", &masks[0], &masks[1], &keywords);
  } else {
    rb_scan_args(argc, argv, "1:", &masks[0], &keywords);
  }
  return run_convolution(work, self, masks, keywords);
}

/* `axes` is nil for the last ones, and `keywords` is a Hash. */
static VALUE native_correlate(VALUE native, VALUE image, VALUE mask, VALUE axes, VALUE flip,
                              VALUE keywords) {
  (void)native;
  Convolution work = {.flip = RTEST(flip), .mask_count = 1, .takes_axes = true};
  if (!NIL_P(axes)) {
    axes_from_ruby(axes, &work.axes);
  }
  Check_Type(keywords, T_HASH);
  VALUE masks[2] = {mask, Qnil};
  return run_convolution(work, image, masks, keywords);
}

static VALUE narray_correlate2d(int argc, VALUE* argv, VALUE self) {
  return convolve((Convolution){.mask_count = 1}, argc, argv, self);
}

static VALUE narray_convolve2d(int argc, VALUE* argv, VALUE self) {
  return convolve((Convolution){.flip = true, .mask_count = 1}, argc, argv, self);
}

static VALUE narray_correlate2d_separable(int argc, VALUE* argv, VALUE self) {
  return convolve((Convolution){.mask_count = 2}, argc, argv, self);
}

static VALUE narray_convolve2d_separable(int argc, VALUE* argv, VALUE self) {
  return convolve((Convolution){.flip = true, .mask_count = 2}, argc, argv, self);
}

void define_convolution(VALUE narray, VALUE native) {
  rb_define_method(narray, "correlate2d", narray_correlate2d, -1);
  rb_define_method(narray, "convolve2d", narray_convolve2d, -1);
  rb_define_method(narray, "correlate2d_separable", narray_correlate2d_separable, -1);
  rb_define_method(narray, "convolve2d_separable", narray_convolve2d_separable, -1);
  rb_define_module_function(native, "correlate", native_correlate, 5);
  define_filters(native);
}
