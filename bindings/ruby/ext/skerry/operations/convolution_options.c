#include "operations/convolution_options.h"

/* Multiply-adds. A small image with a large mask can keep a core busy for long. */
enum { SLOW_PRODUCTS = 1 << 20 };

/* The position of the Symbol `value` among `names`, which end with NULL. */
static int32_t choice(const char* keyword, VALUE value, const char* const* names, int32_t usual) {
  if (value == Qundef) {
    return usual;
  }
  for (int32_t i = 0; names[i] != NULL; ++i) {
    if (value == ID2SYM(rb_intern(names[i]))) {
      return i;
    }
  }
  const VALUE list = rb_sprintf(":%s", names[0]);
  for (int32_t i = 1; names[i] != NULL; ++i) {
    rb_str_catf(list, "%s:%s", names[i + 1] == NULL ? " or " : ", ", names[i]);
  }
  rb_raise(rb_eArgError, "%s must be %" PRIsVALUE ", not %+" PRIsVALUE, keyword, list, value);
}

/* Each list is in the order of its C type. */

skr_mode mode_from_ruby(VALUE mode) {
  static const char* const names[] = {"full", "same", "valid", NULL};
  return choice("mode", mode, names, SKR_MODE_FULL);
}

skr_method method_from_ruby(VALUE method) {
  static const char* const names[] = {"auto", "direct", "fft", NULL};
  return choice("method", method, names, SKR_METHOD_AUTO);
}

skr_boundary boundary_from_ruby(VALUE boundary, skr_boundary usual) {
  static const char* const names[] = {"fill", "wrap", "symmetric", "nearest", "mirror", NULL};
  return choice("boundary", boundary, names, usual);
}

double fill_from_ruby(VALUE fill) {
  if (fill != Qundef && !is_number(fill)) {
    rb_raise(rb_eTypeError, "fill must be a real number, not %+" PRIsVALUE, fill);
  }
  return fill == Qundef ? 0 : NUM2DBL(fill);
}

Cost sliding_cost(NArray* image, double taps) {
  /* Making the mask takes time even for an empty image. */
  const Cost sums = {.slow = ((double)image->count + 1) * taps > SLOW_PRODUCTS};
  return cost_of_both(sums, evaluation_cost(image));
}
