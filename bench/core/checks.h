/* Checks of a row's output against plain long double arithmetic. Sums and sorts are checked whole,
 * and the rest at both ends and at a few thousand scattered elements. */
#ifndef BENCH_CORE_CHECKS_H
#define BENCH_CORE_CHECKS_H

#include "bench/row.h"

check_function check_map, check_sum, check_sort, check_matmul, check_resize, check_convolve,
    check_bilateral;

#endif
