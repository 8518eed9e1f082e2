/* The QR iteration for general eigenproblems. */
#ifndef CPU_FACTOR_SCHUR_H
#define CPU_FACTOR_SCHUR_H

#include "cpu/factor/engine.h"

/* Takes a Hessenberg matrix of moderate scale to triangular form, but for 2 x 2 blocks if it is
 * real, or stops early if it is slow to converge. Both blocks are padded columns. `z` gathers the
 * rotations; if it has no columns, only the eigenvalues of `h` are preserved. */
void schur_iterate(const engine *self, block h, block z);

#endif
