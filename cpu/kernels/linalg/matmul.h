/* The leaf loops of matrix multiplication. */
#ifndef CPU_KERNELS_LINALG_MATMUL_H
#define CPU_KERNELS_LINALG_MATMUL_H

#include "cl/linalg/grid.h"
#include "cpu/isa.h"
#include "src/core/common.h"

/* Complex types have tiles of half as many rows. */
enum { TILE_ROWS = 6, LARGEST_SQUARE = 16 };

/* Steps count bytes. */
typedef struct matrix {
    char *data;
    int64_t row_step, column_step, batch_step;
} matrix;

/* `count` times: result = alpha left right + beta addend. The rows of the result and the addend are
 * contiguous. The addend may be the result, and is not read if beta is 0. */
typedef struct block_product {
    matrix left, right, result, addend;
    int64_t rows, columns, depth, count;
    double alpha, beta;
    bool conjugates_left, conjugates_right;
} block_product;

/* Where a block's strips and panels start: a strip is `strip_rows` rows of the left matrix, and a
 * panel is `panel_bytes` of each row of the right. */
typedef struct spacing {
    int64_t strip_step, panel_step;
} spacing;

typedef struct matmul_kernels {
    int64_t strip_rows, panel_bytes;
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
    void (*pack_squares)(char *target, matrix source, int64_t rows, int64_t columns, int64_t count);
    /* By side, and then by whether the right factors are vectors; some are NULL. Each matrix is
     * packed, alpha is 1 and beta 0. */
    void (*squares[LARGEST_SQUARE + 1][2])(const block_product *block);
    /* Products [begin, end). */
    void (*cross)(const cross_grid *grid, const void *left, const void *right, void *result,
                  int64_t begin, int64_t end);
} matmul_kernels;

ISA_DECLARE(matmul_kernels, matmul_f32);
ISA_DECLARE(matmul_kernels, matmul_f64);
ISA_DECLARE(matmul_kernels, matmul_c64);
ISA_DECLARE(matmul_kernels, matmul_c128);
ISA_DECLARE(matmul_kernels, matmul_u32);
ISA_DECLARE(matmul_kernels, matmul_u64);

static inline matrix matrix_from(matrix whole, int64_t row, int64_t column) {
    whole.data += row * whole.row_step + column * whole.column_step;
    return whole;
}

/* The part of a block that starts at a row, a column and a depth, cut short at its edges. A part
 * that starts below the top adds to what the parts above it have made. */
static inline block_product block_part(const block_product *whole, int64_t row, int64_t rows,
                                       int64_t column, int64_t columns, int64_t level,
                                       int64_t depth) {
    return (block_product){.left = matrix_from(whole->left, row, level),
                           .right = matrix_from(whole->right, level, column),
                           .result = matrix_from(whole->result, row, column),
                           .addend =
                               matrix_from(level > 0 ? whole->result : whole->addend, row, column),
                           .rows = min64(rows, whole->rows - row),
                           .columns = min64(columns, whole->columns - column),
                           .depth = min64(depth, whole->depth - level),
                           .count = whole->count,
                           .alpha = whole->alpha,
                           .beta = level > 0 ? 1 : whole->beta,
                           .conjugates_left = whole->conjugates_left,
                           .conjugates_right = whole->conjugates_right};
}

/* One product of the batch. */
static inline block_product block_at(block_product whole, int64_t index) {
    whole.left.data += index * whole.left.batch_step;
    whole.right.data += index * whole.right.batch_step;
    whole.result.data += index * whole.result.batch_step;
    whole.addend.data += index * whole.addend.batch_step;
    whole.count = 1;
    return whole;
}

#endif
