/* Template: the tap_kernels for pixels of type T. With PUT_SUMS defined, REAL and the steps of
 * vectors_of_type.h are the includer's. */
#ifndef PUT_SUMS
#include "cpu/kernels/image/vectors_of_type.h"
#define PUT_SUMS(job, pixels, sums) TYPED(put_pixels)(pixels, sums)
#endif

/* Adds input row `row` to the block's rows `top` to `bottom`. */
INLINE void TYPED(add_row)(const down_sums *job, REAL_VECTOR sums[][DOWN_VECTORS], int64_t row,
                           int64_t x, int top, int bottom) {
    REAL_VECTOR values[DOWN_VECTORS];
    UNROLLED for (int v = 0; v < DOWN_VECTORS; v++) {
        values[v] = TYPED(get_pixels)((const T *)job->rows[row] + x + v * LANES(REAL));
        PIN(values[v]);
    }
    UNROLLED for (int r = top; r <= bottom; r++) {
        REAL_VECTOR tap = OF_REAL(splat)(((const REAL *)job->taps)[row - r]);
        UNROLLED for (int v = 0; v < DOWN_VECTORS; v++) sums[r][v] =
            OF_REAL(multiply_add)(tap, values[v], sums[r][v]);
    }
}

/* Output rows [first, first + height). There are at least height - 1 taps, and a block of pixels.
 */
INLINE void TYPED(down_rows)(down_sums job, int64_t first, int height) {
    const int64_t block = DOWN_VECTORS * LANES(REAL);
    job.rows += first;
    for (int64_t start = 0; start < job.count; start += block) {
        const int64_t x = min64(start, job.count - block);
        if (start * sizeof(T) % CACHE_LINE == 0)
            for (size_t at = 0; at < block * sizeof(T); at += CACHE_LINE)
                UNROLLED for (int r = 0; r < height; r++) __builtin_prefetch(
                    (const char *)job.ahead[first + r] + x * sizeof(T) + at, 0, 2);
        REAL_VECTOR sums[DOWN_ROWS][DOWN_VECTORS] = {0};
        UNROLLED for (int r = 0; r < height - 1; r++) TYPED(add_row)(&job, sums, r, x, 0, r);
        for (int64_t row = height - 1; row < job.tap_count; row++)
            TYPED(add_row)(&job, sums, row, x, 0, height - 1);
        UNROLLED for (int r = 1; r < height; r++)
            TYPED(add_row)(&job, sums, job.tap_count - 1 + r, x, r, height - 1);
        UNROLLED for (int r = 0; r < height; r++) UNROLLED for (int v = 0; v < DOWN_VECTORS; v++)
            OF_REAL(store)((REAL *)(job.out + (first + r) * job.out_pitch) + x + v * LANES(REAL),
                           sums[r][v]);
    }
}

/* Under a block, a vector at a time. Under a vector, each lane has the same sum. */
INLINE void TYPED(down_narrow)(const down_sums *job, int width) {
    for (int64_t r = 0; r < job->output_rows; r++) {
        for (int64_t start = 0; start < job->count; start += width) {
            const int64_t x = min64(start, job->count - width);
            REAL_VECTOR sum = {0};
            for (int64_t i = 0; i < job->tap_count; i++) {
                const T *pixels = (const T *)job->rows[r + i] + x;
                sum = OF_REAL(multiply_add)(
                    OF_REAL(splat)(((const REAL *)job->taps)[i]),
                    width > 1 ? TYPED(get_pixels)(pixels) : OF_REAL(splat)((REAL)*pixels), sum);
            }
            memcpy((REAL *)(job->out + r * job->out_pitch) + x, &sum, width * sizeof(REAL));
        }
    }
}

static void TYPED(down)(const down_sums *job) {
    if (job->count < LANES(REAL))
        TYPED(down_narrow)(job, 1);
    else if (job->count < DOWN_VECTORS * LANES(REAL))
        TYPED(down_narrow)(job, LANES(REAL));
    else if (job->output_rows == DOWN_ROWS && job->tap_count >= DOWN_ROWS - 1)
        TYPED(down_rows)(*job, 0, DOWN_ROWS);
    else
        for (int64_t row = 0; row < job->output_rows; row++) TYPED(down_rows)(*job, row, 1);
}

