/* Matrix factorisations and solves, with NumPy's or SciPy's names and results.
 *
 * `a` is [..., m, n], k is min(m, n), and the shapes below leave out the leading axes, which
 * broadcast. A right-hand side `b` is [..., m, r], or one vector [m] that makes the answer a vector
 * too. Operands are promoted to one of f32, f64, c64 and c128: f16 and integers of up to 16 bits
 * become f32, and wider integers f64. Pointers for results may be NULL, which can save work.
 *
 * Errors common to all: fewer than two axes; a matrix that must be square and is not; sizes that do
 * not match; a side over 2^31 - 1; 128-bit integers.
 *
 * A singular or not positive definite matrix is found when the result is computed, and is a
 * KILN_ERROR_VALUE that names its row-major place in the batch. The _ex forms give an i32 `status`
 * for each matrix instead: 0, or the number from 1 of the first bad pivot, and then that matrix's
 * result is all NaN. Singular means a pivot of exactly 0, as in LAPACK. */
#ifndef KILN_FACTOR_H
#define KILN_FACTOR_H

#include <kiln/types.h>

/* The part of a square matrix that is read. The rest may hold anything. */
typedef enum kiln_triangle { KILN_LOWER, KILN_UPPER } kiln_triangle;

/* As `rtol`, like any negative number: max(m, n) times the type's epsilon. */
#define KILN_DEFAULT_RTOL (-1.0)

/* Of a Hermitian positive definite matrix: L with a = L L^H, or U with a = U^H U. */
KILN_API kiln_array kiln_cholesky(kiln_scope *scope, kiln_array a, kiln_triangle triangle);
KILN_API void kiln_cholesky_ex(kiln_scope *scope, kiln_array a, kiln_triangle triangle,
                               kiln_array *factor, kiln_array *status);

/* a = p l u, with partial pivoting: a permutation matrix [m, m], [m, k] with a unit diagonal, and
 * [k, n]. A singular matrix is no error here, nor in kiln_lu_factor. */
KILN_API void kiln_lu(kiln_scope *scope, kiln_array a, kiln_array *p, kiln_array *l, kiln_array *u);

/* Both triangles in one [m, n] array, and [k] of i32: row i was swapped with row pivots[i]. */
KILN_API void kiln_lu_factor(kiln_scope *scope, kiln_array a, kiln_array *lu, kiln_array *pivots);

/* Solves a x = b from kiln_lu_factor's results for a square matrix. A pivot outside 0 to n - 1 is
 * reported as a singular matrix is. Errors: pivots that are not i32. */
KILN_API kiln_array kiln_lu_solve(kiln_scope *scope, kiln_array lu, kiln_array pivots,
                                  kiln_array b);
KILN_API void kiln_lu_solve_ex(kiln_scope *scope, kiln_array lu, kiln_array pivots, kiln_array b,
                               kiln_array *x, kiln_array *status);

/* x with a x = b, for a square matrix. */
KILN_API kiln_array kiln_solve(kiln_scope *scope, kiln_array a, kiln_array b);
KILN_API void kiln_solve_ex(kiln_scope *scope, kiln_array a, kiln_array b, kiln_array *x,
                            kiln_array *status);

/* The same for a triangular matrix, whose diagonal may be taken as ones. To solve with the
 * transpose, pass the transposed view and the other triangle. */
KILN_API kiln_array kiln_triangular_solve(kiln_scope *scope, kiln_array a, kiln_array b,
                                          kiln_triangle triangle, bool unit_diagonal);
KILN_API void kiln_triangular_solve_ex(kiln_scope *scope, kiln_array a, kiln_array b,
                                       kiln_triangle triangle, bool unit_diagonal, kiln_array *x,
                                       kiln_array *status);

/* The inverse of a square matrix. */
KILN_API kiln_array kiln_inv(kiln_scope *scope, kiln_array a);
KILN_API void kiln_inv_ex(kiln_scope *scope, kiln_array a, kiln_array *inverse, kiln_array *status);

/* The determinant of a square matrix: 0 if it is singular, and 1 if it is empty. */
KILN_API kiln_array kiln_det(kiln_scope *scope, kiln_array a);

/* The determinant as a sign of modulus 1 and the real logarithm of its modulus, which does not
 * overflow. A singular matrix gives 0 and minus infinity. */
KILN_API void kiln_slogdet(kiln_scope *scope, kiln_array a, kiln_array *sign,
                           kiln_array *logabsdet);

/* a = q r, with orthonormal columns [m, k] and an upper triangle [k, n]; if `complete`, [m, m] and
 * [m, n]. The signs are LAPACK's. With `q` NULL, only r is computed. */
KILN_API void kiln_qr(kiln_scope *scope, kiln_array a, bool complete, kiln_array *q, kiln_array *r);

/* Rank-revealing QR: r's diagonal does not grow in magnitude, and column j of q r is column
 * order[j] of a. `order` is [n] of i32. */
KILN_API void kiln_pivoted_qr(kiln_scope *scope, kiln_array a, bool complete, kiln_array *q,
                              kiln_array *r, kiln_array *order);

/* From here on, a matrix that holds NaN or infinity gets results that are all NaN, and rank 0. */

/* a = u diag(s) vh: [m, k], real [k] in descending order, and [k, n]. With `full_matrices`, u is
 * [m, m] and vh is [n, n]. */
KILN_API void kiln_svd(kiln_scope *scope, kiln_array a, bool full_matrices, kiln_array *u,
                       kiln_array *s, kiln_array *vh);
/* s alone. */
KILN_API kiln_array kiln_svdvals(kiln_scope *scope, kiln_array a);

/* The next three take singular values up to `rtol` times the largest as 0. Errors: NaN for it. */

/* How many singular values remain, as i64. */
KILN_API kiln_array kiln_matrix_rank(kiln_scope *scope, kiln_array a, double rtol);

/* The pseudo-inverse, [n, m]. */
KILN_API kiln_array kiln_pinv(kiln_scope *scope, kiln_array a, double rtol);

/* The shortest x, [n, r], that minimises |a x - b|. `residuals` is [r], the real squared length of
 * each column of a x - b, at any shape and rank. `rank` and `s` are as kiln_matrix_rank and
 * kiln_svdvals give them. */
KILN_API void kiln_lstsq(kiln_scope *scope, kiln_array a, kiln_array b, double rtol, kiln_array *x,
                         kiln_array *residuals, kiln_array *rank, kiln_array *s);

/* Of a Hermitian matrix: real eigenvalues [n] in ascending order, and orthonormal eigenvectors in
 * the columns of [n, n]. */
KILN_API void kiln_eigh(kiln_scope *scope, kiln_array a, kiln_triangle triangle, kiln_array *values,
                        kiln_array *vectors);
/* The eigenvalues alone. */
KILN_API kiln_array kiln_eigvalsh(kiln_scope *scope, kiln_array a, kiln_triangle triangle);

/* Of any square matrix: eigenvalues [n] in no set order, and eigenvectors of length 1 in the
 * columns of [n, n]. Both are always complex. */
KILN_API void kiln_eig(kiln_scope *scope, kiln_array a, kiln_array *values, kiln_array *vectors);
/* The eigenvalues alone. */
KILN_API kiln_array kiln_eigvals(kiln_scope *scope, kiln_array a);

#endif
