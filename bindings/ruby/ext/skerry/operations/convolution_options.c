#include "operations/convolution_options.h"

#include "base/choice.h"

/* Multiply-adds. A small image with a large mask can keep a core busy for long. */
enum { SLOW_PRODUCTS = 1 << 20 };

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
