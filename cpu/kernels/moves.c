/* Strided copies, by element size. Each finds the pattern that its strides make: a transpose, short
 * rows, or lines. None reads outside the span of its source, or writes between the elements of its
 * target. */
#include "cpu/kernels/fused.h"
#include "cpu/kernels/simd.h"
#include "cpu/kernels/transpose.h"

enum {
    SHORT_ROW_BYTES = 32, /* shorter rows are better walked by columns */
    LONGEST_INLINE = 512, /* from here on, memcpy repays its call */
    FEWEST_SHUFFLED = 32, /* rows, to repay making the pattern */
    ROWS_AHEAD = 24 /* the hardware does not prefetch short rows of a target; measured on Zen 3 */
};

typedef struct matrix_move {
    char *target;
    int64_t target_row, target_column;
    const char *source;
    int64_t source_row, source_column, rows, columns;
} matrix_move;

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

/* Contiguous rows of at least `width` bytes, whose last piece overlaps the one before. */
INLINE void move_rows_by(matrix_move m, int64_t bytes, int width) {
    for (int64_t i = 0; i < m.rows; i++, m.target += m.target_row, m.source += m.source_row) {
        for (int64_t done = 0; width == VECTOR_BYTES ? done + width < bytes : done == 0;
             done += width) {
            if (width == VECTOR_BYTES)
                __builtin_prefetch(m.target + ROWS_AHEAD * m.target_row + done, 1);
            memcpy(m.target + done, m.source + done, width);
        }
        memcpy(m.target + bytes - width, m.source + bytes - width, width);
    }
}

static void move_rows(const matrix_move *m, int64_t bytes) {
    if (bytes >= LONGEST_INLINE)
        for (int64_t i = 0; i < m->rows; i++)
            memcpy(m->target + i * m->target_row, m->source + i * m->source_row, bytes);
    else if (bytes >= VECTOR_BYTES)
        move_rows_by(*m, bytes, VECTOR_BYTES);
    else if (bytes >= 32)
        move_rows_by(*m, bytes, 32);
    else if (bytes >= 16)
        move_rows_by(*m, bytes, 16);
    else if (bytes >= 8)
        move_rows_by(*m, bytes, 8);
    else if (bytes >= 4)
        move_rows_by(*m, bytes, 4);
    else if (bytes >= 2)
        move_rows_by(*m, bytes, 2);
    else
        move_rows_by(*m, bytes, 1);
}

#if defined(__AVX2__) || defined(__aarch64__)
INLINE void shuffle_block(char *target, const char *source, const u8 *pattern) {
#ifdef __AVX2__
    _mm_storeu_si128((__m128i_u *)target,
                     _mm_shuffle_epi8(_mm_loadu_si128((const __m128i_u *)source),
                                      _mm_loadu_si128((const __m128i_u *)pattern)));
#else
    vst1q_u8((u8 *)target, vqtbl1q_u8(vld1q_u8((const u8 *)source), vld1q_u8(pattern)));
#endif
}

/* To a packed target, from rows that each lie within a block, as pixels do: one byte shuffle moves
 * as many rows as fit. It leaves the last few rows in `m`, where a whole block would overrun. */
static void shuffle_rows(matrix_move *m, int64_t size) {
    int64_t across = (m->columns - 1) * m->source_column, span = abs64(across) + size;
    int64_t pitch = abs64(m->source_row);
    if (span > BLOCK_BYTES || m->target_row > BLOCK_BYTES || pitch == 0) return;
    int64_t group = min64(BLOCK_BYTES / m->target_row, (BLOCK_BYTES - span) / pitch + 1);
    int64_t window = min64(across, 0) + (m->source_row < 0 ? span - BLOCK_BYTES : 0);
    u8 pattern[BLOCK_BYTES] = {0}, *next = pattern;
    for (int64_t row = 0; row < group; row++)
        for (int64_t column = 0; column < m->columns; column++)
            for (int64_t byte = 0; byte < size; byte++)
                *next++ = (u8)(row * m->source_row + column * m->source_column + byte - window);
    int64_t kept = divide_up(BLOCK_BYTES, min64(pitch, m->target_row));
    matrix_move left = *m;
    for (; left.rows > kept; left.rows -= group) {
        shuffle_block(left.target, left.source + window, pattern);
        left.target += group * left.target_row;
        left.source += group * left.source_row;
    }
    *m = left;
}
#else
INLINE void shuffle_rows(matrix_move *m, int64_t size) { (void)m, (void)size; }
#endif

/* Short rows to a packed target. With a constant `source_row`, the compiler interleaves vectors. */
INLINE void weave(char *restrict target, const char *restrict source, int64_t source_row,
                  int64_t source_column, int64_t rows, int columns, int size) {
    for (int64_t i = 0; i < rows; i++)
#pragma GCC unroll 4
        for (int64_t j = 0; j < columns; j++)
            memcpy(target + (i * columns + j) * size, source + i * source_row + j * source_column,
                   size);
}

INLINE void weave_any(matrix_move m, int columns, int size) {
    if (m.source_row == size && size < BLOCK_BYTES)
        weave(m.target, m.source, size, m.source_column, m.rows, columns, size);
    else
        weave(m.target, m.source, m.source_row, m.source_column, m.rows, columns, size);
}

INLINE void transpose_matrix(matrix_move m, int size) {
    const int64_t tall = BLOCK_BYTES / size, wide = STRIP_BYTES / size;
    /* The last strips overlap their neighbours, so that none is partial. */
    for (int64_t j = 0; j < m.columns; j += wide) {
        int64_t column = min64(j, m.columns - wide);
        const char *source = m.source + column * m.source_column;
        for (int64_t i = 0; i < m.rows; i += tall) {
            int64_t row = min64(i, m.rows - tall);
            transpose_strip(m.target + row * m.target_row + column * size, m.target_row,
                            source + row * size, m.source_column, size);
        }
    }
}

INLINE void move_lines(matrix_move m, int size) {
    if (m.columns * size < SHORT_ROW_BYTES && m.rows > m.columns)
        m = (matrix_move){m.target,        m.target_column, m.target_row, m.source,
                          m.source_column, m.source_row,    m.columns,    m.rows};
    for (int64_t i = 0; i < m.rows; i++)
        move_any_line(m.target + i * m.target_row, m.target_column, m.source + i * m.source_row,
                      m.source_column, m.columns, size);
}

INLINE void move_matrix(matrix_move m, int size) {
    bool contiguous = m.target_column == size;
    bool packs = contiguous && m.target_row == m.columns * size && m.rows >= FEWEST_SHUFFLED;
    if (packs && size < BLOCK_BYTES) shuffle_rows(&m, size);
    if (contiguous && m.source_column == size)
        move_rows(&m, m.columns * size);
    else if (packs && m.columns == 2)
        weave_any(m, 2, size);
    else if (packs && m.columns == 3)
        weave_any(m, 3, size);
    else if (packs && m.columns == 4)
        weave_any(m, 4, size);
    else if (contiguous && m.source_row == size && m.source_column != 0 &&
             m.rows * size >= BLOCK_BYTES && m.columns * size >= STRIP_BYTES)
        transpose_matrix(m, size);
    else
        move_lines(m, size);
}

#define MOVE(size)                                                                         \
    static void move_##size(char *target, int64_t target_row, int64_t target_column,       \
                            const char *source, int64_t source_row, int64_t source_column, \
                            int64_t rows, int64_t columns) {                               \
        move_matrix((matrix_move){target, target_row, target_column, source, source_row,   \
                                  source_column, rows, columns},                           \
                    size);                                                                 \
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
