#include "operations/sequences.h"

#include "arrays/narray.h"

/* Each maker uses the fields that it needs. */
typedef struct Rule {
  skr_dtype dtype;
  Shape shape;
  Element start, step;
  double first, last;
  int64_t offset;
  skr_distribution distribution;
  uint64_t seed, skip;
  skr_device device;
} Rule;

/* It allocates nothing yet, but a large one may be what starts the GPU. */
static VALUE follow(Rule* rule, VALUE type, VALUE extents, Maker maker) {
  const DType* dtype = dtype_of_class(type);
  rule->dtype = dtype->code;
  shape_from_ruby(1, &extents, &rule->shape);
  return narray_make(type, maker, rule, (Cost){.bytes = shape_bytes(&rule->shape, dtype->bytes)});
}

static skr_status make_sequence(const void* context, skr_array* result) {
  const Rule* rule = context;
  return skr_array_sequence(rule->dtype, rule->shape.rank, rule->shape.extents, &rule->start,
                            &rule->step, rule->device, result);
}

static VALUE native_sequence(VALUE native, VALUE type, VALUE shape, VALUE start, VALUE step) {
  (void)native;
  const DType* dtype = dtype_of_class(type);
  Rule rule = {.start = element_from_ruby(dtype, start),
               .step = element_from_ruby(dtype, step),
               .device = SKR_DEVICE_DEFAULT};
  return follow(&rule, type, shape, make_sequence);
}

/* Each element's own position, as an Int64 array that stays on the CPU. */
static VALUE native_host_positions(VALUE native, VALUE shape) {
  (void)native;
  Rule rule = {.step = {.low = 1}, .device = SKR_DEVICE_CPU};
  return follow(&rule, dtype_of_code(SKR_I64)->ruby_class, shape, make_sequence);
}

static skr_status make_linspace(const void* context, skr_array* result) {
  const Rule* rule = context;
  return skr_array_linspace(rule->dtype, rule->first, rule->last, rule->shape.extents[0],
                            SKR_DEVICE_DEFAULT, result);
}

static VALUE native_linspace(VALUE native, VALUE type, VALUE first, VALUE last, VALUE count) {
  (void)native;
  Rule rule = {.first = NUM2DBL(first), .last = NUM2DBL(last)};
  return follow(&rule, type, rb_ary_new_from_args(1, count), make_linspace);
}

static skr_status make_eye(const void* context, skr_array* result) {
  const Rule* rule = context;
  return skr_array_eye(rule->dtype, rule->shape.extents[0], rule->shape.extents[1], rule->offset,
                       SKR_DEVICE_DEFAULT, result);
}

static VALUE native_eye(VALUE native, VALUE type, VALUE rows, VALUE columns, VALUE offset) {
  (void)native;
  Rule rule = {.offset = NUM2LL(offset)};
  return follow(&rule, type, rb_assoc_new(rows, columns), make_eye);
}

static skr_status make_random(const void* context, skr_array* result) {
  const Rule* rule = context;
  return skr_array_random(rule->distribution, rule->dtype, rule->shape.rank, rule->shape.extents,
                          rule->seed, rule->skip, SKR_DEVICE_DEFAULT, result);
}

/* The process's one generator: the seed, and how much of its sequence is used. */
static _Atomic uint64_t current_seed;
static _Atomic uint64_t used;

static VALUE native_seed(VALUE native, VALUE seed) {
  (void)native;
  current_seed = NUM2ULL(seed);
  used = 0;
  return Qnil;
}

/* The distribution is :uniform or :normal. */
static VALUE native_random(VALUE native, VALUE type, VALUE shape, VALUE distribution) {
  (void)native;
  Shape extents;
  shape_from_ruby(1, &shape, &extents);
  const int64_t count = shape_bytes(&extents, 1);
  Rule rule = {
      .distribution = distribution == ID2SYM(rb_intern("normal")) ? SKR_NORMAL : SKR_UNIFORM,
      .seed = current_seed,
      .skip = atomic_fetch_add(&used, (uint64_t)count)};
  return follow(&rule, type, shape, make_random);
}

void define_sequences(VALUE native) {
  rb_define_singleton_method(native, "sequence", native_sequence, 4);
  rb_define_singleton_method(native, "host_positions", native_host_positions, 1);
  rb_define_singleton_method(native, "linspace", native_linspace, 4);
  rb_define_singleton_method(native, "eye", native_eye, 4);
  rb_define_singleton_method(native, "seed", native_seed, 1);
  rb_define_singleton_method(native, "random", native_random, 3);
}
