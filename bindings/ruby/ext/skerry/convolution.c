#include "convolution.h"

#include "creation.h"
#include "narray.h"

/* Multiply-adds. A small image with a large mask can keep a core busy for long. */
enum { SLOW_PRODUCTS = 1 << 20 };

typedef skr_status (*Slide)(skr_array, skr_array, const skr_convolve_options*, skr_array*);

typedef struct Convolution {
  Slide slide;
  skr_array image;
  skr_array mask;
  skr_convolve_options options;
} Convolution;

static skr_status make_convolution(const void* context, skr_array* result) {
  const Convolution* convolution = context;
  return convolution->slide(convolution->image, convolution->mask, &convolution->options, result);
}

static skr_mode mode_from_ruby(VALUE mode) {
  if (mode == Qundef || mode == ID2SYM(rb_intern("full"))) {
    return SKR_MODE_FULL;
  }
  if (mode == ID2SYM(rb_intern("same"))) {
    return SKR_MODE_SAME;
  }
  if (mode == ID2SYM(rb_intern("valid"))) {
    return SKR_MODE_VALID;
  }
  rb_raise(rb_eArgError, "mode must be :full, :same or :valid, not %+" PRIsVALUE, mode);
}

static skr_convolve_options options_from_ruby(VALUE keywords) {
  const ID name = rb_intern("mode");
  VALUE mode = Qundef;
  rb_get_kwargs(keywords, &name, 0, 1, &mode);
  return (skr_convolve_options){.size = sizeof(skr_convolve_options), .mode = mode_from_ruby(mode)};
}

static VALUE convolve(Slide slide, int argc, const VALUE* argv, VALUE self) {
  VALUE weights = Qnil;
  VALUE keywords = Qnil;
  rb_scan_args(argc, argv, "1:", &weights, &keywords);
  const skr_convolve_options options = options_from_ruby(keywords);
  if (!is_narray(weights)) {
    const DType* dtype = narray_of(self)->dtype;
    dtype = dtype->kind == KIND_FLOAT ? dtype : dtype_of_code(SKR_F64);
    weights = cast_to(dtype->ruby_class, dtype, weights);
  }
  NArray* image = narray_contents(&self);
  NArray* mask = narray_contents(&weights);

  Cost cost = evaluation_cost(image);
  cost.slow |=
      evaluation_cost(mask).slow || (double)image->count * (double)mask->count > SLOW_PRODUCTS;
  const Convolution convolution = {slide, image->handle, mask->handle, options};
  const VALUE result = narray_make(Qnil, make_convolution, &convolution, cost);
  RB_GC_GUARD(self);
  RB_GC_GUARD(weights);
  return result;
}

static VALUE narray_correlate2d(int argc, VALUE* argv, VALUE self) {
  return convolve(skr_correlate2d, argc, argv, self);
}

static VALUE narray_convolve2d(int argc, VALUE* argv, VALUE self) {
  return convolve(skr_convolve2d, argc, argv, self);
}

void define_convolution(VALUE narray) {
  rb_define_method(narray, "correlate2d", narray_correlate2d, -1);
  rb_define_method(narray, "convolve2d", narray_convolve2d, -1);
}
