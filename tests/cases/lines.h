/* References for ops along axes, which see one line at a time. */
#ifndef TESTS_CASES_LINES_H
#define TESTS_CASES_LINES_H

#include "tests/support/case_table.h"

/* A right value, and how far rounding may move it. */
typedef struct bounded {
    number value;
    long double tolerance;
} bounded;

/* The elements of a tensor along the row's axes, at one place on the others. */
typedef struct line_set {
    const tensor *input;
    unsigned axes;
    int64_t length, count;
} line_set;

line_set lines_of(const op_case *row, const tensor *input);
int64_t line_index(const line_set *lines, int64_t line, int64_t step);

/* Any reduction of the catalog, named without "nan", on values of the input type. */
kiln_dtype statistic_type(const char *name, kiln_dtype dtype);
bounded statistic_of(const char *name, kiln_dtype dtype, const number *values, int64_t count,
                     long double correction);

bool is_nan(number value);

/* Factors near 1, so that products stay in range; odd integers, so that they do not reach 0. */
void fill_factors(tensor *input, int count, generator *source);
/* Five NaNs among plain values, or among factors. */
void fill_rare_nan(tensor *input, int count, generator *source);
void fill_factors_and_nan(tensor *input, int count, generator *source);

#define SUMMABLE (NUMBER_TYPES | TYPE(BOOL))

#endif
