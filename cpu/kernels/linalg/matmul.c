/* Matrix multiplication in f32 and f64.
 *
 * `multiply` holds a tile of the result in registers, and for each step of the depth adds a
 * broadcast column of the left matrix times a row of the right. It goes along a strip of rows, so
 * that the strip of the left matrix stays in L1 while the panels stream from L2. An element's sum
 * runs in order of depth whichever tile it falls in.
 *
 * `dots` vectorises along the depth instead, for results too narrow to fill a vector.
 *
 * Either way, an element is within depth x epsilon / 2 x sum |left| |right|, to first order. */
#include "cpu/kernels/linalg/matmul.h"

#include "cpu/kernels/linalg/partial.h"

enum {
    /* Three quarters of the registers hold sums, which leaves a row of the panel and a factor. */
    TILE_VECTORS = VECTOR_REGISTERS / 8,
    PANEL_BYTES = TILE_VECTORS * VECTOR_BYTES,
    /* Eight chains of multiply-adds cover a latency of 4 on two pipes. */
    DOT_LINES = 4,
    DOT_VECTORS = 2,
    /* Lines are too short for the hardware to prefetch across. */
    PACK_AHEAD_LINES = 8,
    /* A shallower tile is finished before its part of the result could arrive. */
    PREFETCH_DEPTH = 32
};

#define UNROLLED _Pragma("GCC unroll 8")
#define VECTOR TYPED(vector)

/* Deals each line out to parts of a constant `width` in bytes. */
INLINE void pack_lines(char *target, const char *source, int64_t step, int64_t depth, int64_t bytes,
                       int width) {
    for (int64_t level = 0; level < depth; level++, source += step, target += width) {
        if (level + PACK_AHEAD_LINES < depth)
            for (int64_t done = 0; done < bytes; done += CACHE_LINE_BYTES)
                __builtin_prefetch(source + PACK_AHEAD_LINES * step + done);
        char *part = target;
        int64_t done = 0;
        for (; done + width <= bytes; done += width, part += depth * width) {
            UNROLLED for (int i = 0; i < width; i += VECTOR_BYTES) {
                if (i + VECTOR_BYTES <= width)
                    store_u8(part + i, load_u8(source + done + i));
                else
                    memcpy(part + i, source + done + i, width - i);
            }
        }
        for (; done < bytes; done += VECTOR_BYTES, part += VECTOR_BYTES) {
            prefix rest = prefix_of(min64(bytes - done, VECTOR_BYTES));
            store_prefix(part, load_prefix(source + done, rest), rest);
        }
    }
}

INLINE void prefetch_tile(const char *result, int64_t row_step, int rows) {
    UNROLLED for (int i = 0; i < rows; i++) {
        UNROLLED for (int j = 0; j < PANEL_BYTES; j += CACHE_LINE_BYTES) {
            __builtin_prefetch(result + i * row_step + j, 1);
        }
    }
}

/* Evenly spaced strips of one height: down a matrix, or through a batch. */
typedef struct run {
    const char *left, *right;
    char *result;
    int64_t count, left_step, right_step, result_step;
} run;

typedef void (*strips_function)(const block_product *block, spacing apart, const run *along);

INLINE void multiply_strips(const block_product *block, spacing apart,
                            const strips_function *by_height) {
    const matrix *left = &block->left, *right = &block->right, *result = &block->result;
    if (block->rows <= TILE_ROWS) {
        run batch = {left->data,       right->data,       result->data,      block->count,
                     left->batch_step, right->batch_step, result->batch_step};
        by_height[block->rows - 1](block, apart, &batch);
        return;
    }
    int64_t whole = block->rows / TILE_ROWS, rest = block->rows % TILE_ROWS;
    for (int64_t index = 0; index < block->count; index++) {
        run down = {left->data + index * left->batch_step,
                    right->data + index * right->batch_step,
                    result->data + index * result->batch_step,
                    whole,
                    apart.strip_step,
                    0,
                    TILE_ROWS * result->row_step};
        by_height[TILE_ROWS - 1](block, apart, &down);
        if (rest == 0) continue;
        down.left += whole * down.left_step;
        down.result += whole * down.result_step;
        down.count = 1;
        by_height[rest - 1](block, apart, &down);
    }
}

INLINE matrix matrix_transposed(matrix source) {
    return (matrix){source.data, source.column_step, source.row_step, source.batch_step};
}

INLINE block_product block_transposed(const block_product *block) {
    block_product other = *block;
    other.left = matrix_transposed(block->right);
    other.right = matrix_transposed(block->left);
    other.result = matrix_transposed(block->result);
    other.rows = block->columns;
    other.columns = block->rows;
    return other;
}

#define T f32
#include "cpu/kernels/linalg/matmul_of_type.h"
#undef T
#define T f64
#include "cpu/kernels/linalg/matmul_of_type.h"
#undef T
