/* A native gem for the tests of Numo's C API. It declares what it uses by byte offsets of its own,
 * as measured in gems that were built against Numo, so it shares no mistake with numo_api/abi.h. */
#include <ruby.h>
#include <stdbool.h>

#define FIELD(type, pointer, offset) (*(type*)((char*)(pointer) + (offset)))

typedef struct In {
  VALUE type;
  int rank;
} In;
typedef struct Out {
  VALUE type;
  int rank;
  size_t* extents;
} Out;
typedef struct Spec {
  void (*body)(void* loop);
  unsigned flags;
  int in_count, out_count;
  In* in;
  Out* out;
} Spec;
enum { RUNS = 3, IN_PLACE = 16, FLAT_REDUCE = 64, EXTRACT = 128, CUMULATE = 256 };

extern const rb_data_type_t na_data_type;
extern VALUE rb_mNumo, numo_cDFloat, numo_cBit, numo_cRObject, nary_eValueError;
extern VALUE sym_reduce, sym_init, sym_option;
VALUE nary_new(VALUE type, int rank, size_t* extents);
VALUE nary_dup(VALUE array);
VALUE nary_check_contiguous(VALUE array);
char* nary_get_pointer_for_read(VALUE array);
char* nary_get_pointer_for_write(VALUE array);
char* nary_get_pointer_for_read_write(VALUE array);
size_t nary_get_offset(VALUE array);
VALUE na_ndloop(Spec* spec, int count, ...);
VALUE na_ndloop3(Spec* spec, void* context, int count, ...);
VALUE nary_reduce_dimension(int argc, VALUE* argv, int count, VALUE* arrays, Spec* spec,
                            void (*body_for_nan)(void*));

static void* header(VALUE array) { return rb_check_typeddata(array, &na_data_type); }
static size_t size_of(VALUE array) { return FIELD(size_t, header(array), 8); }
static void* argument(void* loop, int i) { return FIELD(char*, loop, 16) + (ptrdiff_t)48 * i; }
static size_t count(void* loop) { return FIELD(size_t*, loop, 8)[0]; }
static size_t extent(void* loop, int i, int axis) {
  return FIELD(size_t*, argument(loop, i), 32)[axis];
}

/* In bytes, or in bits for a Bit. */
static ptrdiff_t place(void* loop, int i, size_t element) {
  void* walk = FIELD(void*, argument(loop, i), 40);
  return FIELD(ptrdiff_t, walk, 0) + (ptrdiff_t)element * FIELD(ptrdiff_t, walk, 8);
}

static char* base(void* loop, int i) { return FIELD(char*, argument(loop, i), 16); }

static double* at(void* loop, int i, size_t element) {
  return (double*)(base(loop, i) + place(loop, i, element));
}

static VALUE describe(VALUE self, VALUE array) {
  (void)self;
  void* fields = header(array);
  const VALUE shape = rb_ary_new();
  for (int axis = 0; axis < FIELD(unsigned char, fields, 0); ++axis) {
    rb_ary_push(shape, SIZET2NUM(FIELD(size_t*, fields, 16)[axis]));
  }
  return rb_ary_new_from_args(
      5, shape, SIZET2NUM(size_of(array)), INT2FIX(FIELD(unsigned short, fields, 4)),
      FIELD(unsigned char, fields, 3) & 2 ? Qtrue : Qfalse, nary_check_contiguous(array));
}

static VALUE bytes(VALUE self, VALUE array, VALUE length) {
  (void)self;
  return rb_str_new(nary_get_pointer_for_read(array) + nary_get_offset(array), NUM2LONG(length));
}

static VALUE set_first_byte(VALUE self, VALUE array, VALUE byte) {
  (void)self;
  *nary_get_pointer_for_read_write(array) = (char)NUM2INT(byte);
  return array;
}

static VALUE count_up(VALUE self, VALUE length) {
  (void)self;
  size_t extents[] = {NUM2SIZET(length)};
  const VALUE array = nary_new(numo_cDFloat, 1, extents);
  double* data = (double*)nary_get_pointer_for_write(array);
  for (size_t i = 0; i < extents[0]; ++i) {
    data[i] = (double)i;
  }
  return array;
}

/* Adds 1 to each element and yields, again and again through one pointer, as an optimiser does. */
static VALUE iterate(VALUE self, VALUE array, VALUE steps) {
  (void)self;
  double* data = (double*)nary_get_pointer_for_read_write(array);
  for (int step = 0; step < NUM2INT(steps); ++step) {
    for (size_t i = 0; i < size_of(array); ++i) {
      data[i] += 1;
    }
    rb_yield(array);
  }
  return (char*)data == nary_get_pointer_for_read(array) ? Qtrue : Qfalse;
}

/* Takes a pointer to a new copy on each step, and yields. */
static VALUE churn(VALUE self, VALUE array, VALUE steps) {
  (void)self;
  for (int step = 0; step < NUM2INT(steps); ++step) {
    array = nary_dup(array);
    *(double*)nary_get_pointer_for_read_write(array) += 1;
    rb_yield(INT2FIX(step));
  }
  return array;
}

static VALUE keywords(int argc, VALUE* argv, VALUE self) {
  (void)self;
  return rb_assoc_new(rb_ary_new_from_values(argc, argv), rb_keyword_given_p() ? Qtrue : Qfalse);
}

static void add_scaled_body(void* loop) {
  const double scale = NUM2DBL(FIELD(VALUE, loop, 24));
  for (size_t i = 0; i < count(loop); ++i) {
    *at(loop, 2, i) = *at(loop, 0, i) + scale * *at(loop, 1, i);
  }
}

