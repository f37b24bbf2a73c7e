/* Solvers, factorisations and norms. The matrix product is in reduce.h.
 *
 * A matrix is an array's last two axes. The others are its batch, and broadcast against those of a
 * second operand. A right-hand side `b` of rank 1 is one column, and the solution lacks that axis.
 * Any extent may be 0. Below, `a` is m by n, and k is the lesser of the two.
 *
 * The work is done in SKR_F32, SKR_F64, SKR_CF32 or SKR_CF64: the narrowest that holds each
 * operand, with integers and bools counted as SKR_F64. Results have that type unless they are said
 * to be real. Where a call has several results, each may be NULL, which can save work.
 *
 * These calls wait for their work, so that each reports its own failure. SKR_ERROR_LINALG names the
 * cause and the first matrix of the batch that has it: NaN or infinity in the part of `a` that is
 * read, a singular or indefinite matrix, no convergence, or a size past a library's 32-bit limits.
 * NaN in `b` only spreads through its own column. SKR_ERROR_NO_DEVICE says how to install LAPACK.
 */
#ifndef SKERRY_LINALG_H
#define SKERRY_LINALG_H

#include "skerry/array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Which triangle of a matrix is read, with its diagonal. The rest may hold anything. */
typedef int32_t skr_triangle;
enum { SKR_TRIANGLE_UPPER = 0, SKR_TRIANGLE_LOWER };

typedef int32_t skr_structure;
enum {
  SKR_STRUCTURE_GENERAL = 0,
  SKR_STRUCTURE_SYMMETRIC, /* these three read one triangle */
  SKR_STRUCTURE_HERMITIAN,
  SKR_STRUCTURE_POSITIVE /* Hermitian and positive definite, which takes half the work */
};

typedef struct skr_solve_options {
  int64_t size;
  skr_structure structure;
  skr_triangle triangle;
} skr_solve_options;

/* The x for which a x = b, and the inverse. A matrix is singular if elimination leaves a pivot that
 * is zero, or is under 2^-52 of the terms that cancelled in it. `options` may be NULL. */
SKR_API skr_status skr_solve(skr_array a, skr_array b, const skr_solve_options* options,
                             skr_array* x);
SKR_API skr_status skr_inv(skr_array a, const skr_solve_options* options, skr_array* inverse);

typedef int32_t skr_transposition;
enum { SKR_TRANSPOSE_NONE = 0, SKR_TRANSPOSE_PLAIN, SKR_TRANSPOSE_CONJUGATE };

typedef struct skr_triangular_options {
  int64_t size;
  skr_triangle triangle;           /* of `a` as it is given */
  skr_transposition transposition; /* of `a`, before solving */
  int32_t unit_diagonal;           /* takes the diagonal as ones, without reading it */
} skr_triangular_options;

/* skr_solve for a triangular matrix, which is singular if its diagonal has a zero. `options` may be
 * NULL. */
SKR_API skr_status skr_solve_triangular(skr_array a, skr_array b,
                                        const skr_triangular_options* options, skr_array* x);

/* The determinant, in the batch's shape. It is NaN for a matrix that holds NaN or infinity. */
SKR_API skr_status skr_det(skr_array a, skr_array* determinant);

/* The same as sign * exp(logarithm), which can't overflow. `sign` has magnitude 1 and `logarithm`
 * is real. For a determinant of zero they are 0 and -infinity. */
SKR_API skr_status skr_slogdet(skr_array a, skr_array* sign, skr_array* logarithm);

/* From that triangle of a Hermitian positive definite matrix, the upper U with a = U^H U or the
 * lower L with a = L L^H. The factor's other triangle is zero. */
SKR_API skr_status skr_cholesky(skr_array a, skr_triangle triangle, skr_array* factor);

/* skr_solve for the matrix that has this Cholesky factor. */
SKR_API skr_status skr_cho_solve(skr_array factor, skr_array b, skr_triangle triangle,
                                 skr_array* x);

typedef int32_t skr_lu_form;
enum {
  SKR_LU_MATRIX = 0, /* a = p l u, where p is a real m by m matrix */
  SKR_LU_INDICES,    /* p is m of SKR_I64: row i of a is row p[i] of l u */
  SKR_LU_PERMUTED    /* p is the same indices, and l's rows are moved so that a = l u */
};

