/* The sweep's rows of elementwise ops. */
#ifndef BENCH_ELEMENTWISE_SWEEP_H
#define BENCH_ELEMENTWISE_SWEEP_H

#include "bench/sweep.h"

void add_elementwise_sweep(void);

/* Says more of a drawn row, at the end of its name. */
void extend_name(row *self, const char *label, const char *value);

#endif
