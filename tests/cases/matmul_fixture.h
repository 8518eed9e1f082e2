/* Products of small whole numbers, which every method must get exactly right. */
#ifndef TESTS_CASES_MATMUL_FIXTURE_H
#define TESTS_CASES_MATMUL_FIXTURE_H

#include "tests/support/backend.h"
#include "tests/support/tensor.h"

enum { LEFT_TRANSPOSED = 1, RIGHT_TRANSPOSED = 2, ORIENTATION_COUNT = 4 };

typedef struct exact_product {
    kiln_dtype dtype;
    int64_t rows, columns, depth;
    int orientation;
} exact_product;

kiln_context *open_forcing(backend which, const char *implementation);

/* Borrows the factors and reads the result into NaN, all in memory that ends at an inaccessible
 * page. Fails the test on a wrong result, and returns the name of the implementation that ran. */
const char *check_exact_product(kiln_context *context, exact_product shape);

#endif
