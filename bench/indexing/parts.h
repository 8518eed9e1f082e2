#ifndef BENCH_INDEXING_PARTS_H
#define BENCH_INDEXING_PARTS_H

#include "bench/row.h"

/* These know only the ranks and axes of the rows with fixed names. */
check_function check_take, check_scatter, check_window, check_repeats, check_masked_assign;
check_function check_extreme, check_count, check_nonzero, check_lookup, check_isin, check_histogram;

/* Uniform in [0, parameter): sorted, and not. And 1 in `parameter` places of 1000, or else 0. */
extern const fill sorted_fill, scaled_fill, mask_fill;

void add_indexing_sweep(void);

#endif
