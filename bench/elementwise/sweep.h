/* The sweep's rows of elementwise ops. */
#ifndef BENCH_ELEMENTWISE_SWEEP_H
#define BENCH_ELEMENTWISE_SWEEP_H

#include "bench/sweep.h"

void add_elementwise_sweep(void);

#endif
