/* Runs a factorisation by name, and holds it to the residuals of bench/factor/factor.h. */
#ifndef TESTS_CASES_FACTOR_FIXTURE_H
#define TESTS_CASES_FACTOR_FIXTURE_H

#include "tests/support/arrays.h"

/* Ops that need a definite matrix get one of that scale or condition. */
typedef enum matrix_kind {
    MATRIX_RANDOM,
    MATRIX_HUGE,   /* squares of its entries overflow */
    MATRIX_TINY,   /* they underflow */
    MATRIX_GRADED, /* rows and columns scaled over a range of 1 / epsilon each */
    /* The rest may be singular. */
    MATRIX_DEFICIENT,
    MATRIX_HILBERT,
    MATRIX_ONES,
    MATRIX_ZEROS,
    MATRIX_IDENTITY,
    MATRIX_CYCLE,  /* a permutation */
    MATRIX_JORDAN, /* one nilpotent block, below the diagonal */
    MATRIX_KIND_COUNT
} matrix_kind;

typedef struct factor_trial {
    const char *op;
    kiln_dtype dtype;
    int64_t count, rows, columns, right_columns;
    const char *flags[2]; /* parameters that are true */
    matrix_kind kind;
    form form;
} factor_trial;

extern const kiln_dtype factor_types[4];

/* The two share their data. */
struct sample_array as_sample(const tensor *self);

/* `count` x rows x columns, as the op wants it. What the op must not read is NaN. */
tensor factor_matrices(const factor_trial *trial);

/* Fails the test unless the results are right. Returns a hash of their bits. */
uint64_t factor_try(kiln_context *context, factor_trial trial);

#endif
