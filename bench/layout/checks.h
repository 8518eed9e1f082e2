#ifndef BENCH_LAYOUT_CHECKS_H
#define BENCH_LAYOUT_CHECKS_H

#include "bench/row.h"

/* For ops that move elements or make a range, and for random numbers. */
check_function check_moved, check_drawn;

#endif
