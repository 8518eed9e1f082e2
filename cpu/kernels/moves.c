/* Strided copies, by element size. Each finds the pattern that its strides make: a transpose, short
 * rows, or lines. None reads outside the span of its source, or writes between the elements of its
 * target. */
#include "cpu/kernels/fused.h"
#include "cpu/kernels/simd.h"
#include "cpu/kernels/transpose.h"

enum {
    SHORT_ROW_BYTES = 32, /* shorter rows are better walked by columns */
    LONGEST_INLINE = 512, /* from here on, a call is repaid */
    FEWEST_SHUFFLED = 32, /* rows, to repay making the pattern */
    BUFFERED_ROWS = 256,
    LONGEST_SHUFFLED = 2048, /* bytes; longer lines repay the ends of the compiler's wider loops */
    ROWS_AHEAD = 24 /* the hardware does not prefetch short rows of a target; measured on Zen 3 */
};

typedef struct matrix_move {
    char *target;
    int64_t target_row, target_column;
    const char *source;
    int64_t source_row, source_column, rows, columns;
} matrix_move;

/* The C library's long copies can be ten times slower on Zen 3 if their ends are aligned unalike.
 */
static void move_bytes(char *target, const char *source, int64_t bytes) {
    enum { BURST = 4 * VECTOR_BYTES };
    if (bytes < LONGEST_INLINE || ((uintptr_t)target - (uintptr_t)source) % CACHE_LINE == 0) {
        memcpy(target, source, bytes);
        return;
    }
    store_u8(target, load_u8(source));
    for (int64_t next = (int64_t)(-(uintptr_t)target % VECTOR_BYTES); next < bytes; next += BURST) {
        int64_t done = min64(next, bytes - BURST);
        vector_u8 burst[BURST / VECTOR_BYTES];
#pragma GCC unroll 4
        for (int i = 0; i < BURST; i += VECTOR_BYTES)
            burst[i / VECTOR_BYTES] = load_u8(source + done + i);
#pragma GCC unroll 4
        for (int i = 0; i < BURST; i += VECTOR_BYTES)
            store_u8(target + done + i, burst[i / VECTOR_BYTES]);
    }
}

/* With constant strides, the compiler makes this a fill, a reversal or a de-interleave. */
INLINE void move_line(char *restrict target, int64_t target_step, const char *restrict source,
                      int64_t source_step, int64_t count, int size) {
    for (int64_t i = 0; i < count; i++)
        memcpy(target + i * target_step, source + i * source_step, size);
}

INLINE void move_spaced_line(char *restrict target, int64_t target_step,
                             const char *restrict source, int64_t source_step, int64_t count,
                             int size) {
#pragma GCC unroll 8
    for (; count > 0; count--, target += target_step, source += source_step)
        memcpy(target, source, size);
}

#ifdef __AVX2__
enum { HALVED_BYTES = 32 };

/* Every second element of 64 bytes. The second load ends with the last of them, so it has them in
 * its odd places. */
INLINE __m256i take_every_second(const char *source, int size) {
    __m256i a = _mm256_loadu_si256((const __m256i_u *)source),
            b = _mm256_loadu_si256((const __m256i_u *)(source + HALVED_BYTES - size));
    __m256i blocks =
        size == 1   ? _mm256_packus_epi16(a & _mm256_set1_epi16(0xff), _mm256_srli_epi16(b, 8))
        : size == 2 ? _mm256_packus_epi32(a & _mm256_set1_epi32(0xffff), _mm256_srli_epi32(b, 16))
        : size == 4 ? (__m256i)_mm256_shuffle_ps((__m256)a, (__m256)b, _MM_SHUFFLE(3, 1, 2, 0))
                    : _mm256_blend_epi32(a, b, 0xcc);
    return _mm256_permute4x64_epi64(blocks, _MM_SHUFFLE(3, 1, 2, 0));
}

