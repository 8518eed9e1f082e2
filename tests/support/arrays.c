#include "tests/support/arrays.h"

static kiln_array repeated(kiln_scope *scope, kiln_dtype dtype, int64_t count, int period,
                           const long double *values) {
    tensor source = tensor_create(dtype, KILN_SHAPE(count));
    for (int64_t i = 0; i < count; i++) tensor_set(&source, i, values[i % period]);
    kiln_array array = kiln_from(scope, source.data, dtype, KILN_SHAPE(count));
    tensor_free(&source);
    return array;
}

kiln_array vector_of(kiln_scope *scope, kiln_dtype dtype, int count, const long double *values) {
    return repeated(scope, dtype, count, count, values);
}

kiln_array filled(kiln_scope *scope, kiln_dtype dtype, int64_t count, long double value) {
    return repeated(scope, dtype, count, 1, &value);
}

static void assert_repeats(tensor *actual, int period, const long double *values) {
    ck_assert_int_gt(actual->count, 0);
    for (int64_t i = 0; i < actual->count; i++)
        if (tensor_real(actual, i) != values[i % period])
            ck_abort_msg("element %ld is %.21Lg, not %.21Lg", (long)i, tensor_real(actual, i),
                         values[i % period]);
    tensor_free(actual);
}

void assert_values(kiln_scope *scope, kiln_array array, kiln_dtype dtype, int count,
                   const long double *values) {
    tensor actual = tensor_read(scope, array);
    ck_assert_str_eq(kiln_dtype_name(actual.dtype), kiln_dtype_name(dtype));
    ck_assert_int_eq(actual.count, count);
    assert_repeats(&actual, count, values);
}

void assert_filled(kiln_scope *scope, kiln_array array, long double value) {
    tensor actual = tensor_read(scope, array);
    assert_repeats(&actual, 1, &value);
}

void save_array(const char *path, const void *data, kiln_dtype dtype, int rank,
                const int64_t *shape) {
    kiln_context *context = open_backend(CPU_BASELINE);
    kiln_scope *scope = kiln_begin(context);
    ASSERT_OK(kiln_save_npy(scope, kiln_from(scope, data, dtype, rank, shape), path));
    kiln_close(context);
}

void assert_same(kiln_scope *scope, kiln_array a, kiln_array b) {
    tensor first = tensor_read(scope, a), second = tensor_read(scope, b);
    ck_assert_int_eq(first.count, second.count);
    ck_assert(memcmp(first.data, second.data, tensor_bytes(&first)) == 0);
    tensor_free(&first);
    tensor_free(&second);
}
