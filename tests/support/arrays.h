/* Short ways to make and check small arrays. */
#ifndef TESTS_SUPPORT_ARRAYS_H
#define TESTS_SUPPORT_ARRAYS_H

#include "tests/support/backend.h"
#include "tests/support/tensor.h"
#include <string.h>

/* Stands for the two arguments `count, values`. */
#define VALUES(...)                                                    \
    (int)(sizeof((long double[]){__VA_ARGS__}) / sizeof(long double)), \
        ((const long double[]){__VA_ARGS__})

kiln_array vector_of(kiln_scope *scope, kiln_dtype dtype, int count, const long double *values);

/* On the host, made without running any op. */
kiln_array filled(kiln_scope *scope, kiln_dtype dtype, int64_t count, long double value);

void assert_values(kiln_scope *scope, kiln_array array, kiln_dtype dtype, int count,
                   const long double *values);
void assert_filled(kiln_scope *scope, kiln_array array, long double value);
void assert_same(kiln_scope *scope, kiln_array a, kiln_array b); /* bit for bit */

/* Writes a .npy file. */
void save_array(const char *path, const void *data, kiln_dtype dtype, int rank,
                const int64_t *shape);

#endif
