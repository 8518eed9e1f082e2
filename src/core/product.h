/* A matmul task as both backends work on it. */
#ifndef SRC_CORE_PRODUCT_H
#define SRC_CORE_PRODUCT_H

#include "cl/linalg/grid.h"
#include "src/core/task.h"

_Static_assert(MAX_BATCH_RANK == KILN_MAX_RANK - 2, "a batch may have every other axis");

/* alpha left right + beta addend, in f32, f64, c64, c128 or integers of 32 or 64 bits.
 *
 * The factors are batch... x m x k and batch... x k x n; the output is batch... x m x n, packed.
 * Batch axes (there may be none) are equal, with any strides. In each factor's matrices one axis
 * has stride 1, and the other a stride from that axis's size up to 2^31 - 1. Unless beta is 0, a
 * third input is the addend: count x m x n, with contiguous rows. */
extern const task_kind matmul_task;

typedef struct matmul_parameters {
    double alpha, beta; /* whole numbers, for an integer type */
    bool conjugates[2];
} matmul_parameters;

/* A matrix in host memory or in a device's buffer. The offset and the steps count elements, and
 * either `column_step` or `row_step` is 1. Only the left and right factors may be conjugated. */
typedef struct factor {
    void *memory;
    int64_t offset, row_step, column_step;
    bool conjugated;
} factor;

/* `count` times: result = alpha left right + beta addend, with left of rows x depth and right of
 * depth x columns. No size is 0. The addend is not read if beta is 0. */
typedef struct product {
    kiln_dtype dtype;
    int64_t rows, columns, depth, count;
    batch_axes batch; /* at least one */
    factor left, right;
    factor result, addend;            /* with contiguous rows */
    int64_t result_step, addend_step; /* from each matrix to the next */
    double alpha, beta;
    bool may_cut_depth; /* which needs scratch memory, and a packed result */
} product;

/* Merges the batch axes that it can, and stacks left matrices that share one right matrix. */
product product_of_task(const task *work_item);

/* A step of another algorithm: result = alpha left right + beta result, on parts of matrices. The
 * result may be column-major, and shares no element with a factor. */
product product_update(kiln_dtype dtype, int64_t rows, int64_t columns, int64_t depth, double alpha,
                       factor left, factor right, double beta, factor result);

/* Makes an update with a row-major result into `count` of them, evenly spaced. */
void product_repeat(product *self, int64_t count, int64_t left_step, int64_t right_step,
                    int64_t result_step);

/* The same work on the transposes, for a result and an addend with contiguous columns. */
void product_transpose(product *self);

static inline bool factor_is_transposed(const factor *side) { return side->column_step != 1; }

/* The leading dimension, as BLAS calls it. */
static inline int64_t factor_pitch(const factor *side) {
    return factor_is_transposed(side) ? side->column_step : side->row_step;
}

static inline int64_t product_result_count(const product *self) {
    return self->count * self->rows * self->columns;
}

/* Two inputs with any strides and a packed output, all outer x 3 x inner and of one of matmul's
 * types. */
extern const task_kind cross_task;

cross_grid cross_grid_of_task(const task *work_item);

#endif
