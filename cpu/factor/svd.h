/* The singular value decomposition, for its own task and for least squares. */
#ifndef CPU_FACTOR_SVD_H
#define CPU_FACTOR_SVD_H

#include "cpu/factor/householder.h"
#include "cpu/factor/lapack.h"
#include "cpu/factor/reduction.h"

/* Of a matrix with no more columns than rows. */
typedef struct svd {
    reduction base; /* whose matrix the caller loads, finite and normalised */
    reflections left, right;
    char *row, *update;
    band reduced; /* whose diagonal becomes the singular values */
} svd;

svd svd_reserve(engine *self, int64_t rows, int64_t columns, bool wants_vectors);

/* Returns whether it converged. */
bool svd_run(const engine *self, svd *job);

/* `u` may have more columns than the matrix, and more rows; those continue as the identity. */
void svd_vectors(const engine *self, svd *job, block u, block vh);

#endif
