/* The loops behind the rank filters. They neither allocate nor start threads. */
#ifndef CPU_KERNELS_MORPHOLOGY_KERNELS_H
#define CPU_KERNELS_MORPHOLOGY_KERNELS_H

#include "cl/common/border.h"
#include "cl/common/median_plan.h"
#include "cpu/isa.h"
#include "src/core/dtype.h"

/* Rows of one length, to be folded element by element. */
typedef struct row_fold {
    const char *const *sources;
    int64_t count, bytes;
    char *target;      /* may be the first source */
    const char *ahead; /* as many bytes to prefetch meanwhile; or NULL */
    bool streams;      /* the target's whole cache lines bypass the cache */
} row_fold;

enum { WIDEST_VECTOR = 64, WINDOWS_AT_ONCE = 4, SHORTEST_WINDOW_ROW = 2 * WIDEST_VECTOR };

typedef struct extreme_kernels {
    void (*rows)(const row_fold *job);
    /* Folds each run of all but three of at least seven sources, into rows that are `pitch` apart.
     * It neither prefetches nor streams. */
    void (*windows)(const row_fold *job, int64_t pitch);
} extreme_kernels;

typedef struct extreme_table {
    extreme_kernels of[DTYPE_COUNT][2]; /* the least, and the greatest */
} extreme_table;

ISA_DECLARE(extreme_table, morphology_extremes);

enum { MOST_LISTED_PIXELS = 25 };

/* Medians over rows of keys that have their borders. Sizes are in bytes. */
typedef struct median_band {
    const char *keys;
    char *pixels;
    int64_t pitch, pixel_pitch;
    int64_t rows;  /* of results; even */
    int64_t bytes; /* in a row of results; at least WIDEST_VECTOR */
    int64_t step;  /* from a pixel to the next */
    int64_t window_rows, window_columns;
    key_rule rule;
} median_band;

/* A part of a row, which starts and ends with elements that lie outside it. */
typedef struct bordered_part {
    int64_t first, count;  /* of those inside */
    int64_t before, after; /* how many are outside */
    const i32 *sources;    /* for each of those, the element that it reads, or READS_ZERO */
    key_rule rule;
} bordered_part;

/* False if some pixel has no key. A NULL row is zeros. */
typedef bool encoder(const bordered_part *part, void *keys, const void *row);

typedef struct network_kernels {
    encoder *encode;
    void (*square[3])(const median_band *job); /* for sides 3, 5 and 7 */
    void (*listed)(const median_band *job);    /* for any window of up to MOST_LISTED_PIXELS */
} network_kernels;

typedef struct network_table {
    network_kernels by_size[4]; /* keys of one byte are unsigned, and wider ones signed */
    /* Empty if 64-bit integers are as fast. Numbers are their own keys, and NaN and -0 have none.
     */
    network_kernels for_f64;
} network_table;

ISA_DECLARE(network_table, median_networks);

enum { HISTOGRAM_BINS = 16, LARGEST_HISTOGRAM = INT16_MAX };

/* One channel of a row of bytes. */
typedef struct histogram_row {
    void *counts;  /* HISTOGRAM_BINS + 1 rows of `pitch` columns, each of HISTOGRAM_BINS i16 */
    int64_t pitch; /* at least count + window_columns - 1 */
    int64_t count, step, window_columns;
    int rank;
    u8 flip; /* turns a key into a pixel */
} histogram_row;

typedef struct histogram_kernels {
    void (*add)(const histogram_row *job, const u8 *keys);
    void (*take)(const histogram_row *job, const u8 *keys);
    void (*find_medians)(const histogram_row *job, u8 *pixels);
} histogram_kernels;

ISA_DECLARE(histogram_kernels, median_histograms);

/* A tile of cl/common/median_ranks.h, with scratch for the plan's room of keys and two words. */
typedef struct ranking_table {
    void (*by_size[4])(const median_plan *plan, int64_t tile, const void *input, void *output,
                       void *scratch);
} ranking_table;

ISA_DECLARE(ranking_table, median_ranking);

#endif
