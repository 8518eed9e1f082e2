/* Strided copies, by element size. Transposes go through square blocks of 16-byte vectors, which
 * every instruction set shuffles in one step. */
#include "cpu/kernels/fused.h"
#include "cpu/kernels/simd.h"

enum { BLOCK_BYTES = 16, SHORT_ROW_BYTES = 32 };
typedef u8 block_row __attribute__((vector_size(BLOCK_BYTES)));

#define ZIP_BYTE(i, size, half)                                                              \
    ((i) / (size) % 2 * BLOCK_BYTES + (half)*BLOCK_BYTES / 2 + (i) / (2 * (size)) * (size) + \
     (i) % (size))
#define ZIP_4(i, size, half)                                                               \
    ZIP_BYTE(i, size, half), ZIP_BYTE((i) + 1, size, half), ZIP_BYTE((i) + 2, size, half), \
        ZIP_BYTE((i) + 3, size, half)
#define ZIP(a, b, size, half)                                                 \
    __builtin_shufflevector(a, b, ZIP_4(0, size, half), ZIP_4(4, size, half), \
                            ZIP_4(8, size, half), ZIP_4(12, size, half))
#define ZIP_ANY(a, b, size, half)       \
    ((size) == 1   ? ZIP(a, b, 1, half) \
     : (size) == 2 ? ZIP(a, b, 2, half) \
     : (size) == 4 ? ZIP(a, b, 4, half) \
                   : ZIP(a, b, 8, half))

/* Interleaving the first half of the rows with the second, log2(side) times, is a transpose. */
INLINE void transpose_block(char *target, int64_t target_row, const char *source,
                            int64_t source_column, int size) {
    const int side = BLOCK_BYTES / size;
    block_row lines[BLOCK_BYTES], zipped[BLOCK_BYTES];
#pragma GCC unroll 16
    for (int i = 0; i < side; i++) memcpy(&lines[i], source + i * source_column, BLOCK_BYTES);
#pragma GCC unroll 4
    for (int reach = 1; reach < side; reach *= 2) {
#pragma GCC unroll 16
        for (int i = 0; i < side; i += 2) {
            zipped[i] = ZIP_ANY(lines[i / 2], lines[(side + i) / 2], size, 0);
            zipped[i + 1] = ZIP_ANY(lines[i / 2], lines[(side + i) / 2], size, 1);
        }
#pragma GCC unroll 16
        for (int i = 0; i < side; i++) lines[i] = zipped[i];
    }
#pragma GCC unroll 16
    for (int i = 0; i < side; i++) memcpy(target + i * target_row, &lines[i], BLOCK_BYTES);
}

/* With constant strides, the compiler makes this a fill, a reversal or a de-interleave. */
INLINE void move_line(char *restrict target, int64_t target_step, const char *restrict source,
                      int64_t source_step, int64_t count, int size) {
    for (int64_t i = 0; i < count; i++)
        memcpy(target + i * target_step, source + i * source_step, size);
}

INLINE void move_any_line(char *target, int64_t target_step, const char *source,
                          int64_t source_step, int64_t count, int size) {
    const int64_t unit = size;
    if (target_step != unit)
        move_line(target, target_step, source, source_step, count, size);
    else if (source_step == unit)
        memcpy(target, source, count * unit);
    else if (source_step == 0)
        move_line(target, unit, source, 0, count, size);
    else if (source_step == -unit)
        move_line(target, unit, source, -unit, count, size);
    else if (source_step == 2 * unit)
        move_line(target, unit, source, 2 * unit, count, size);
    else if (source_step == 3 * unit)
        move_line(target, unit, source, 3 * unit, count, size);
    else if (source_step == 4 * unit)
        move_line(target, unit, source, 4 * unit, count, size);
    else
        move_line(target, unit, source, source_step, count, size);
}

INLINE void move_matrix(char *target, int64_t target_row, int64_t target_column, const char *source,
                        int64_t source_row, int64_t source_column, int64_t rows, int64_t columns,
                        int size) {
    const int64_t side = BLOCK_BYTES / size;
    if (source_row == size && target_column == size && source_column != 0 && rows >= side &&
        columns >= side) {
        /* The last blocks overlap their neighbours, so that none is partial. */
        for (int64_t j = 0; j < columns; j += side) {
            for (int64_t i = 0; i < rows; i += side) {
                int64_t row = min64(i, rows - side), column = min64(j, columns - side);
                transpose_block(target + row * target_row + column * size, target_row,
                                source + row * size + column * source_column, source_column, size);
            }
        }
        return;
    }
    bool by_columns = columns * size < SHORT_ROW_BYTES && rows > columns;
    for (int64_t i = 0; i < (by_columns ? columns : rows); i++)
        move_any_line(target + i * (by_columns ? target_column : target_row),
                      by_columns ? target_row : target_column,
                      source + i * (by_columns ? source_column : source_row),
                      by_columns ? source_row : source_column, by_columns ? rows : columns, size);
}

#define MOVE(size)                                                                              \
    static void move_##size(char *target, int64_t target_row, int64_t target_column,            \
                            const char *source, int64_t source_row, int64_t source_column,      \
                            int64_t rows, int64_t columns) {                                    \
        move_matrix(target, target_row, target_column, source, source_row, source_column, rows, \
                    columns, size);                                                             \
    }
MOVE(1)
MOVE(2)
MOVE(4)
MOVE(8)
MOVE(16)

static void stream(void *target, const void *source, int64_t bytes) {
    stream_bytes(target, source, bytes);
}

const move_kernels ISA_SYMBOL(move_table) = {{move_1, move_2, move_4, move_8, move_16}, stream};
