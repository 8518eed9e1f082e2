#ifndef BENCH_WARP_WARP_H
#define BENCH_WARP_WARP_H

#include "bench/rows.h"

void add_warp_sweep(void);

#endif
