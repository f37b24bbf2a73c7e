#include "operations/filter.h"

#include "operations/convolution_options.h"

/* Each maker uses the fields that it needs. */
typedef struct Filter {
  skr_array image;
  skr_boundary boundary;
  double fill;
  double sigma;
  int64_t radius;
  int64_t rows;
  int64_t columns;
  int64_t axis;
} Filter;

/* Reads `boundary:` and `fill:`, and `radius:` too if there is somewhere to put it. */
static Filter filter_from_ruby(VALUE keywords, VALUE* radius) {
  const ID names[] = {rb_intern("boundary"), rb_intern("fill"), rb_intern("radius")};
  VALUE values[] = {Qundef, Qundef, Qundef};
  rb_get_kwargs(keywords, names, 0, radius == NULL ? 2 : 3, values);
  if (radius != NULL && values[2] != Qundef) {
    *radius = values[2];
  }
  return (Filter){.boundary = boundary_from_ruby(values[0], SKR_BOUNDARY_SYMMETRIC),
                  .fill = fill_from_ruby(values[1])};
}

/* Ruby's own conversion would take 2.5 for 2. */
static int64_t whole(const char* what, VALUE value) {
  if (!RB_INTEGER_TYPE_P(value)) {
    rb_raise(rb_eTypeError, "%s must be an Integer, not %+" PRIsVALUE, what, value);
  }
  return NUM2LL(value);
}

static VALUE run_filter(VALUE self, Maker maker, Filter filter, double taps) {
  NArray* image = narray_contents(&self);
  filter.image = image->handle;
  const VALUE result = narray_make(Qnil, maker, &filter, sliding_cost(image, taps));
  RB_GC_GUARD(self);
  return result;
}

static skr_status make_gaussian(const void* context, skr_array* result) {
  const Filter* filter = context;
  return skr_gaussian_filter(filter->image, filter->sigma, filter->radius, filter->boundary,
                             filter->fill, result);
}

static VALUE narray_gaussian_filter(int argc, VALUE* argv, VALUE self) {
  (void)narray_of(self);
  VALUE sigma = Qnil;
  VALUE radius = Qnil;
  VALUE keywords = Qnil;
  rb_scan_args(argc, argv, "1:", &sigma, &keywords);
  Filter filter = filter_from_ruby(keywords, &radius);
  if (!is_number(sigma)) {
    rb_raise(rb_eTypeError, "sigma must be a real number, not %+" PRIsVALUE, sigma);
  }
  filter.sigma = NUM2DBL(sigma);
  filter.radius = NIL_P(radius) ? -1 : whole("the radius", radius);
  if (!NIL_P(radius) && filter.radius < 0) {
    rb_raise(rb_eArgError, "the radius must be at least 0, not %" PRIsVALUE, radius);
  }
  const double reach = NIL_P(radius) ? 4 * filter.sigma : (double)filter.radius;
  return run_filter(self, make_gaussian, filter, 4 * reach + 2);
}

static skr_status make_box(const void* context, skr_array* result) {
  const Filter* filter = context;
  return skr_box_filter(filter->image, filter->rows, filter->columns, filter->boundary,
                        filter->fill, result);
}

static VALUE narray_box_filter(int argc, VALUE* argv, VALUE self) {
  (void)narray_of(self);
  VALUE rows = Qnil;
  VALUE columns = Qnil;
  VALUE keywords = Qnil;
  rb_scan_args(argc, argv, "11:", &rows, &columns, &keywords);
  Filter filter = filter_from_ruby(keywords, NULL);
  filter.rows = whole("a box's side", rows);
  filter.columns = NIL_P(columns) ? filter.rows : whole("a box's side", columns);
  return run_filter(self, make_box, filter, (double)filter.rows + (double)filter.columns);
}

static skr_status make_sobel(const void* context, skr_array* result) {
  const Filter* filter = context;
  return skr_sobel_filter(filter->image, filter->axis, filter->boundary, filter->fill, result);
}

static VALUE narray_sobel_filter(int argc, VALUE* argv, VALUE self) {
  (void)narray_of(self);
  VALUE axis = Qnil;
  VALUE keywords = Qnil;
  rb_scan_args(argc, argv, "01:", &axis, &keywords);
  Filter filter = filter_from_ruby(keywords, NULL);
  filter.axis = NIL_P(axis) ? -1 : whole("the axis", axis);
  return run_filter(self, make_sobel, filter, 6);
}

void define_filters(VALUE narray) {
  rb_define_method(narray, "gaussian_filter", narray_gaussian_filter, -1);
  rb_define_method(narray, "box_filter", narray_box_filter, -1);
  rb_define_method(narray, "sobel_filter", narray_sobel_filter, -1);
}
