/* The loops behind linear, cubic and area resizing. */
#ifndef CPU_KERNELS_IMAGE_RESAMPLE_H
#define CPU_KERNELS_IMAGE_RESAMPLE_H

#include "cpu/kernels/warp/kernels.h"

/* Segments come in groups that fill the widest vector. */
enum { SEGMENT_GROUP = 4, MOST_WEIGHTS = 4 };

/* A long sum is made of sums of this many terms, so that its error grows slowly. */
enum { SUMMED_TOGETHER = 128 };

/* How to resample along any row. Each segment of a vector loads 16 bytes of the row for each tap,
 * and shuffles out as many of the next results' elements as those hold: up to one in each lane. */
typedef struct row_plan {
    kiln_interpolation method;
    int64_t taps, tap_bytes; /* from one tap to the next */
    bool dense;              /* every lane is used, so `targets` is not */
    int64_t *sources;        /* in bytes */
    int32_t *targets;        /* in elements */
    u8 *orders;              /* signed pixels go to the top of their lanes */
    /* Working values for each lane. Linear has the second tap's, and cubic all four. Area has the
     * first tap's, the one that the middle taps share, and those of the last two. */
    char *weights[MOST_WEIGHTS];
    /* If not 0, a linear plan for small integers has both taps in one load. Each lane's order and
     * weights are then a pair of i16, and the weights sum to this. */
    int32_t pair_total;
} row_plan;

typedef struct resample_kernels {
    /* Runs segments [first, end) into working values, and prefetches what lies `ahead` of what it
     * reads. Not for integers of over 16 bits, and for area only
     * for floats. */
    void (*along)(const row_plan *plan, int64_t first, int64_t end, void *working, const char *row,
                  int64_t ahead);
    /* Linear or cubic, between 2 or 4 rows of working values, which it may read a block beyond. */
    void (*between)(int64_t count, void *pixels, const void *const *rows, int taps, double fraction,
                    bool streams);
    /* Adds weighted rows of pixels, 1 to 4 of them, to working values, or sets those. */
    void (*accumulate)(int64_t count, void *working, const void *const *rows, const double *weights,
                       int row_count, bool adds);
    /* Pixel i is the mean of elements i step and i step + reach of both rows. `step` is 1, or 2
     * with a reach of 1. */
    void (*average)(int64_t count, void *pixels, const void *upper, const void *lower, int64_t step,
                    int64_t reach);
} resample_kernels;

typedef struct resample_table {
    resample_kernels of[DTYPE_COUNT];
    bool takes_pairs;
} resample_table;

ISA_DECLARE(resample_table, image_resample);

#endif