/* Adds two taps whose values lie `shift` vectors apart; or with a shift of 0, the first alone. */
INLINE void TYPED(add_taps)(REAL_VECTOR *sums, int vectors, const REAL *values, const REAL *taps,
                            int64_t period, int shift) {
    const REAL_VECTOR first = OF_REAL(splat)(taps[0]),
                      second = OF_REAL(splat)(taps[shift ? period : 0]);
    UNROLLED for (int v = 0; v < vectors + shift; v++) {
        REAL_VECTOR value = OF_REAL(load)(values + v * LANES(REAL));
        if (shift) PIN(value);
        if (v < vectors) sums[v] = OF_REAL(multiply_add)(first, value, sums[v]);
        if (shift && v >= shift)
            sums[v - shift] = OF_REAL(multiply_add)(second, value, sums[v - shift]);
    }
}

INLINE void TYPED(across_block)(const across_sums *job, tap_pairs pairs, T *out, int64_t x,
                                int vectors, bool streams) {
    const REAL *values = (const REAL *)job->values + x, *taps = job->taps;
    REAL_VECTOR sums[ACROSS_VECTORS] = {0};
    for (int64_t first = 0; first < job->tap_count; first += 2 * pairs.period) {
        const int64_t end = min64(first + pairs.period, job->tap_count);
        const int64_t paired = min64(end, job->tap_count - pairs.period);
        int64_t j = first;
        for (; pairs.shift == 1 && j < paired; j++)
            TYPED(add_taps)(sums, vectors, values + j * job->step, taps + j, pairs.period, 1);
        for (; j < paired; j++)
            TYPED(add_taps)(sums, vectors, values + j * job->step, taps + j, pairs.period, 3);
        for (; j < end; j++) TYPED(add_taps)(sums, vectors, values + j * job->step, taps + j, 0, 0);
    }
    T held[ACROSS_VECTORS * LANES(REAL)];
    if (streams) {
        UNROLLED for (int v = 0; v < vectors; v += PUT_VECTORS)
            PUT_SUMS(job, held + v * LANES(REAL), sums + v);
        UNROLLED for (int i = 0; i < vectors * LANES(REAL); i += LANES(T))
            stream_vector(out + i, load_u8(held + i));
    } else {
        UNROLLED for (int v = 0; v < vectors; v += PUT_VECTORS)
            PUT_SUMS(job, out + v * LANES(REAL), sums + v);
    }
}

/* Results [x, end), which are under a block. Short blocks overlap earlier results if they can. */
static void TYPED(across_part)(const across_sums *job, tap_pairs pairs, int64_t x, int64_t end) {
    const int64_t block = PUT_VECTORS * LANES(REAL);
    const bool overlaps = !job->streams && end >= block;
    T held[ACROSS_VECTORS * LANES(REAL)];
    for (int64_t start = x; start < end; start += block) {
        const int64_t at = overlaps ? min64(start, end - block) : start;
        TYPED(across_block)
        (job, pairs, overlaps ? (T *)job->out + at : held + (at - x), at, PUT_VECTORS, false);
    }
    if (job->streams)
        stream_bytes((T *)job->out + x, held, (end - x) * (int64_t)sizeof(T));
    else if (!overlaps)
        memcpy((T *)job->out + x, held, (end - x) * sizeof(T));
}

static void TYPED(across)(const across_sums *given) {
    const across_sums job = *given;
    const tap_pairs pairs = pair_taps(&job, LANES(REAL));
    const int64_t block = ACROSS_VECTORS * LANES(REAL);
    const bool streams = job.streams && block * sizeof(T) >= CACHE_LINE;
    const int64_t to_line = (int64_t)(-(uintptr_t)job.out % CACHE_LINE / sizeof(T));
    int64_t x = streams ? min64(job.count, to_line) : 0;
    if (x > 0) TYPED(across_part)(given, pairs, 0, x);
    for (; x + block <= job.count; x += block)
        TYPED(across_block)(&job, pairs, (T *)job.out + x, x, ACROSS_VECTORS, streams);
    if (x < job.count) TYPED(across_part)(given, pairs, x, job.count);
}

#undef PUT_SUMS
