/* Floats from the whole of their range, and from where the maths functions are hardest. */
#ifndef TESTS_CASES_MAP_DOMAIN_H
#define TESTS_CASES_MAP_DOMAIN_H

#include "tests/support/tensor.h"

typedef struct format {
    int digits, lowest_exponent, highest_exponent;
} format;

/* Of f32 or f64. */
format format_of(kiln_dtype dtype);

int random_between(generator *source, int low, int high);

/* Every pair of edges comes first. Kinds are mixed, so each vector has lanes on different paths. */
void fill_domain(tensor *inputs, int count, generator *source);

#endif