/* Elimination with row exchanges, of any matrix. `l` is m by k with ones on its diagonal, and `u`
 * is k by n. */
SKR_API skr_status skr_lu(skr_array a, skr_lu_form form, skr_array* p, skr_array* l, skr_array* u);

typedef int32_t skr_qr_form;
enum {
  SKR_QR_REDUCED = 0, /* q is m by k, and r is k by n */
  SKR_QR_COMPLETE,    /* q is m by m, and r is m by n */
  SKR_QR_RAW /* as LAPACK's geqrf: q is m by n, R over the reflectors; r is their k scales */
};

/* a = q r, where q's columns are orthonormal and r is upper triangular. */
SKR_API skr_status skr_qr(skr_array a, skr_qr_form form, skr_array* q, skr_array* r);

/* a = u diag(s) vh. The k singular values are real and descend. `u` is m by k and `vh` is k by n,
 * or if `complete` is non-zero both are square. */
SKR_API skr_status skr_svd(skr_array a, int32_t complete, skr_array* u, skr_array* s,
                           skr_array* vh);

/* The real eigenvalues of a Hermitian matrix, ascending, and orthonormal eigenvectors as columns.
 * Unless `b` is 0 it solves a v = w b v for a positive definite b, and then v^H b v = 1. */
SKR_API skr_status skr_eigh(skr_array a, skr_array b, skr_triangle triangle, skr_array* values,
                            skr_array* vectors);

/* The same for `count` of the eigenvalues, from index `first`. On the CPU, finding a few is about
 * three times as quick as finding all. */
SKR_API skr_status skr_eigh_part(skr_array a, skr_array b, skr_triangle triangle, int64_t first,
                                 int64_t count, skr_array* values, skr_array* vectors);

/* The eigenvalues of any square matrix, in no set order, and eigenvectors as columns of length 1:
 * left^H a = diag(values) left^H, and a right = right diag(values). All three are complex. */
SKR_API skr_status skr_eig(skr_array a, skr_array* values, skr_array* left, skr_array* right);

/* The next three count a singular value as zero unless it is above `rcond` times the largest, or
 * above `tolerance`. A negative one stands for max(m, n) * epsilon times the largest. */

/* The shortest x that minimises |b - a x|. `residuals` is that minimum, squared, for each column:
 * it is real, and has x's shape without the axis of n. `rank` is SKR_I64, in the shape of the
 * broadcast batch, and `s` adds an axis of k singular values. */
SKR_API skr_status skr_lstsq(skr_array a, skr_array b, double rcond, skr_array* x,
                             skr_array* residuals, skr_array* rank, skr_array* s);

/* The Moore-Penrose inverse, n by m. */
SKR_API skr_status skr_pinv(skr_array a, double rcond, skr_array* inverse);

/* SKR_I64, in the batch's shape. An array of rank 0 or 1 is taken as one row. */
SKR_API skr_status skr_matrix_rank(skr_array a, double tolerance, skr_array* rank);

typedef int32_t skr_norm_kind;
enum {
  SKR_NORM_EUCLIDEAN = 0, /* the root of the sum of squares, over any axes: Frobenius's over two */
  SKR_NORM_ORDER,         /* over one axis or two, of `order` */
  SKR_NORM_NUCLEAR        /* over two axes: the sum of the singular values */
};

/* Over one axis, `order` is any p, for sum(|x|^p)^(1/p): 0 counts what isn't zero, and the two
 * infinities give the greatest and least magnitude. Over two, rows then columns, it is 1 for the
 * greatest sum of a column's magnitudes, infinity for a row's, or 2 for the greatest singular
 * value. Their negatives give the least. */
typedef struct skr_norm_options {
  int64_t size;
  const int64_t* axes; /* NULL for all of them */
  int32_t axis_count;
  int32_t keepdims; /* leaves each reduced axis, with extent 1 */
  skr_norm_kind kind;
  double order;
} skr_norm_options;

/* The result is real, and overflows or underflows only if its value does. It is 0 over no elements,
 * except that there is no least of none. Only a norm that takes singular values waits, or refuses
 * NaN. `options` may be NULL. */
SKR_API skr_status skr_norm(skr_array array, const skr_norm_options* options, skr_array* result);

#ifdef __cplusplus
}
#endif
#endif
