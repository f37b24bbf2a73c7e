#include "operations/linear_algebra.h"

#include "arrays/results.h"
#include "base/choice.h"

/* Multiply-adds. A small matrix can keep a core busy for long. */
enum { SLOW_PRODUCTS = 1 << 17 };

/* Each maker uses the fields that it needs. */
typedef struct Problem {
  skr_array a;
  skr_array b;
  skr_triangle triangle;
  int32_t form; /* the call's own choice: a structure, a transposition or a form of result */
  bool unit_diagonal;
  double cutoff;
  int64_t first, count; /* of the eigenvalues, or a count of -1 for all */
  bool unwanted[MOST_RESULTS];
} Problem;

/* An Array of the maker's `count` results. `b` may be nil. */
static VALUE work_out(int count, Maker maker, Problem problem, VALUE a, VALUE b) {
  Cost cost = {0};
  problem.a = optional_operand(&a, &cost);
  problem.b = optional_operand(&b, &cost);
  const NArray* matrix = narray_of(a);
  if (matrix->rank >= 2) {
    const int64_t* sides = matrix->extents + matrix->rank - 2;
    const double elements = (double)matrix->count + (NIL_P(b) ? 0 : (double)narray_of(b)->count);
    cost.slow |= elements * (double)(sides[0] > sides[1] ? sides[0] : sides[1]) > SLOW_PRODUCTS;
  }
  const VALUE results = narray_make_several(count, maker, &problem, cost);
  RB_GC_GUARD(a);
  RB_GC_GUARD(b);
  return results;
}

static VALUE work_out_one(Maker maker, Problem problem, VALUE a, VALUE b) {
  return rb_ary_entry(work_out(1, maker, problem, a, b), 0);
}

static skr_array* if_wanted(const Problem* problem, skr_array* results, int index) {
  return problem->unwanted[index] ? NULL : &results[index];
}

static skr_triangle triangle_of(VALUE lower) {
  return RTEST(lower) ? SKR_TRIANGLE_LOWER : SKR_TRIANGLE_UPPER;
}

static skr_status make_solution(const void* context, skr_array* result) {
  const Problem* problem = context;
  const skr_solve_options options = {sizeof options, problem->form, problem->triangle};
  return problem->b == 0 ? skr_inv(problem->a, &options, result)
                         : skr_solve(problem->a, problem->b, &options, result);
}

/* A `b` of nil gives the inverse. Here and below, each list is in the order of its C type. */
static VALUE native_solve(VALUE native, VALUE a, VALUE b, VALUE structure, VALUE lower) {
  (void)native;
  static const char* const names[] = {"general", "symmetric", "hermitian", "positive", NULL};
  const Problem problem = {.triangle = triangle_of(lower),
                           .form = choice("structure", structure, names, 0)};
  return work_out_one(make_solution, problem, a, b);
}

static skr_status make_triangular_solution(const void* context, skr_array* result) {
  const Problem* problem = context;
  const skr_triangular_options options = {sizeof options, problem->triangle, problem->form,
                                          problem->unit_diagonal};
  return skr_solve_triangular(problem->a, problem->b, &options, result);
}

static VALUE native_solve_triangular(VALUE native, VALUE a, VALUE b, VALUE lower,
                                     VALUE transposition, VALUE unit_diagonal) {
  (void)native;
  static const char* const names[] = {"none", "plain", "conjugate", NULL};
  const Problem problem = {.triangle = triangle_of(lower),
                           .form = choice("transposition", transposition, names, 0),
                           .unit_diagonal = RTEST(unit_diagonal)};
  return work_out_one(make_triangular_solution, problem, a, b);
}

static skr_status make_det(const void* context, skr_array* result) {
  return skr_det(((const Problem*)context)->a, result);
}

static VALUE native_det(VALUE native, VALUE a) {
  (void)native;
  return work_out_one(make_det, (Problem){0}, a, Qnil);
}

