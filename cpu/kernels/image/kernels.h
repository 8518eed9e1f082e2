/* The loops behind the image ops. They neither allocate nor start threads. "Working" values have
 * the image's dtype_working_float, and tables indexed by a working type have only those entries. */
#ifndef CPU_KERNELS_IMAGE_KERNELS_H
#define CPU_KERNELS_IMAGE_KERNELS_H

#include "cpu/isa.h"
#include "src/core/dtype.h"

/* Rows of scratch are padded to a multiple of this, which no kernel's block exceeds. */
enum { IMAGE_BLOCK_BYTES = 256 };

/* Loops over one row of pixels of one type. */
typedef struct row_kernels {
    void (*widen)(int64_t count, void *working, const void *pixels);
    void (*narrow)(int64_t count, void *pixels, const void *working);
} row_kernels;

typedef struct row_table {
    row_kernels of[DTYPE_COUNT];
} row_table;

ISA_DECLARE(row_table, image_rows);

/* A gather is planned once for many rows. Each step loads a window of the row, permutes it and
 * stores a vector, part of which the next step may overwrite. */
enum { GATHER_WINDOW_BYTES = 128, GATHER_STEP_BYTES = 64 };

typedef struct gather_step {
    int64_t source, target; /* in bytes */
} gather_step;

typedef struct gather_plan {
    int64_t element_bytes, step_count;
    gather_step *steps; /* room for one an element */
    u8 *orders;         /* room for GATHER_STEP_BYTES an element */
} gather_plan;

typedef struct gather_kernels {
    /* The row has `row_bytes` that can be read, and at least GATHER_WINDOW_BYTES. */
    void (*plan)(gather_plan *self, int64_t count, const i32 *positions, int64_t row_bytes);
    /* May write GATHER_STEP_BYTES too many. Prefetches the same parts of the row `ahead`. */
    void (*run)(const gather_plan *self, void *target, const void *row, const void *ahead);
} gather_kernels;

ISA_DECLARE(gather_kernels, image_gather);

enum { CORRELATE_ROWS = 6 };

/* out[r][x] = the sum of taps[i][j] rows[r + i][x + j channels], in working values. */
typedef struct correlation {
    const void *const *rows;
    const void *taps; /* packed */
    int64_t tap_rows, tap_columns, channels;
    int64_t output_rows; /* up to CORRELATE_ROWS */
    int64_t count;       /* rounded up to whole blocks, for reading and writing */
    char *out;
    int64_t out_pitch; /* in bytes */
    bool adds;         /* to what `out` holds */
    bool streams;      /* then each row of `out` starts a cache line */
    /* Rows of pixels to prefetch meanwhile, with the size of their elements. */
    const char *ahead[CORRELATE_ROWS];
    int64_t ahead_size;
} correlation;

typedef struct correlate_table {
    void (*of[DTYPE_COUNT])(const correlation *job);
} correlate_table;

ISA_DECLARE(correlate_table, image_correlate);

/* The radius is IMAGE_BLOCK_BYTES of f64, which is as far as a kernel may reach beyond a plane. */
enum { MOST_PAIRED_CHANNELS = 4, LARGEST_PAIRED_RADIUS = 32 };

/* The bilateral filter works on planar rows: a plane for each channel, `pitch` elements apart. A
 * row's sums are a plane of weighted differences for each channel, and then one of weights. */
typedef struct planar_form {
    int64_t channels, pitch;
    int64_t count; /* of pixels; whole blocks */
} planar_form;

/* The taps between two rows: pixel x of `centres` meets x + first to x + last of `neighbours`. */
typedef struct row_pair {
    planar_form form;
    const void *centres, *neighbours;
    void *centre_sums, *neighbour_sums;
    void *weights; /* scratch: a plane for each tap */
    int64_t first, last;
    /* Working values, indexed by the offset, and added to `row_exponent`. */
    const void *column_exponents;
    double row_exponent, range, cutoff; /* see bilateral_scales */
} row_pair;

typedef struct bilateral_kernels {
    int64_t block; /* in pixels */
    void (*split)(planar_form form, void *planes, const void *interleaved);
    /* Adds the taps to the centres' sums. */
    void (*weigh)(const row_pair *pair);
    /* Adds them to the sums of both rows, unless those are NULL, for up to MOST_PAIRED_CHANNELS and
     * LARGEST_PAIRED_RADIUS. It squares distances before it scales them. */
    void (*weigh_both)(const row_pair *pair);
    /* Counts the centre tap, interleaves the means and clears the sums. */
    void (*finish)(planar_form form, void *interleaved, const void *centres, void *sums);
} bilateral_kernels;

typedef struct bilateral_table {
    bilateral_kernels of[DTYPE_COUNT];
} bilateral_table;

ISA_DECLARE(bilateral_table, image_bilateral);

#endif
