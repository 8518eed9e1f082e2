#ifndef BENCH_LAYOUT_PARTS_H
#define BENCH_LAYOUT_PARTS_H

#include "bench/row.h"

/* For ops that move elements or follow a simple rule, and for random numbers. */
check_function check_moved, check_drawn;

void add_view_sweep(void);
void add_layout_sweep(void);

#endif