/* From every second element, to rows whose last vector overlaps the one before. */
INLINE bool try_halving(matrix_move m, int size) {
    const int64_t last = m.columns * size - HALVED_BYTES;
    if (last < 0 || size >= BLOCK_BYTES) return false;
    for (; m.rows > 0; m.rows--, m.target += m.target_row, m.source += m.source_row) {
#pragma GCC unroll 2
        for (int64_t done = 0; done < last; done += HALVED_BYTES)
            _mm256_storeu_si256((__m256i_u *)(m.target + done),
                                take_every_second(m.source + 2 * done, size));
        _mm256_storeu_si256((__m256i_u *)(m.target + last),
                            take_every_second(m.source + 2 * last, size));
    }
    return true;
}
#else
INLINE bool try_halving(matrix_move m, int size) { return (void)m, (void)size, false; }
#endif

INLINE void move_any_line(char *target, int64_t target_step, const char *source,
                          int64_t source_step, int64_t count, int size) {
    const int64_t unit = size;
    if (target_step != unit)
        move_spaced_line(target, target_step, source, source_step, count, size);
    else if (source_step == unit)
        move_bytes(target, source, count * unit);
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
        move_spaced_line(target, unit, source, source_step, count, size);
}

INLINE vector_u8 repeat_element(const char *source, int size) {
    u64 bits = 0;
    memcpy(&bits, source, size < 8 ? size : 8);
    return size == 1   ? splat_u8((u8)bits)
           : size == 2 ? (vector_u8)splat_u16((u16)bits)
           : size == 4 ? (vector_u8)splat_u32((u32)bits)
                       : (vector_u8)splat_u64(bits);
}

/* Contiguous rows of at least `width` bytes, whose last piece overlaps the one before. Unless
 * `repeated` is 0, each source row is one element of that size. */
INLINE void move_rows_by(matrix_move m, int64_t bytes, int width, int repeated) {
    for (int64_t i = 0; i < m.rows; i++, m.target += m.target_row, m.source += m.source_row) {
        vector_u8 copies = repeat_element(m.source, repeated);
        for (int64_t done = 0; width == VECTOR_BYTES ? done + width < bytes : done == 0;
             done += width) {
            if (width == VECTOR_BYTES && !repeated)
                __builtin_prefetch(m.target + ROWS_AHEAD * m.target_row + done, 1);
            memcpy(m.target + done, repeated ? (const char *)&copies : m.source + done, width);
        }
        memcpy(m.target + bytes - width,
               repeated ? (const char *)&copies : m.source + bytes - width, width);
    }
}

INLINE void move_short_rows(matrix_move m, int64_t bytes, int repeated) {
    if (bytes >= VECTOR_BYTES)
        move_rows_by(m, bytes, VECTOR_BYTES, repeated);
    else if (bytes >= 32 && VECTOR_BYTES > 32)
        move_rows_by(m, bytes, VECTOR_BYTES / 2, repeated);
    else if (bytes >= 16)
        move_rows_by(m, bytes, 16, repeated);
    else if (bytes >= 8)
        move_rows_by(m, bytes, 8, repeated);
    else if (bytes >= 4)
        move_rows_by(m, bytes, 4, repeated);
    else if (bytes >= 2)
        move_rows_by(m, bytes, 2, repeated);
    else
        move_rows_by(m, bytes, 1, repeated);
}

static void move_rows(const matrix_move *m, int64_t bytes) {
    if (bytes >= LONGEST_INLINE)
        for (int64_t i = 0; i < m->rows; i++)
            move_bytes(m->target + i * m->target_row, m->source + i * m->source_row, bytes);
    else
        move_short_rows(*m, bytes, 0);
}

#if defined(__AVX2__) || defined(__aarch64__)
#define SHUFFLES_BYTES 1
typedef u8 block __attribute__((vector_size(BLOCK_BYTES)));

/* A byte whose pattern is 0x80 becomes 0. */
INLINE block load_shuffled(const char *source, block pattern) {
#ifdef __AVX2__
    return (block)_mm_shuffle_epi8(_mm_loadu_si128((const __m128i_u *)source), (__m128i)pattern);
#else
    return vqtbl1q_u8(vld1q_u8((const u8 *)source), pattern);
#endif
}

/* Rows of a block or more, from every element or every second one, in either direction. A block
 * comes from two loads, at the two ends of its span, and the last overlaps the one before. */
