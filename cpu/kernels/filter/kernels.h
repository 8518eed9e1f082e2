/* The loops behind the separable and one-dimensional filters. Taps and sums are working values. */
#ifndef CPU_KERNELS_FILTER_KERNELS_H
#define CPU_KERNELS_FILTER_KERNELS_H

#include "cpu/kernels/image/kernels.h"

enum { DOWN_ROWS = 4 };

/* out[r][x] = the sum of taps[i] rows[r + i][x], from pixels. It touches nothing beyond `count`. */
typedef struct down_sums {
    const void *const *rows; /* output_rows + tap_count - 1 of them */
    const void *taps;
    int64_t tap_count, count;
    int64_t output_rows; /* up to DOWN_ROWS */
    char *out;
    int64_t out_pitch; /* in bytes */
    /* DOWN_ROWS rows of pixels to prefetch meanwhile. */
    const void *const *ahead;
} down_sums;

/* The quotient of x is (x + half) factor / 2^(16 + shift), rounded down. */
typedef struct short_divisor {
    u16 half, factor, shift;
} short_divisor;

/* out[x] = the sum of taps[j] values[x + j step], as pixels. It may read IMAGE_BLOCK_BYTES more. */
typedef struct across_sums {
    const void *values, *taps;
    int64_t tap_count, step, count;
    void *out;
    bool streams;
    short_divisor divisor; /* of short sums, for u8 results */
} across_sums;

typedef struct tap_kernels {
    void (*down)(const down_sums *job);
    void (*across)(const across_sums *job);
} tap_kernels;

typedef struct tap_table {
    tap_kernels of[DTYPE_COUNT];
} tap_table;

ISA_DECLARE(tap_table, filter_taps);
/* For u8 and i16 pixels. Taps and sums are u16, and wrap. */
ISA_DECLARE(tap_table, filter_short_taps);

typedef struct box_kernels {
    /* sums = before + pixels; and if `ends` is given, windows = sums + ends. */
    void (*accumulate)(int64_t count, void *sums, const void *before, const void *pixels,
                       void *windows, const void *ends);
    /* pixels = scale times the sum of the terms. It rounds `count` up to whole blocks. */
    void (*add)(int64_t count, void *pixels, int64_t term_count, const void *const *terms,
                double scale);
    /* For working types. Row i of `out` is the sum of rows i to i + window - 1 of `values`, for the
     * first `rows`. A row is a multiple of 16 values. */
    void (*slide)(int64_t rows, int64_t row_values, void *out, const void *values, int64_t window);
} box_kernels;

typedef struct box_table {
    box_kernels of[DTYPE_COUNT];
} box_table;

ISA_DECLARE(box_table, filter_box);

/* Between two real lines and the parts of complex numbers. */
typedef struct frame_kernels {
    void (*join)(int64_t count, void *numbers, const void *re, const void *im);
    void (*split)(int64_t count, void *re, void *im, const void *numbers);
} frame_kernels;

typedef struct frame_table {
    frame_kernels of[DTYPE_COUNT];
} frame_table;

ISA_DECLARE(frame_table, filter_frames);

#endif
