/* Rows of the case table: norms. */
#include "tests/support/arrays.h"
#include "tests/support/case_table.h"

#include <math.h>
#include <stdlib.h>

static kiln_dtype norm_type(kiln_dtype dtype) {
    if (type_in(dtype, FLOAT_TYPES)) return dtype;
    return dtype == KILN_C64 || kiln_dtype_size(dtype) <= 2 ? KILN_F32 : KILN_F64;
}

/* Long double has the range for the powers of any of these values. */
static long double accumulate(long double total, long double magnitude, double order) {
    if (!isinf(order)) return total + (order == 0 ? magnitude != 0 : powl(magnitude, order));
    return isnan(magnitude) || (order > 0 ? magnitude > total : magnitude < total) ? magnitude
                                                                                   : total;
}

/* The axes in `mask` keep a size of 1. */
static expectation norms_along(const tensor *input, unsigned mask, double order) {
    int64_t shape[KILN_MAX_RANK], at[KILN_MAX_RANK];
    for (int axis = 0; axis < input->rank; axis++)
        shape[axis] = mask >> axis & 1U ? 1 : input->shape[axis];
    expectation expected = expectation_create(norm_type(input->dtype), input->rank, shape);
    for (int64_t i = 0; order == -INFINITY && i < expected.form.count; i++)
        expected.values[i] = INFINITY;
    for (int64_t i = 0; i < input->count; i++) {
        tensor_unravel(input, i, at);
        number *total = &expected.values[tensor_locate(&expected.form, input->rank, at)];
        *total = accumulate(creall(*total), cabsl(tensor_get(input, i)), order);
    }
    for (int64_t i = 0; i < expected.form.count; i++) {
        long double value = creall(expected.values[i]);
        if (order != 0 && !isinf(order)) value = powl(value, 1.0L / order);
        expected.values[i] = value;
        if (isfinite(value))
            expected.tolerances[i] =
                (input->dtype == KILN_F16 ? 1 : 32) * type_ulp(expected.form.dtype, value);
    }
    return expected;
}

static void drop_axes(tensor *shape, unsigned mask) {
    int rank = 0;
    for (int axis = 0; axis < KILN_MAX_RANK; axis++) {
        int64_t size = shape->shape[axis];
        shape->shape[axis] = 0;
        if (axis < shape->rank && !(mask >> axis & 1U)) shape->shape[rank++] = size;
    }
    shape->rank = rank;
}

static expectation vector_reference(const op_case *row, const tensor *inputs) {
    unsigned mask = case_has(row, "axis", "all") ? ~0U : 0;
    for (const char *next = case_text(row, "axis"); *next; next++)
        if (*next >= '0' && *next <= '9') mask |= 1U << (*next - '0');
    expectation expected = norms_along(inputs, mask, case_number(row, "order"));
    if (!case_has(row, "keepdims", "true")) drop_axes(&expected.form, mask);
    return expected;
}

static expectation matrix_reference(const op_case *row, const tensor *inputs) {
    unsigned rows = 1U << (inputs->rank - 2), both = 3 * rows;
    double order = case_number(row, "order"); /* 0 for "fro" */
    expectation expected = norms_along(inputs,
                                       order == 0     ? both
                                       : isinf(order) ? 2 * rows
                                                      : rows,
                                       order == 0 ? 2 : 1);
    tensor sums = tensor_create(expected.form.dtype, inputs->rank, expected.form.shape);
    for (int64_t i = 0; i < sums.count; i++) tensor_set(&sums, i, expected.values[i]);
    expectation_free(&expected);
    expected = norms_along(&sums, both, order < 0 ? -INFINITY : INFINITY);
    drop_axes(&expected.form, both);
    tensor_free(&sums);
    return expected;
}

/* The ten slices along the first axis: subnormal, tiny, around the limits of plain squares, huge,
 * of mixed sizes, zero, with an infinity, and with NaN. */
static void fill_badly_scaled(tensor *inputs, int count, generator *source) {
    (void)count;
    fill_plain(inputs, source);
    int top = norm_type(inputs->dtype) == KILN_F32 ? 127 : 1023;
    int64_t length = inputs->count / 10;
    for (int64_t i = 0; i < inputs->count; i++) {
        int mixed = i % length < length / 2 ? -top / 2 - 20 : top / 2 + 20;
        const int exponents[] = {-top - 5, -top + 10, -top / 2, -top / 3, top / 2,
                                 top - 16, mixed,     -9999,    0,        0};
        tensor_set(inputs, i, tensor_get(inputs, i) * ldexpl(1, exponents[i / length]));
    }
    tensor_set(inputs, 9 * length - 1, -INFINITY);
    tensor_set(inputs, 9 * length + 1, NAN);
}

