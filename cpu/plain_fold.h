/* A fold of one stored array has kernels of its own, even if it is a sum that widens integers. */
#ifndef CPU_PLAIN_FOLD_H
#define CPU_PLAIN_FOLD_H

#include "cpu/interpreter.h"

typedef struct plain_fold {
    fold_kernel rows; /* NULL if the fold is not plain */
    column_kernel columns;
    bool in_place; /* else the frame gathers the input */
    int64_t group; /* of short rows that are taken as one long one */
} plain_fold;

/* Enlarges the tiles if they are read in place. */
void plain_fold_plan(plain_fold *self, const cpu_device *cpu, const task *work_item, tiling *tiles);

/* The tile's results. `spare` has room for `group` + 1 times as many. */
const void *plain_fold_tile(const plain_fold *self, const frame *state, const tile *current,
                            char *spare);

#endif
