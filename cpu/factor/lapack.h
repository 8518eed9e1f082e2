/* The adapter for LAPACK's iterations. They need openblas_enter, and finite input, since they would
 * print on any other. */
#ifndef CPU_FACTOR_LAPACK_H
#define CPU_FACTOR_LAPACK_H

#include "cpu/factor/engine.h"
#include <lapacke.h>

/* LAPACK counts its workspace, 3 n^2 and more, in 32 bits. */
enum { LAPACK_LONGEST_SIDE = 26000 };

#define REAL_ROUTINE(self, name, ...)                                      \
    (dtype_needs_fp64((self)->dtype) ? LAPACKE_d##name##_work(__VA_ARGS__) \
                                     : LAPACKE_s##name##_work(__VA_ARGS__))

/* A real symmetric tridiagonal or upper bidiagonal matrix, in the engine's real type. */
typedef struct band {
    int64_t side;
    void *diagonal, *beside;
    /* Packed and column-major; NULL unless wanted. Eigenvectors, or U and V^T. */
    void *left, *right;
    void *work, *integer_work;
} band;

/* For 0, 1 or 2 matrices of vectors. */
band band_reserve(engine *self, int64_t side, int vector_sets);

/* These leave the values on the diagonal, and return whether they converged. */
bool band_eigenvalues(const engine *self, const band *matrix);
bool band_singular_values(const engine *self, const band *matrix);

/* Copies a real matrix into a corner of the target, and makes the rest that of the identity. */
void band_widen(const engine *self, block target, block vectors);

static inline block band_vectors(const engine *self, const band *matrix, void *which) {
    return transposed(packed_block(which, matrix->side, matrix->side, real_size(self)));
}

#endif
