/* What the rows of the linear and bilateral filters share. */
#ifndef BENCH_FILTER_FILTER_H
#define BENCH_FILTER_FILTER_H

#include "bench/rows.h"

/* A sum near a half may round to either integer. */
static inline void allow_rounding(row *self) {
    kiln_dtype dtype = self->inputs[0].dtype;
    self->tolerance = dtype != KILN_F32 && dtype != KILN_F64;
}

void add_filter_sweep(void);

#endif
