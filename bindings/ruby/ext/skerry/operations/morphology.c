#include "operations/morphology.h"

#include "arrays/results.h"
#include "base/choice.h"
#include "operations/convolution_options.h"

/* The operations that come after skr_morphology's. */
enum { MAXIMUM = SKR_MORPHOLOGY_CLOSING + 1, PERCENTILE };

typedef struct Picking {
  int operation;
  skr_array image;
  skr_footprint footprint;
  double percent;
  int64_t iterations;
  skr_boundary boundary;
  double fill;
  skr_dtype type;
} Picking;

static skr_status make_picked(const void* context, skr_array* result) {
  const Picking* job = context;
  switch (job->operation) {
    case PERCENTILE:
      return skr_percentile_filter(job->image, job->percent, &job->footprint, job->boundary,
                                   job->fill, job->type, result);
    case MAXIMUM:
      return skr_maximum_filter(job->image, &job->footprint, job->boundary, job->fill, job->type,
                                result);
    default:
      return skr_morph(job->operation, job->image, &job->footprint, job->iterations, job->boundary,
                       job->fill, job->type, result);
  }
}

/* `amount` is the percentile, or else the iterations. `sides` and `mask` may be nil. */
static VALUE native_pick(VALUE native, VALUE operation, VALUE amount, VALUE image, VALUE axes,
                         VALUE sides, VALUE mask, VALUE boundary, VALUE fill, VALUE type) {
  (void)native;
  static const char* const operations[] = {"erode",   "dilate",     "opening", "closing",
                                           "maximum", "percentile", NULL};
  Shape axis_list;
  Shape side_list = {0};
  axes_from_ruby(axes, &axis_list);
  Picking job = {.operation = choice("operation", operation, operations, PERCENTILE),
                 .footprint = {.size = sizeof job.footprint,
                               .axis_count = axis_list.rank,
                               .axes = axis_list.extents},
                 .iterations = 1,
                 .boundary = boundary_from_ruby(boundary, SKR_BOUNDARY_SYMMETRIC),
                 .fill = fill_from_ruby(fill),
                 .type = dtype_of_class(type)->code};
  if (job.operation == PERCENTILE) {
    job.percent = NUM2DBL(amount);
  } else {
    job.iterations = NUM2LL(amount);
  }
  double taps = NIL_P(mask) ? 8 : (double)narray_of(mask)->count;
  if (!NIL_P(sides)) {
    axes_from_ruby(sides, &side_list);
    job.footprint.sides = side_list.extents;
    for (int i = 0; i < side_list.rank; ++i) {
      taps *= (double)side_list.extents[i];
    }
  }
  Cost cost = sliding_cost(narray_contents(&image), taps * (double)job.iterations);
  job.image = optional_operand(&image, &cost);
  job.footprint.mask = optional_operand(&mask, &cost);
  const VALUE result = narray_make(Qnil, make_picked, &job, cost);
  RB_GC_GUARD(image);
  RB_GC_GUARD(mask);
  return result;
}

void define_morphology(VALUE native) { rb_define_singleton_method(native, "pick", native_pick, 9); }