INLINE void shuffle_lines(matrix_move m, int size, int step) {
    const int64_t count = BLOCK_BYTES / size, across = (count - 1) * step * size;
    const int64_t low = min64(across, 0), high = max64(across, 0) + size - BLOCK_BYTES;
    block first, second;
#pragma GCC unroll 16
    for (int i = 0; i < BLOCK_BYTES; i++) {
        int64_t place = (int64_t)(i / size) * step * size + i % size;
        first[i] = place - low < BLOCK_BYTES ? place - low : 0x80;
        second[i] = place - low < BLOCK_BYTES ? 0x80 : place - high;
    }
    for (; m.rows > 0; m.rows--, m.target += m.target_row, m.source += m.source_row)
#pragma GCC unroll 2
        for (int64_t j = 0; j < m.columns; j += count) {
            int64_t done = min64(j, m.columns - count) * size;
            block moved = load_shuffled(m.source + done * step + low, first);
            if (high != low) moved |= load_shuffled(m.source + done * step + high, second);
            memcpy(m.target + done, &moved, BLOCK_BYTES);
        }
}

/* To a packed target, from rows that each lie within a block, as pixels do: one byte shuffle moves
 * as many rows as fit. It leaves the last few rows in `m`, where a whole block would overrun. */
static void shuffle_rows(matrix_move *m, int64_t size) {
    int64_t across = (m->columns - 1) * m->source_column, span = abs64(across) + size;
    int64_t pitch = abs64(m->source_row);
    if (span > BLOCK_BYTES || m->target_row > BLOCK_BYTES || pitch == 0) return;
    int64_t group = min64(BLOCK_BYTES / m->target_row, (BLOCK_BYTES - span) / pitch + 1);
    int64_t window = min64(across, 0) + (m->source_row < 0 ? span - BLOCK_BYTES : 0);
    block pattern = {0};
    int next = 0;
    for (int64_t row = 0; row < group; row++)
        for (int64_t column = 0; column < m->columns; column++)
            for (int64_t byte = 0; byte < size; byte++)
                pattern[next++] =
                    (u8)(row * m->source_row + column * m->source_column + byte - window);
    int64_t kept = divide_up(BLOCK_BYTES, min64(pitch, m->target_row));
    matrix_move left = *m;
    for (; left.rows > kept; left.rows -= group) {
        block moved = load_shuffled(left.source + window, pattern);
        memcpy(left.target, &moved, BLOCK_BYTES);
        left.target += group * left.target_row;
        left.source += group * left.source_row;
    }
    *m = left;
}
#else
#define SHUFFLES_BYTES 0
INLINE void shuffle_lines(matrix_move m, int size, int step) { (void)m, (void)size, (void)step; }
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

/* Writes a block to each row, whatever the columns, in the order of the rows. There are at least
 * a strip's. */
INLINE void transpose_to_blocks(matrix_move m, int size) {
    const int side = BLOCK_BYTES / size, tall = STRIP_BYTES / size;
    int64_t offsets[BLOCK_BYTES];
    for (int i = 0; i < side; i++) offsets[i] = min64(i, m.columns - 1) * m.source_column;
    for (int64_t first = 0; first < m.rows; first += tall) {
        int64_t row = min64(first, m.rows - tall);
        strip_row lines[BLOCK_BYTES];
#pragma GCC unroll 16
        for (int i = 0; i < side; i++)
            memcpy(&lines[i], m.source + offsets[i] + row * size, STRIP_BYTES);
        transpose_blocks(lines, size);
        char *target = m.target + row * m.target_row;
#pragma GCC unroll 32
        for (int i = 0; i < tall; i++, target += m.target_row)
            memcpy(target, (const char *)&lines[i % side] + i / side * BLOCK_BYTES, BLOCK_BYTES);
    }
}

/* For columns that are too few for a strip. They pass through a buffer, a block's at a time. */
INLINE void transpose_few_columns(matrix_move m, int size) {
    const int64_t width = min64(m.columns, BLOCK_BYTES / size), rows = min64(m.rows, BUFFERED_ROWS);
    _Alignas(CACHE_LINE) char buffer[BUFFERED_ROWS][BLOCK_BYTES];
    for (int64_t done = 0; done < m.rows; done += rows)
        for (int64_t j = 0; j < m.columns; j += width) {
            int64_t count = max64(min64(rows, m.rows - done), STRIP_BYTES / size);
            int64_t row = min64(done, m.rows - count), column = min64(j, m.columns - width);
            matrix_move part = {m.target + row * m.target_row + column * size,
                                m.target_row,
                                size,
                                m.source + row * size + column * m.source_column,
                                size,
                                m.source_column,
                                count,
                                width};
            bool is_whole = width * size == BLOCK_BYTES;
            matrix_move first = part;
            if (!is_whole) first.target = *buffer, first.target_row = BLOCK_BYTES;
            transpose_to_blocks(first, size);
            part.source = *buffer, part.source_row = BLOCK_BYTES;
            if (!is_whole) move_rows(&part, width * size);
        }
}

