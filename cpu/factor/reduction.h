/* What the reductions to tridiagonal and bidiagonal form share. Each of their steps is one pass
 * over the remaining columns, which applies the last step's update and sums a product for the next.
 * Groups of columns are dealt round to a few hands, each with a sum of its own. */
#ifndef CPU_FACTOR_REDUCTION_H
#define CPU_FACTOR_REDUCTION_H

#include "cpu/factor/engine.h"

enum { GROUP_COLUMNS = 8 };

typedef struct reduction reduction;
struct reduction {
    block matrix; /* padded columns */
    block sums;
    int64_t step;
    /* Adds to `sum`, a padded column. `left` is a multiple of GROUP_COLUMNS or else step + 1. */
    void (*pass)(const engine *self, const reduction *state, int64_t left, int64_t right,
                 char *sum);
    int64_t hands;
};

block reduction_reserve_sums(engine *self, int64_t rows, int64_t columns);

/* Passes over the columns after the step's, which hold so many elements, and returns the sum. */
char *reduction_pass(const engine *self, reduction *state, int64_t elements);

#endif
