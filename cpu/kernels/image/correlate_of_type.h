/* Template: correlation in the working type T. */

/* Adds input row `row` to the block's rows `top` to `bottom`. */
INLINE void TYPED(add_row)(const correlation *job, TYPED(vector) sums[][VECTORS], int64_t row,
                           int64_t x, int top, int bottom) {
    const T *source = (const T *)job->rows[row] + x, *taps = job->taps;
    int64_t j = 0;
    do {
        TYPED(vector) column[BLOCK_ROWS];
        UNROLLED for (int r = top; r <= bottom; r++) column[r] =
            TYPED(splat)(taps[(row - r) * job->tap_columns + j]);
        UNROLLED for (int v = 0; v < VECTORS; v++) {
            TYPED(vector) value = TYPED(load)(source + v * LANES(T));
            if (top < bottom) PIN(value);
            UNROLLED for (int r = top; r <= bottom; r++) {
                sums[r][v] = TYPED(multiply_add)(column[r], value, sums[r][v]);
                PIN(sums[r][v]);
            }
        }
        source += job->channels;
    } while (++j < job->tap_columns);
}

INLINE void TYPED(store_block)(const correlation *job, TYPED(vector) sums[][VECTORS], char *out,
                               int height) {
    UNROLLED for (int r = 0; r < height; r++) {
        UNROLLED for (int v = 0; v < VECTORS; v++) {
            char *target = out + r * job->out_pitch + v * VECTOR_BYTES;
            if (job->streams)
                stream_vector(target, (vector_u8)sums[r][v]);
            else
                TYPED(store)(target, job->adds ? TYPED(load)(target) + sums[r][v] : sums[r][v]);
        }
    }
}

/* Output rows [first, first + height). The window has at least height - 1 rows. */
INLINE void TYPED(correlate_rows)(correlation job, int64_t first, int height) {
    const int64_t block = VECTORS * LANES(T);
    job.rows += first;
    for (int64_t x = 0; x < job.count; x += block) {
        for (int64_t at = x * job.ahead_size; at < (x + block) * job.ahead_size; at += CACHE_LINE)
            UNROLLED for (int r = 0; r < height; r++)
                __builtin_prefetch(job.ahead[first + r] + at, 0, 2);
        TYPED(vector) sums[BLOCK_ROWS][VECTORS] = {0};
        UNROLLED for (int r = 0; r < height - 1; r++) TYPED(add_row)(&job, sums, r, x, 0, r);
        for (int64_t row = height - 1; row < job.tap_rows; row++)
            TYPED(add_row)(&job, sums, row, x, 0, height - 1);
        UNROLLED for (int r = 1; r < height; r++)
            TYPED(add_row)(&job, sums, job.tap_rows - 1 + r, x, r, height - 1);
        TYPED(store_block)(&job, sums, job.out + first * job.out_pitch + x * sizeof(T), height);
    }
}

static void TYPED(correlate)(const correlation *job) {
    int64_t row = 0;
    for (; row + BLOCK_ROWS <= job->output_rows && job->tap_rows >= BLOCK_ROWS - 1;
         row += BLOCK_ROWS)
        TYPED(correlate_rows)(*job, row, BLOCK_ROWS);
    for (; row + 2 <= job->output_rows; row += 2) TYPED(correlate_rows)(*job, row, 2);
    if (row < job->output_rows) TYPED(correlate_rows)(*job, row, 1);
}
