#include "bench/indexing/parts.h"

#include <math.h>

static double gap(uint64_t seed, int64_t index) {
    return -log1p(-sample_unit(KILN_F64, seed, index));
}

/* The gaps between sorted uniform numbers are exponential. */
static void generate_sorted(const sample_array *array, uint64_t seed) {
    int64_t count = sample_count(array);
    double total = gap(seed, count), before = 0;
    for (int64_t i = 0; i < count; i++) total += gap(seed, i);
    for (int64_t i = 0; i < count; i++)
        sample_set(array, i, (before += gap(seed, i)) / total * (double)array->parameter);
}

static void generate_scaled(const sample_array *array, uint64_t seed) {
    int64_t count = sample_count(array);
#pragma omp parallel for
    for (int64_t i = 0; i < count; i++)
        sample_set(array, i, sample_unit(KILN_F64, seed, i) * (double)array->parameter);
}

static void generate_mask(const sample_array *array, uint64_t seed) {
    int64_t count = sample_count(array);
#pragma omp parallel for
    for (int64_t i = 0; i < count; i++)
        sample_set(array, i, sample_unit(KILN_F64, seed, i) * 1000 < (double)array->parameter);
}

const fill sorted_fill = {"sorted", generate_sorted}, scaled_fill = {"scaled", generate_scaled},
           mask_fill = {"mask", generate_mask};
