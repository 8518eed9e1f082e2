/* Checks of a row's output against plain long double arithmetic. Sums and sorts are checked whole,
 * and the rest at both ends and at a few thousand scattered elements. */
#ifndef BENCH_CHECKS_H
#define BENCH_CHECKS_H

#include "bench/row.h"

typedef int64_t check_function(const row *self, const sample_array *inputs,
                               const sample_array *output);

check_function check_map, check_sum, check_sort, check_matmul, check_resize, check_convolve,
    check_bilateral;

#endif
