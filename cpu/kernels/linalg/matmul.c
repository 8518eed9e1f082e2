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
    /* Rows are too short for the hardware to prefetch across. */
    PACK_AHEAD_ROWS = 4
};

#define UNROLLED _Pragma("GCC unroll 8")
#define VECTOR TYPED(vector)

INLINE void pack_bytes(char *panels, const matrix *source, int64_t rows, int64_t bytes) {
    for (int64_t row = 0; row < rows; row++) {
        const char *in = source->data + row * source->row_step;
        const char *ahead =
            row + PACK_AHEAD_ROWS < rows ? in + PACK_AHEAD_ROWS * source->row_step : in;
        char *out = panels + row * PANEL_BYTES;
        int64_t done = 0;
        for (; done + PANEL_BYTES <= bytes; done += PANEL_BYTES, out += rows * PANEL_BYTES) {
            UNROLLED for (int i = 0; i < PANEL_BYTES; i += VECTOR_BYTES) {
                if (i % CACHE_LINE_BYTES == 0) __builtin_prefetch(ahead + done + i);
                store_u8(out + i, load_u8(in + done + i));
            }
        }
        for (; done < bytes; done += VECTOR_BYTES, out += VECTOR_BYTES)
            store_f32(out, load_prefix(in + done, prefix_of(min64(bytes - done, VECTOR_BYTES))));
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
