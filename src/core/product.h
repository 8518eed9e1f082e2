/* A matmul task as both backends work on it. */
#ifndef SRC_CORE_PRODUCT_H
#define SRC_CORE_PRODUCT_H

#include "cl/common/batch.h"
#include "src/core/task.h"

_Static_assert(MAX_BATCH_RANK == KILN_MAX_RANK - 2, "a batch may have every other axis");

/* The inputs are batch... x m x k and batch... x k x n; the output is batch... x m x n, packed.
 * Batch axes (there may be none) are equal, with any strides. In each input matrix one axis has
 * stride 1, and the other a stride from that axis's size up to 2^31 - 1. */
extern const task_kind matmul_task;

/* The offset and the steps count elements. Either `column_step` or `row_step` is 1. */
typedef struct factor {
    void *memory;
    int64_t offset, row_step, column_step;
} factor;

/* `count` products of rows x depth by depth x columns, into a packed result. */
typedef struct product {
    kiln_dtype dtype;
    int64_t rows, columns, depth, count;
    batch_axes batch; /* at least one */
    factor left, right;
    void *result;
    int64_t result_offset;
} product;

/* Merges the batch axes that it can, and stacks left matrices that share one right matrix. */
product product_of_task(const task *work_item);

/* For a result of one row or one column, which lies in memory as its transpose does. */
void product_transpose(product *self);

static inline bool factor_is_transposed(const factor *side) { return side->column_step != 1; }

/* The leading dimension, as BLAS calls it. */
static inline int64_t factor_pitch(const factor *side) {
    return factor_is_transposed(side) ? side->column_step : side->row_step;
}

static inline int64_t product_result_count(const product *self) {
    return self->count * self->rows * self->columns;
}

#endif