#define INEXACT (TYPE(F32) | TYPE(F64) | COMPLEX_TYPES)
#define BOTH (TYPE(F32) | TYPE(F64))
#define VECTOR(types, shapes, arguments, only) \
    { "vector_norm", types, shapes, arguments, vector_reference, NULL, NULL, only }
#define SCALED(types, shapes, arguments, only) \
    { "vector_norm", types, shapes, arguments, vector_reference, fill_badly_scaled, NULL, only }
#define MATRIX(shapes, order, only) \
    { "matrix_norm", BOTH | TYPE(C128), shapes, "order=" order, matrix_reference, NULL, NULL, only }

static const op_case norms[] = {
    VECTOR(INEXACT, "300001", NULL, 0),
    VECTOR(INEXACT, "301x3", "axis=1", 0),
    VECTOR(INEXACT, "3x5x67", "axis=1,2 keepdims=true", 0),
    VECTOR(INEXACT, "3x5x67", "axis=0,2", ONLY_CPU),
    VECTOR(INEXACT, "()", NULL, ONLY_CPU),
    VECTOR(INEXACT, "3x0", "axis=1 order=inf", ONLY_CPU),
    VECTOR(INEXACT, "0x3", "axis=1 order=-1", ONLY_CPU),
    VECTOR(REAL_TYPES | TYPE(BOOL), "7x131", "axis=1", ONLY_CPU),
    VECTOR(TYPE(I8) | TYPE(BOOL) | INEXACT, "7x131", "axis=1 order=0", ONLY_CPU),
    VECTOR(TYPE(I8) | TYPE(F16) | INEXACT, "7x131", "axis=0 order=1", ONLY_CPU),
    VECTOR(INEXACT, "7x131", "axis=0 order=0.5", ONLY_CPU),
    SCALED(INEXACT, "10x9001", "axis=1", 0),
    SCALED(INEXACT, "10x37", "axis=1", 0),
    SCALED(BOTH, "10x3", "axis=1", 0),
    SCALED(BOTH, "10x37x2", "axis=1", ONLY_CPU),
    SCALED(BOTH | TYPE(C128), "10x37", "axis=1 order=3", NOT_SHARED),
    SCALED(BOTH, "10x37", "axis=1 order=-2", ONLY_CPU),
    SCALED(BOTH, "10x37", "axis=1 order=inf", ONLY_CPU),
    SCALED(BOTH, "10x37", "axis=1 order=-inf", ONLY_CPU),
    MATRIX("3x19x23", "fro", 0),
    MATRIX("3x19x23", "1", ONLY_CPU),
    MATRIX("3x19x23", "-1", ONLY_CPU),
    MATRIX("19x23", "inf", ONLY_CPU),
    MATRIX("19x23", "-inf", ONLY_CPU),
    MATRIX("2x0x3", "inf", ONLY_CPU),
};

CASE_TABLE(products, norms)

TEST_EACH(products, norms_with_small_groups_and_no_fp64, 2) {
    static const op_case row = SCALED(TYPE(F32), "10x5001", "axis=1", 0);
    kiln_options options = backend_options(OPENCL_DISCRETE);
    options.test.max_group_size = _i ? 32 : 1;
    options.test.no_fp64 = true;
    run_cases(&row, 1, &options, OPENCL_DISCRETE);
}

static void assert_near(kiln_scope *scope, kiln_array array, int count, const long double *values) {
    tensor actual = tensor_read(scope, array);
    ck_assert_int_eq(actual.count, count);
    for (int i = 0; i < count; i++)
        ck_assert_ldouble_eq_tol(tensor_real(&actual, i), values[i], 1e-5L);
    tensor_free(&actual);
}

/* The matrix is a rotation times diag(10, 5). */
TEST(products, singular_value_norms_and_negative_powers) {
    backend which = run_is_thorough() ? OPENCL_DISCRETE : CPU_AVX512;
    kiln_context *context = open_backend(which);
    kiln_scope *s = kiln_begin(context);
    kiln_array a = kiln_reshape(s, vector_of(s, KILN_F32, VALUES(6, -4, 8, 3)), KILN_SHAPE(2, 2));
    assert_near(s, kiln_matrix_norm(s, a, KILN_ORDER_TWO), VALUES(10));
    assert_near(s, kiln_matrix_norm(s, a, KILN_ORDER_MINUS_TWO), VALUES(5));
    assert_near(s, kiln_matrix_norm(s, a, KILN_ORDER_NUCLEAR), VALUES(15));
    assert_near(s, kiln_matmul(s, kiln_matrix_power(s, a, -3), kiln_matrix_power(s, a, 3)),
                VALUES(1, 0, 0, 1));
    ASSERT_OK(kiln_end(s));
    close_backend(context, which);
}
