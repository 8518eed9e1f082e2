/* What the rank filters' rows share. */
#ifndef BENCH_MORPHOLOGY_PARTS_H
#define BENCH_MORPHOLOGY_PARTS_H

#include "bench/rows.h"

typedef enum mask_form { MASK_FULL, MASK_DISC, MASK_CROSS, MASK_RANDOM } mask_form;

/* Of u8, as OpenCV's are. */
sample_array mask_sample(mask_form form, int64_t rows, int64_t columns);

void set_window(row *self, int64_t rows, int64_t columns, const char *border);

/* A row with one input and a `constant` makes a full mask with that side. */
check_function check_masked, check_median_filter;

void add_morphology_sweep(void);

#endif
