/* Matrix multiplication for a type T. A real element, or each part of a complex one, is within
 * depth x epsilon / 2 x sum |left| |right|, to first order. */
#include "cpu/kernels/linalg/matmul.h"

#include "cpu/kernels/linalg/lanes.h"

#include "cpu/kernels/linalg/tiles.h"

#include "cpu/kernels/linalg/cross.h"
#include "cpu/kernels/linalg/dots.h"
#include "cpu/kernels/linalg/squares.h"

/* Lines are too short for the hardware to prefetch across. */
enum { PACK_AHEAD_LINES = 8 };

/* Deals each line out to parts of a constant `width` in bytes. */
INLINE void pack_lines(char *target, const char *source, int64_t step, int64_t depth, int64_t bytes,
                       int width) {
    for (int64_t level = 0; level < depth; level++, source += step, target += width) {
        if (level + PACK_AHEAD_LINES < depth)
            for (int64_t done = 0; done < bytes; done += CACHE_LINE)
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

static void pack_panels(char *target, const char *source, int64_t step, int64_t depth,
                        int64_t count) {
    pack_lines(target, source, step, depth, count * (int64_t)sizeof(T), PANEL_BYTES);
}

static void pack_strips(char *target, const char *source, int64_t step, int64_t depth,
                        int64_t count) {
    pack_lines(target, source, step, depth, count * (int64_t)sizeof(T), STRIP_ROWS * sizeof(T));
}

/* The batch is the innermost loop because it is the longest. */
static void pack_squares(char *target, matrix source, int64_t rows, int64_t columns,
                         int64_t count) {
    for (int64_t row = 0; row < rows; row++)
        for (int64_t column = 0; column < columns; column++, target += sizeof(T)) {
            const char *first = matrix_from(source, row, column).data;
            _Pragma("GCC unroll 4") for (int64_t index = 0; index < count; index++)
                memcpy(target + index * rows * columns * sizeof(T),
                       first + index * source.batch_step, sizeof(T));
        }
}

const matmul_kernels JOIN(JOIN(TYPED(matmul), _), ISA) = {
    STRIP_ROWS,  PANEL_BYTES,  multiply,       dots,          pack_panels,
    pack_strips, pack_squares, SQUARE_KERNELS, cross_products};
