#include "operations/filter.h"

#include "operations/convolution_options.h"

/* Each maker uses the fields that it needs. */
typedef struct Filter {
  skr_array image;
  Shape axes;
  skr_boundary boundary;
  double fill;
  skr_dtype dtype;
  double sigmas[SKR_MAX_RANK];
  Shape reaches; /* the radii or the sides */
  int64_t axis;
} Filter;

/* `keywords` is a Hash that may have `boundary:`, `fill:` and `type:`. */
static Filter filter_from_ruby(VALUE axes, VALUE keywords) {
  const ID names[] = {rb_intern("boundary"), rb_intern("fill"), rb_intern("type")};
  VALUE values[] = {Qundef, Qundef, Qundef};
  Check_Type(keywords, T_HASH);
  rb_get_kwargs(keywords, names, 0, 3, values);
  const bool has_type = values[2] != Qundef && !NIL_P(values[2]);
  Filter filter = {.boundary = boundary_from_ruby(values[0], SKR_BOUNDARY_SYMMETRIC),
                   .fill = fill_from_ruby(values[1]),
                   .dtype = has_type ? dtype_of_class(values[2])->code : SKR_FILTERED_TYPE};
  axes_from_ruby(axes, &filter.axes);
  return filter;
}

static VALUE run_filter(VALUE value, Maker maker, Filter filter, double taps) {
  NArray* image = narray_contents(&value);
  filter.image = image->handle;
  const VALUE result = narray_make(Qnil, maker, &filter, sliding_cost(image, taps));
  RB_GC_GUARD(value);
  return result;
}

static skr_status make_gaussian(const void* context, skr_array* result) {
  const Filter* filter = context;
  return skr_gaussian_filter_axes(filter->image, filter->axes.rank, filter->axes.extents,
                                  filter->sigmas, filter->reaches.extents, filter->boundary,
                                  filter->fill, filter->dtype, result);
}

/* There is a sigma and a radius for each axis. A radius of -1 is the usual one. */
static VALUE native_gaussian_filter(VALUE native, VALUE image, VALUE axes, VALUE sigmas,
                                    VALUE radii, VALUE keywords) {
  (void)native;
  Filter filter = filter_from_ruby(axes, keywords);
  axes_from_ruby(radii, &filter.reaches);
  Check_Type(sigmas, T_ARRAY);
  double taps = 0;
  for (int32_t i = 0; i < filter.axes.rank; ++i) {
    const VALUE sigma = rb_ary_entry(sigmas, i);
    if (!is_number(sigma)) {
      rb_raise(rb_eTypeError, "sigma must be a real number, not %+" PRIsVALUE, sigma);
    }
    filter.sigmas[i] = NUM2DBL(sigma);
    const int64_t radius = filter.reaches.extents[i];
    taps += 1 + 2 * (radius < 0 ? 4 * filter.sigmas[i] : (double)radius);
  }
  return run_filter(image, make_gaussian, filter, taps);
}

static skr_status make_box(const void* context, skr_array* result) {
  const Filter* filter = context;
  return skr_box_filter_axes(filter->image, filter->axes.rank, filter->axes.extents,
                             filter->reaches.extents, filter->boundary, filter->fill, filter->dtype,
                             result);
}

static VALUE native_box_filter(VALUE native, VALUE image, VALUE axes, VALUE sides, VALUE keywords) {
  (void)native;
  Filter filter = filter_from_ruby(axes, keywords);
  axes_from_ruby(sides, &filter.reaches);
  double taps = 0;
  for (int32_t i = 0; i < filter.reaches.rank; ++i) {
    taps += (double)filter.reaches.extents[i];
  }
  return run_filter(image, make_box, filter, taps);
}

static skr_status make_sobel(const void* context, skr_array* result) {
  const Filter* filter = context;
  return skr_sobel_filter_axes(filter->image, filter->axes.rank, filter->axes.extents, filter->axis,
                               filter->boundary, filter->fill, filter->dtype, result);
}

static VALUE native_sobel_filter(VALUE native, VALUE image, VALUE axes, VALUE axis,
                                 VALUE keywords) {
  (void)native;
  Filter filter = filter_from_ruby(axes, keywords);
  filter.axis = NUM2LL(axis);
  return run_filter(image, make_sobel, filter, 3.0 * filter.axes.rank);
}

void define_filters(VALUE native) {
  rb_define_module_function(native, "gaussian_filter", native_gaussian_filter, 5);
  rb_define_module_function(native, "box_filter", native_box_filter, 4);
  rb_define_module_function(native, "sobel_filter", native_sobel_filter, 4);
}
