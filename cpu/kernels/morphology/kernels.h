/* The loops behind the rank filters. They neither allocate nor start threads. */
#ifndef CPU_KERNELS_MORPHOLOGY_KERNELS_H
#define CPU_KERNELS_MORPHOLOGY_KERNELS_H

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

typedef struct extreme_table {
    void (*of[2][DTYPE_COUNT])(const row_fold *job); /* the least, and the greatest */
} extreme_table;

ISA_DECLARE(extreme_table, morphology_extremes);

/* Networks read and write whole vectors, of at most this size. */
enum { WIDEST_VECTOR = 64, MOST_LISTED_PIXELS = 25 };

/* Medians over rows of keys that have their borders. Sizes are in bytes. */
typedef struct median_band {
    const char *keys;
    char *pixels;
    int64_t pitch; /* of both */
    int64_t rows;  /* of results; even */
    int64_t bytes; /* in a row of results */
    int64_t step;  /* from a pixel to the next */
    int64_t window_rows, window_columns;
    key_rule rule;
} median_band;

/* For one size of pixel. Keys of one byte are unsigned, and wider ones signed. */
typedef struct network_kernels {
    void (*encode)(int64_t count, void *keys, const void *pixels, const key_rule *rule);
    void (*square[3])(const median_band *job); /* for sides 3, 5 and 7 */
    void (*listed)(const median_band *job);    /* for any window of up to MOST_LISTED_PIXELS */
} network_kernels;

typedef struct network_table {
    network_kernels by_size[4];
} network_table;

ISA_DECLARE(network_table, median_networks);

/* A tile of cl/common/median_ranks.h, with scratch for the plan's room of keys and two words. */
typedef struct ranking_table {
    void (*by_size[4])(const median_plan *plan, int64_t tile, const void *input, void *output,
                       void *scratch);
} ranking_table;

ISA_DECLARE(ranking_table, median_ranking);

#endif
