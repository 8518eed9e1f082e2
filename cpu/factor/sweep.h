/* The order of work that Cholesky, LU and QR share. */
#ifndef CPU_FACTOR_SWEEP_H
#define CPU_FACTOR_SWEEP_H

#include "cpu/factor/engine.h"

typedef struct sweep sweep;
struct sweep {
    block matrix;
    int64_t leaf_columns, panel_columns;
    /* Factors the columns from `first` to `end`, which all earlier ones have been applied to. */
    void (*factor_leaf)(const engine *self, sweep *state, int64_t first, int64_t end);
    /* Applies those factored columns to the ones from `left` to `right`. */
    void (*update)(const engine *self, sweep *state, int64_t first, int64_t end, int64_t left,
                   int64_t right);
};

/* The most columns that an update is given, unless a panel is wider. */
enum { UPDATE_COLUMNS = 64 };

/* The width for Cholesky and LU. */
int64_t sweep_panel_columns(const engine *self, int64_t side);

void sweep_run(const engine *self, sweep *state);

#endif
