#include "operations/resampling.h"

#include "base/choice.h"
#include "operations/convolution_options.h"

enum { MOST_AXES = 3 };

/* Each maker uses the fields that it needs. */
typedef struct Resampling {
  skr_array image;
  Shape axes;
  skr_boundary boundary;
  double fill;
  skr_resample_options options;
  Shape extents;
  bool flag; /* to antialias, or to reshape */
  double degrees;
  double matrix[MOST_AXES * MOST_AXES];
  double offset[MOST_AXES];
  skr_array coordinates;
} Resampling;

/* `rules` is [axes, interpolation, boundary, fill, type]. A result of `points` for each of the
 * image's planes may be far larger than the image. */
static VALUE run_resampling(VALUE value, VALUE rules, Maker maker, Resampling* job, double points) {
  static const char* const interpolations[] = {"cubic", "linear", "nearest", NULL};
  const VALUE type = rb_ary_entry(rules, 4);
  axes_from_ruby(rb_ary_entry(rules, 0), &job->axes);
  job->options = (skr_resample_options){
      .size = sizeof job->options,
      .axes = job->axes.extents,
      .interpolation = choice("interpolation", rb_ary_entry(rules, 1), interpolations, 0),
      .has_dtype = 1,
      .dtype = dtype_of_class(type)->code};
  job->boundary = boundary_from_ruby(rb_ary_entry(rules, 2), SKR_BOUNDARY_FILL);
  job->fill = fill_from_ruby(rb_ary_entry(rules, 3));
  NArray* image = narray_contents(&value);
  job->image = image->handle;
  double bytes = (double)image->count * (double)dtype_of_class(type)->bytes;
  for (int32_t i = 0; points >= 0 && i < job->axes.rank; ++i) {
    bytes *= (i == 0 ? points : 1) / (double)image->extents[job->axes.extents[i]];
  }
  const Cost made = {.bytes = bytes > 0 && bytes < 0x1p62 ? (int64_t)bytes : 0};
  const VALUE result = narray_make(type, maker, job, cost_of_both(sliding_cost(image, 64), made));
  RB_GC_GUARD(value);
  return result;
}

/* Gives their product. */
static double read_extents(VALUE list, Resampling* job) {
  shape_from_ruby(1, &list, &job->extents);
  return (double)shape_bytes(&job->extents, 1);
}

static void read_numbers(VALUE list, double* numbers, long most) {
  for (long i = 0; i < RARRAY_LEN(list) && i < most; ++i) {
    numbers[i] = NUM2DBL(rb_ary_entry(list, i));
  }
}

static skr_status make_resized(const void* context, skr_array* result) {
  const Resampling* job = context;
  return skr_resize(job->image, job->axes.rank, job->extents.extents, job->flag, job->boundary,
                    job->fill, &job->options, result);
}

static VALUE native_resize(VALUE native, VALUE image, VALUE extents, VALUE antialias, VALUE rules) {
  (void)native;
  Resampling job = {.flag = RTEST(antialias)};
  return run_resampling(image, rules, make_resized, &job, read_extents(extents, &job));
}

static skr_status make_rotated(const void* context, skr_array* result) {
  const Resampling* job = context;
  return skr_rotate(job->image, job->degrees, job->flag, job->boundary, job->fill, &job->options,
                    result);
}

static VALUE native_rotate(VALUE native, VALUE image, VALUE degrees, VALUE reshape, VALUE rules) {
  (void)native;
  Resampling job = {.degrees = NUM2DBL(degrees), .flag = RTEST(reshape)};
  return run_resampling(image, rules, make_rotated, &job, -1);
}

static skr_status make_warped(const void* context, skr_array* result) {
  const Resampling* job = context;
  return skr_affine_transform(job->image, job->axes.rank, job->matrix, job->offset,
                              job->extents.extents, job->boundary, job->fill, &job->options,
                              result);
}

static VALUE native_affine_transform(VALUE native, VALUE image, VALUE matrix, VALUE offset,
                                     VALUE extents, VALUE rules) {
  (void)native;
  Resampling job = {0};
  read_numbers(matrix, job.matrix, (long)MOST_AXES * MOST_AXES);
  read_numbers(offset, job.offset, MOST_AXES);
  return run_resampling(image, rules, make_warped, &job, read_extents(extents, &job));
}

static skr_status make_sampled(const void* context, skr_array* result) {
  const Resampling* job = context;
  return skr_map_coordinates(job->image, job->coordinates, job->boundary, job->fill, &job->options,
                             result);
}

static VALUE native_map_coordinates(VALUE native, VALUE image, VALUE coordinates, VALUE rules) {
  (void)native;
  const NArray* points = narray_contents(&coordinates);
  Resampling job = {.coordinates = points->handle};
  const VALUE result = run_resampling(image, rules, make_sampled, &job, (double)points->count);
  RB_GC_GUARD(coordinates);
  return result;
}

void define_resampling(VALUE native) {
  rb_define_singleton_method(native, "resize", native_resize, 4);
  rb_define_singleton_method(native, "rotate", native_rotate, 4);
  rb_define_singleton_method(native, "affine_transform", native_affine_transform, 5);
  rb_define_singleton_method(native, "map_coordinates", native_map_coordinates, 3);
}
