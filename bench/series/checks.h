/* Point checks of ops along the lines of a matrix. The axis is the last, unless it is "0" or "all".
 */
#ifndef BENCH_SERIES_CHECKS_H
#define BENCH_SERIES_CHECKS_H

#include "bench/row.h"

enum { ROLLING_WINDOW = 30 };

check_function check_line_reduction, check_normalised, check_cumulative, check_rolling,
    check_slice_sums, check_realized, check_regression, check_garch;

#endif