/* For rows that are too few for a block, or a step apart. Blocks reach past the last row, so the
 * last few columns are left in `m`. */
INLINE void transpose_some_rows(matrix_move *m, int size) {
    const int64_t side = BLOCK_BYTES / size, wide = STRIP_BYTES / size, step = m->source_row / size;
    const int64_t tall = divide_up(side, step);
    int64_t columns = m->columns - divide_up(BLOCK_BYTES, m->source_column);
    if (columns < wide) return;
    for (int64_t j = 0; j < columns; j += wide) {
        int64_t column = min64(j, columns - wide);
        for (int64_t row = 0; row < m->rows; row += tall) {
            strip_row lines[BLOCK_BYTES];
            load_transposed(lines, m->source + column * m->source_column + row * m->source_row,
                            m->source_column, size);
            for (int64_t i = 0; i < min64(tall, m->rows - row); i++)
                memcpy(m->target + (row + i) * m->target_row + column * size, &lines[i * step],
                       STRIP_BYTES);
        }
    }
    m->target += columns * size;
    m->source += columns * m->source_column;
    m->columns -= columns;
}

INLINE void move_lines(matrix_move m, int size) {
    if (m.columns * size < SHORT_ROW_BYTES && m.rows > m.columns)
        m = (matrix_move){m.target,        m.target_column, m.target_row, m.source,
                          m.source_column, m.source_row,    m.columns,    m.rows};
    for (int64_t i = 0; i < m.rows; i++)
        move_any_line(m.target + i * m.target_row, m.target_column, m.source + i * m.source_row,
                      m.source_column, m.columns, size);
}

/* To contiguous rows, from a source that is denser down its columns. False if rows are left. */
INLINE bool move_transposed(matrix_move *m, int size) {
    bool dense = m->source_row == size, fills_strip = m->columns * size >= STRIP_BYTES;
    if (dense && fills_strip && m->rows * size >= BLOCK_BYTES) {
        transpose_matrix(*m, size);
        return true;
    }
    if (dense && size < 8 && m->columns >= 4 && m->rows * size >= STRIP_BYTES) {
        transpose_few_columns(*m, size);
        return true;
    }
    if (size < 8 && m->rows > 2 && (dense || m->source_row == 2 * size) &&
        m->source_column > 4 * size)
        transpose_some_rows(m, size);
    return false;
}

INLINE void move_to_rows(matrix_move m, int size) {
    int64_t bytes = m.columns * size, step = m.source_column;
    bool packs = m.target_row == bytes && m.rows >= FEWEST_SHUFFLED;
    bool shuffles = SHUFFLES_BYTES && size < 8 && bytes >= BLOCK_BYTES && bytes <= LONGEST_SHUFFLED;
    if (step == 2 * size && try_halving(m, size)) return;
    if (packs && size < BLOCK_BYTES) shuffle_rows(&m, size);
    if (step == size)
        move_rows(&m, bytes);
    else if (packs && m.columns == 2)
        weave_any(m, 2, size);
    else if (packs && m.columns == 3)
        weave_any(m, 3, size);
    else if (packs && m.columns == 4)
        weave_any(m, 4, size);
    else if (step == 0 && size < BLOCK_BYTES && bytes < LONGEST_INLINE)
        move_short_rows(m, bytes, size);
    else if (shuffles && step == 2 * size)
        shuffle_lines(m, size, 2);
    else if (shuffles && step == -size)
        shuffle_lines(m, size, -1);
    else if (SHUFFLES_BYTES && size < 8 && bytes >= BLOCK_BYTES && step == -2 * size)
        shuffle_lines(m, size, -2);
    else if (step == 0 || !move_transposed(&m, size))
        move_lines(m, size);
}

INLINE void move_matrix(matrix_move m, int size) {
    if (m.target_column == size)
        move_to_rows(m, size);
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
