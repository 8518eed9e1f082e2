/* Checks an output at both ends and at a few thousand scattered elements. */
#ifndef BENCH_POINTS_H
#define BENCH_POINTS_H

#include "bench/row.h"

/* A right value, and how far rounding may move it. */
typedef struct verdict {
    long double complex value;
    long double tolerance;
} verdict;

typedef verdict point_reference(const row *self, const sample_array *inputs,
                                const sample_array *output, int64_t index);

bool agrees(long double complex actual, verdict expected);

/* Returns as a check_function does. */
int64_t check_points(const row *self, const sample_array *inputs, const sample_array *output,
                     point_reference *reference);

#endif
