/* The leaf loops of matrix multiplication. */
#ifndef CPU_KERNELS_LINALG_MATMUL_H
#define CPU_KERNELS_LINALG_MATMUL_H

#include "cpu/isa.h"
#include "src/core/common.h"

enum { TILE_ROWS = 6 };

/* Steps count bytes. */
typedef struct matrix {
    char *data;
    int64_t row_step, column_step, batch_step;
} matrix;

/* `count` times: result = left right, or result += left right. The result's rows are contiguous. */
typedef struct block_product {
    matrix left, right, result;
    int64_t rows, columns, depth, count;
    bool accumulates;
} block_product;

/* Where a block's strips and panels start: a strip is TILE_ROWS rows of the left matrix, and a
 * panel is `panel_bytes` of each row of the right. */
typedef struct spacing {
    int64_t strip_step, panel_step;
} spacing;

typedef struct matmul_kernels {
    int64_t panel_bytes;
    /* The right matrix has contiguous rows within each panel. */
    void (*multiply)(const block_product *block, spacing apart);
    /* Both factors are contiguous along the depth. */
    void (*dots)(const block_product *block);
    /* These copy `depth` contiguous lines of `count` elements, `step` bytes apart, into consecutive
     * panels or strips that are each depth-major. */
    void (*pack_panels)(char *target, const char *source, int64_t step, int64_t depth,
                        int64_t count);
    void (*pack_strips)(char *target, const char *source, int64_t step, int64_t depth,
                        int64_t count);
} matmul_kernels;

ISA_DECLARE(matmul_kernels, matmul_f32);
ISA_DECLARE(matmul_kernels, matmul_f64);

static inline matrix matrix_from(matrix whole, int64_t row, int64_t column) {
    whole.data += row * whole.row_step + column * whole.column_step;
    return whole;
}

/* The part of a block that starts at a row, a column and a depth, cut short at its edges. */
static inline block_product block_part(const block_product *whole, int64_t row, int64_t rows,
                                       int64_t column, int64_t columns, int64_t level,
                                       int64_t depth) {
    return (block_product){.left = matrix_from(whole->left, row, level),
                           .right = matrix_from(whole->right, level, column),
                           .result = matrix_from(whole->result, row, column),
                           .rows = min64(rows, whole->rows - row),
                           .columns = min64(columns, whole->columns - column),
                           .depth = min64(depth, whole->depth - level),
                           .count = whole->count,
                           .accumulates = whole->accumulates || level > 0};
}

/* One product of the batch. */
static inline block_product block_at(block_product whole, int64_t index) {
    whole.left.data += index * whole.left.batch_step;
    whole.right.data += index * whole.right.batch_step;
    whole.result.data += index * whole.result.batch_step;
    whole.count = 1;
    return whole;
}

#endif
