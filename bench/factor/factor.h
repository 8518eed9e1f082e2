/* Fills, checks and rows for matrix factorisations of any size. */
#ifndef BENCH_FACTOR_FACTOR_H
#define BENCH_FACTOR_FACTOR_H

#include "bench/sweep.h"

/* Each fills the matrices on the last two axes. */
extern const fill general_fill;   /* signed, and scaled so that the determinant is near 1 */
extern const fill deficient_fill; /* as that, of rank half the columns */
extern const fill hermitian_fill;
/* Hermitian, with a diagonal of about 1 that dominates: positive definite, and both triangles are
 * well conditioned. */
extern const fill definite_fill;
/* A dominant diagonal of about 1, with the rows rotated: it needs pivoting, and is never singular.
 */
extern const fill regular_fill;
extern const fill gram_fill;  /* M'M + 10 n I, for a uniform M */
extern const fill swaps_fill; /* valid pivots, on the last axis */

/* Checks any factorisation or solve of the catalog, and "qr_r" for R alone, by its residuals along
 * a random vector and by its results' structure. A matrix's residual may be (16 + 2 x its longer
 * side) x epsilon x the norms involved. It returns the first wrong matrix. Flags that the row lacks
 * are false. For the _ex forms it checks the first result, and for lstsq x alone. */
check_function check_factorisation;

/* A row that calls the op directly, with fitting inputs and the check. `a` gives the type and shape
 * of the matrices, and `right_columns` those of the right-hand side, if the op has one. The peers
 * of bench/peers/factor.py know all such rows. */
row *add_factor_row(const char *op, sample_array a, int64_t right_columns, const char *name);

/* Turns the row's later inputs, which start as its first, into pivots and a right-hand side. */
void shape_right_side(row *self, int64_t columns);

/* One matrix or a batch, of at most `count` elements: fewer if the op would take too long at
 * `effort` times the time of LU. */
sample_array draw_matrices(kiln_dtype dtype, sweep_size size, int64_t count, int effort,
                           bool square);

void add_factor_sweep(void);

#endif
