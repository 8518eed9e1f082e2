/* The data and the checks of the segmented suites. */
#ifndef BENCH_SEGMENTED_PARTS_H
#define BENCH_SEGMENTED_PARTS_H

#include "bench/row.h"

/* Of the logs of power-law lengths, as in CUB's benchmark, whose "power law" is log-normal. */
#define LENGTH_SIGMA 1.2

/* Offsets for `parameter` keys. Even lengths are uniform between a power of two and its half. */
extern const fill power_offsets_fill, even_offsets_fill, equal_offsets_fill;

/* Keys: each bit set once in 32 times; in order; and one of `parameter` random values. */
extern const fill sparse_fill, rising_fill, falling_fill, few_fill;

check_function check_segmented_sort, check_argsort, check_top_k, check_median, check_unique,
    check_segmented_fold;

void add_sort_sweep(void);

#endif
