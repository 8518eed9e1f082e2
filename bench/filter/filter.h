#ifndef BENCH_FILTER_FILTER_H
#define BENCH_FILTER_FILTER_H

#include "bench/rows.h"

void add_filter_sweep(void);

#endif