static skr_status make_slogdet(const void* context, skr_array* results) {
  return skr_slogdet(((const Problem*)context)->a, &results[0], &results[1]);
}

static VALUE native_slogdet(VALUE native, VALUE a) {
  (void)native;
  return work_out(2, make_slogdet, (Problem){0}, a, Qnil);
}

static skr_status make_cholesky(const void* context, skr_array* result) {
  const Problem* problem = context;
  return skr_cholesky(problem->a, problem->triangle, result);
}

static VALUE native_cholesky(VALUE native, VALUE a, VALUE lower) {
  (void)native;
  return work_out_one(make_cholesky, (Problem){.triangle = triangle_of(lower)}, a, Qnil);
}

static skr_status make_cho_solution(const void* context, skr_array* result) {
  const Problem* problem = context;
  return skr_cho_solve(problem->a, problem->b, problem->triangle, result);
}

static VALUE native_cho_solve(VALUE native, VALUE factor, VALUE b, VALUE lower) {
  (void)native;
  return work_out_one(make_cho_solution, (Problem){.triangle = triangle_of(lower)}, factor, b);
}

static skr_status make_lu(const void* context, skr_array* results) {
  const Problem* problem = context;
  return skr_lu(problem->a, problem->form, if_wanted(problem, results, 0), &results[1],
                &results[2]);
}

/* Gives p, l and u. Where l's rows are moved, p is nil. */
static VALUE native_lu(VALUE native, VALUE a, VALUE permuted) {
  (void)native;
  const Problem problem = {.form = RTEST(permuted) ? SKR_LU_PERMUTED : SKR_LU_MATRIX,
                           .unwanted = {RTEST(permuted)}};
  return work_out(3, make_lu, problem, a, Qnil);
}

static skr_status make_qr(const void* context, skr_array* results) {
  const Problem* problem = context;
  return skr_qr(problem->a, problem->form, if_wanted(problem, results, 0), &results[1]);
}

static VALUE native_qr(VALUE native, VALUE a, VALUE form, VALUE wants_q) {
  (void)native;
  static const char* const names[] = {"reduced", "complete", "raw", NULL};
  const Problem problem = {.form = choice("form", form, names, 0), .unwanted = {!RTEST(wants_q)}};
  return work_out(2, make_qr, problem, a, Qnil);
}

static skr_status make_svd(const void* context, skr_array* results) {
  const Problem* problem = context;
  return skr_svd(problem->a, problem->form, if_wanted(problem, results, 1), &results[0],
                 if_wanted(problem, results, 2));
}

/* Gives s, u and vh. */
static VALUE native_svd(VALUE native, VALUE a, VALUE complete, VALUE vectors) {
  (void)native;
  const Problem problem = {.form = RTEST(complete),
                           .unwanted = {false, !RTEST(vectors), !RTEST(vectors)}};
  return work_out(3, make_svd, problem, a, Qnil);
}

static skr_status make_eigh(const void* context, skr_array* results) {
  const Problem* problem = context;
  skr_array* vectors = if_wanted(problem, results, 1);
  return problem->count < 0 ? skr_eigh(problem->a, problem->b, problem->triangle, results, vectors)
                            : skr_eigh_part(problem->a, problem->b, problem->triangle,
                                            problem->first, problem->count, results, vectors);
}

static VALUE native_eigh(VALUE native, VALUE a, VALUE b, VALUE lower, VALUE vectors, VALUE first,
                         VALUE count) {
  (void)native;
  const Problem problem = {.triangle = triangle_of(lower),
                           .first = NUM2LL(first),
                           .count = NUM2LL(count),
                           .unwanted = {false, !RTEST(vectors)}};
  return work_out(2, make_eigh, problem, a, b);
}

static skr_status make_eig(const void* context, skr_array* results) {
  const Problem* problem = context;
  return skr_eig(problem->a, &results[0], if_wanted(problem, results, 1),
                 if_wanted(problem, results, 2));
}

