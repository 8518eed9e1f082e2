/* The checks of the indexing rows. They know only the ranks and axes that those rows have. */
#ifndef BENCH_INDEXING_CHECKS_H
#define BENCH_INDEXING_CHECKS_H

#include "bench/row.h"

check_function check_take, check_scatter, check_window, check_repeats, check_masked_assign;
check_function check_extreme, check_count, check_nonzero, check_lookup, check_isin, check_histogram;

#endif
