/* What the tests of the sorting ops share. */
#ifndef TESTS_CASES_SORT_REFERENCE_H
#define TESTS_CASES_SORT_REFERENCE_H

#include "tests/support/case_table.h"

enum {
    SORTABLE = ORDERED_TYPES | KEY_TYPES,
    NARROW = TYPE(BOOL) | TYPE(I8) | TYPE(U8) | TYPE(I16) | TYPE(U16) | TYPE(F16),
    WIDE_KEYS = TYPE(U16) | TYPE(U32) | TYPE(U64) | TYPE(U128),
    EACH_WIDTH = TYPE(I8) | TYPE(F16) | TYPE(F32) | TYPE(F64) | TYPE(I128),
    SHARED = 1 << OPENCL_SHARED,
    DISCRETE = 1 << OPENCL_DISCRETE
};

#define UP "descending=false"
#define DOWN "descending=true"
/* Negative, zero or positive, with NaN last. With `signed_zeros`, -0 is below +0. */
int compare_keys(kiln_dtype dtype, number a, number b, bool signed_zeros);

/* Elements first, first + step and so on. */
typedef struct line {
    int64_t first, step, length;
} line;

/* The lines of the row's "axis", in row-major order. False past the last. */
bool find_line(const op_case *row, const tensor *input, int64_t index, line *result);

/* Of the input's shape, or flat for all axes, and with `length` along the axis. */
expectation expect_lines(const op_case *row, const tensor *input, kiln_dtype dtype, int64_t length);

/* The places along the line that sort it stably. The caller frees them. */
int64_t *order_line(const tensor *input, line along, bool descending, bool signed_zeros);

/* fill_awkward, and 128-bit keys that often tie in the high word or lie at the limits. */
void fill_keys(tensor *input, int count, generator *source);

/* A pattern in each row of a matrix: rising, falling, constant, few-valued and others. */
void fill_patterns(tensor *input, int count, generator *source);

#endif