static VALUE native_eig(VALUE native, VALUE a, VALUE left, VALUE right) {
  (void)native;
  const Problem problem = {.unwanted = {false, !RTEST(left), !RTEST(right)}};
  return work_out(3, make_eig, problem, a, Qnil);
}

static skr_status make_lstsq(const void* context, skr_array* results) {
  const Problem* problem = context;
  return skr_lstsq(problem->a, problem->b, problem->cutoff, &results[0], &results[1], &results[2],
                   &results[3]);
}

static VALUE native_lstsq(VALUE native, VALUE a, VALUE b, VALUE rcond) {
  (void)native;
  return work_out(4, make_lstsq, (Problem){.cutoff = NUM2DBL(rcond)}, a, b);
}

static skr_status make_pinv(const void* context, skr_array* result) {
  const Problem* problem = context;
  return skr_pinv(problem->a, problem->cutoff, result);
}

static VALUE native_pinv(VALUE native, VALUE a, VALUE rcond) {
  (void)native;
  return work_out_one(make_pinv, (Problem){.cutoff = NUM2DBL(rcond)}, a, Qnil);
}

static skr_status make_rank(const void* context, skr_array* result) {
  const Problem* problem = context;
  return skr_matrix_rank(problem->a, problem->cutoff, result);
}

static VALUE native_matrix_rank(VALUE native, VALUE a, VALUE tolerance) {
  (void)native;
  return work_out_one(make_rank, (Problem){.cutoff = NUM2DBL(tolerance)}, a, Qnil);
}

typedef struct Norm {
  skr_array array;
  skr_norm_options options;
} Norm;

static skr_status make_norm(const void* context, skr_array* result) {
  const Norm* norm = context;
  return skr_norm(norm->array, &norm->options, result);
}

/* `order` is a number, :euclidean or :nuclear. */
static VALUE native_norm(VALUE native, VALUE value, VALUE order, VALUE axes, VALUE keepdims) {
  (void)native;
  Shape list;
  axes_from_ruby(axes, &list);
  Norm norm = {.options = {sizeof norm.options, list.extents, list.rank, RTEST(keepdims),
                           SKR_NORM_ORDER, SYMBOL_P(order) ? 0 : NUM2DBL(order)}};
  if (SYMBOL_P(order)) {
    norm.options.kind =
        order == ID2SYM(rb_intern("nuclear")) ? SKR_NORM_NUCLEAR : SKR_NORM_EUCLIDEAN;
  }
  Cost cost = {0};
  norm.array = optional_operand(&value, &cost);
  const VALUE result = narray_make(Qnil, make_norm, &norm, cost);
  RB_GC_GUARD(value);
  return result;
}

void define_linear_algebra(VALUE native) {
  rb_define_singleton_method(native, "solve", native_solve, 4);
  rb_define_singleton_method(native, "solve_triangular", native_solve_triangular, 5);
  rb_define_singleton_method(native, "det", native_det, 1);
  rb_define_singleton_method(native, "slogdet", native_slogdet, 1);
  rb_define_singleton_method(native, "cholesky", native_cholesky, 2);
  rb_define_singleton_method(native, "cho_solve", native_cho_solve, 3);
  rb_define_singleton_method(native, "lu", native_lu, 2);
  rb_define_singleton_method(native, "qr", native_qr, 3);
  rb_define_singleton_method(native, "svd", native_svd, 3);
  rb_define_singleton_method(native, "eigh", native_eigh, 6);
  rb_define_singleton_method(native, "eig", native_eig, 3);
  rb_define_singleton_method(native, "lstsq", native_lstsq, 3);
  rb_define_singleton_method(native, "pinv", native_pinv, 2);
  rb_define_singleton_method(native, "matrix_rank", native_matrix_rank, 2);
  rb_define_singleton_method(native, "norm", native_norm, 4);
}