static VALUE add_scaled(VALUE self, VALUE a, VALUE b, VALUE scale) {
  (void)self;
  In in[] = {{numo_cDFloat, 0}, {numo_cDFloat, 0}, {sym_option, 0}};
  Out out[] = {{INT2FIX(0), 0, NULL}};
  Spec spec = {add_scaled_body, RUNS | IN_PLACE, 3, 1, in, out};
  return na_ndloop(&spec, 3, a, b, scale);
}

static void sum_body(void* loop) {
  for (size_t i = 0; i < count(loop); ++i) {
    *at(loop, 1, 0) += *at(loop, 0, i);
  }
}

static VALUE sum(int argc, VALUE* argv, VALUE self) {
  (void)self;
  In in[] = {{numo_cDFloat, 0}, {sym_reduce, 0}, {sym_init, 0}};
  Out out[] = {{numo_cDFloat, 0, NULL}};
  Spec spec = {sum_body, RUNS | FLAT_REDUCE | EXTRACT, 3, 1, in, out};
  const VALUE axes = nary_reduce_dimension(argc - 1, argv + 1, 1, argv, &spec, NULL);
  return na_ndloop(&spec, 3, argv[0], axes, INT2FIX(100));
}

static void running_sum_body(void* loop) {
  double total = 0;
  for (size_t i = 0; i < count(loop); ++i) {
    total += *at(loop, 0, i);
    *at(loop, 1, i) = total;
  }
}

static VALUE running_sum(int argc, VALUE* argv, VALUE self) {
  (void)self;
  In in[] = {{numo_cDFloat, 0}, {sym_reduce, 0}};
  Out out[] = {{numo_cDFloat, 0, NULL}};
  Spec spec = {running_sum_body, RUNS | FLAT_REDUCE | CUMULATE, 2, 1, in, out};
  return na_ndloop(&spec, 2, argv[0],
                   nary_reduce_dimension(argc - 1, argv + 1, 1, argv, &spec, NULL));
}

/* Of each matrix: its first and last elements, and its shape as a String. */
static void corners_body(void* loop) {
  const size_t rows = extent(loop, 0, 0);
  const size_t columns = extent(loop, 0, 1);
  at(loop, 1, 0)[0] = at(loop, 0, 0)[0];
  at(loop, 1, 0)[1] = at(loop, 0, rows - 1)[columns - 1];
  *(VALUE*)at(loop, 2, 0) = rb_sprintf("%zux%zu", rows, columns);
}

static VALUE corners(VALUE self, VALUE array) {
  (void)self;
  size_t pair[] = {2};
  In in[] = {{numo_cDFloat, 2}};
  Out out[] = {{numo_cDFloat, 1, pair}, {numo_cRObject, 0, NULL}};
  Spec spec = {corners_body, EXTRACT, 1, 2, in, out};
  return na_ndloop(&spec, 1, array);
}

static void positive_body(void* loop) {
  for (size_t i = 0; i < count(loop); ++i) {
    const size_t bit = (size_t)place(loop, 1, i);
    ((unsigned*)base(loop, 1))[bit / 32] |= (unsigned)(*at(loop, 0, i) > 0) << bit % 32;
  }
}

static VALUE positive(VALUE self, VALUE array) {
  (void)self;
  In in[] = {{numo_cDFloat, 0}};
  Out out[] = {{numo_cBit, 0, NULL}};
  Spec spec = {positive_body, RUNS, 1, 1, in, out};
  return na_ndloop(&spec, 1, array);
}

/* Negates each row in place. It yields first if it has a block, and fails at a row that starts at
 * 0.
 */
static void negate_body(void* loop) {
  if (*(const bool*)FIELD(void*, loop, 32)) {
    rb_yield(Qnil);
  }
  if (*at(loop, 0, 0) == 0) {
    FIELD(VALUE, loop, 40) = nary_eValueError;
    return;
  }
  for (size_t i = 0; i < extent(loop, 0, 0); ++i) {
    at(loop, 0, 0)[i] *= -1;
  }
}

static VALUE negate(VALUE self, VALUE array) {
  (void)self;
  bool yields = rb_block_given_p();
  In in[] = {{Qtrue, 1}};
  Spec spec = {negate_body, 0, 1, 0, in, NULL};
  return na_ndloop3(&spec, &yields, 1, array);
}

RUBY_FUNC_EXPORTED void Init_probe(void) {
  rb_require("numo/narray");
  const VALUE probe = rb_define_module_under(rb_mNumo, "Probe");
  rb_define_module_function(probe, "describe", describe, 1);
  rb_define_module_function(probe, "bytes", bytes, 2);
  rb_define_module_function(probe, "set_first_byte", set_first_byte, 2);
  rb_define_module_function(probe, "count_up", count_up, 1);
  rb_define_module_function(probe, "iterate", iterate, 2);
  rb_define_module_function(probe, "churn", churn, 2);
  rb_define_module_function(probe, "keywords", keywords, -1);
  rb_define_module_function(probe, "add_scaled", add_scaled, 3);
  rb_define_module_function(probe, "sum", sum, -1);
  rb_define_module_function(probe, "running_sum", running_sum, -1);
  rb_define_module_function(probe, "corners", corners, 1);
  rb_define_module_function(probe, "positive", positive, 1);
  rb_define_module_function(probe, "negate", negate, 1);
}
