/* Solving with a triangular matrix. */
#ifndef CPU_FACTOR_TRIANGLE_H
#define CPU_FACTOR_TRIANGLE_H

#include "cpu/factor/engine.h"

typedef struct triangle {
    block matrix;
    bool upper, unit_diagonal;
} triangle;

/* Replaces the row-major `x` with the triangle's inverse times it. */
void triangle_solve(const engine *self, triangle by, block x);

/* Sets the row-major `x` to the inverse of a lower triangle, in a third of a solve's time. */
void triangle_invert_lower(const engine *self, triangle by, block x);

/* The number, from 1, of the first 0 on the diagonal; or 0. */
int first_zero_pivot(const engine *self, block matrix);

#endif
