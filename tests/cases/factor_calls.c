/* The factorisations' known values, errors, statuses and edge cases. */
#include "tests/cases/factor_fixture.h"
#include "tests/support/scratch.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Over the small-matrix kernels' limit, and over one leaf. */
enum { SIDE = 35 };

static kiln_array matrix_of(kiln_scope *s, int64_t rows, int count, const long double *values) {
    return kiln_reshape(s, vector_of(s, KILN_F64, count, values), KILN_SHAPE(rows, -1));
}

static kiln_array from_tensor(kiln_scope *s, tensor source) {
    kiln_array array = kiln_from(s, source.data, source.dtype, source.rank, source.shape);
    tensor_free(&source);
    return array;
}

static kiln_array sample(kiln_scope *s, const char *op, kiln_dtype dtype, int64_t count,
                         int64_t rows, int64_t columns, matrix_kind kind) {
    return from_tensor(
        s, factor_matrices(&(factor_trial){op, dtype, count, rows, columns, .kind = kind}));
}

static kiln_array zeros(kiln_scope *s, int rank, const int64_t *shape) {
    return from_tensor(s, tensor_create(KILN_F64, rank, shape));
}

static void assert_shape(kiln_scope *s, kiln_array array, kiln_dtype dtype, int rank,
                         const int64_t *shape) {
    kiln_array_info info;
    ASSERT_OK(kiln_describe(s, array, &info));
    ck_assert_int_eq(info.dtype, dtype);
    ck_assert_int_eq(info.rank, rank);
    for (int axis = 0; axis < rank; axis++) ck_assert_int_eq(info.shape[axis], shape[axis]);
}

static void assert_close(kiln_scope *s, kiln_array actual, kiln_array expected,
                         long double tolerance) {
    tensor a = tensor_read(s, actual), b = tensor_read(s, expected);
    ck_assert_int_eq(a.count, b.count);
    for (int64_t i = 0; i < a.count; i++)
        ck_assert_msg(cabsl(tensor_get(&a, i) - tensor_get(&b, i)) <= tolerance,
                      "element %ld is %Lg, not %Lg", i, tensor_real(&a, i), tensor_real(&b, i));
    tensor_free(&a);
    tensor_free(&b);
}

#define ASSERT_NEAR(s, array, ...) \
    assert_close(s, array, vector_of(s, KILN_F64, VALUES(__VA_ARGS__)), 1e-13)

/* Asserts that one matrix of three is all NaN and that the others are finite. */
static void assert_only_spoiled(kiln_scope *s, kiln_array array, int64_t which) {
    tensor read = tensor_read(s, array);
    for (int64_t i = 0; i < read.count; i++)
        ck_assert(i * 3 / read.count == which ? isnan(tensor_real(&read, i))
                                              : isfinite(tensor_real(&read, i)));
    tensor_free(&read);
}

TEST_EACH(factor, values_are_numpy_s, 2) {
    kiln_options options = backend_options(CPU_AVX2);
    options.test.implementation = _i ? "blocked" : NULL;
    kiln_context *context = open_with(&options);
    kiln_scope *s = kiln_begin(context);
    kiln_array a = matrix_of(s, 2, VALUES(3, 1, 4, 2)), r[4];
    ASSERT_NEAR(s, kiln_eigvalsh(s, matrix_of(s, 2, VALUES(2, 1, 1, 2)), KILN_LOWER), 1, 3);
    ASSERT_NEAR(s, kiln_cholesky(s, matrix_of(s, 2, VALUES(4, 2, 9, 10)), KILN_UPPER), 2, 1, 0, 3);
    ASSERT_NEAR(s, kiln_det(s, kiln_cast(s, a, KILN_I32)), 2);
    ASSERT_NEAR(s, kiln_solve(s, a, vector_of(s, KILN_F32, VALUES(5, 8))), 1, 2);
    kiln_lu_factor(s, a, r, r + 1);
    ASSERT_NEAR(s, r[0], 4, 2, 0.75, -0.5);
    assert_values(s, r[1], KILN_I32, VALUES(1, 1));
    kiln_qr(s, a, false, r, r + 1);
    ASSERT_NEAR(s, r[0], -0.6, -0.8, -0.8, 0.6);
    ASSERT_NEAR(s, r[1], -5, -2.2, 0, 0.4);
    kiln_slogdet(s, matrix_of(s, 2, VALUES(1, 2, 2, 4)), r, r + 1);
    assert_filled(s, r[0], 0);
    assert_filled(s, r[1], -INFINITY);
    kiln_lstsq(s, matrix_of(s, 3, VALUES(1, 1, 1, 1, 1, 1)),
               vector_of(s, KILN_F64, VALUES(1, 2, 6)), KILN_DEFAULT_RTOL, r, r + 1, r + 2, r + 3);
    assert_shape(s, r[0], KILN_F64, KILN_SHAPE(2));
    ASSERT_NEAR(s, r[0], 1.5, 1.5);
    ASSERT_NEAR(s, r[1], 14);
    assert_values(s, r[2], KILN_I64, VALUES(1));
    ASSERT_NEAR(s, r[3], sqrtl(6), 0);
    ASSERT_NEAR(s, kiln_pinv(s, matrix_of(s, 2, VALUES(4, 0, 0, 1)), 0.25), 0.25, 0, 0, 0);
    assert_shape(s, kiln_eigvals(s, kiln_cast(s, a, KILN_U8)), KILN_C64, KILN_SHAPE(2));
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

TEST(factor, ranks_and_shortest_solutions) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    for (int64_t rows = 24; rows < 60; rows += 30) {
        kiln_array a = sample(s, "", KILN_C128, 1, rows, 40, MATRIX_DEFICIENT),
                   b = sample(s, "", KILN_C128, 1, rows, 3, MATRIX_RANDOM), x, r, values;
        assert_values(s, kiln_matrix_rank(s, a, KILN_DEFAULT_RTOL), KILN_I64, VALUES(20));
        assert_values(s, kiln_matrix_rank(s, a, 0.9999), KILN_I64, VALUES(1));
        kiln_lstsq(s, a, b, KILN_DEFAULT_RTOL, &x, NULL, NULL, NULL);
        assert_close(s, x, kiln_matmul(s, kiln_pinv(s, a, KILN_DEFAULT_RTOL), b), 1e-11);
        kiln_svd(s, a, false, &x, &values, NULL);
        assert_close(s, kiln_svdvals(s, a), values, 1e-13);
        kiln_pivoted_qr(s, a, false, NULL, &r, NULL);
        assert_filled(s,
                      kiln_less(s, kiln_abs(s, kiln_slice(s, r, -2, 20, KILN_OPEN, 1)),
                                kiln_scalar(s, 1e-13)),
                      1);
        kiln_array full = sample(s, "", KILN_F64, 1, rows, 40, MATRIX_RANDOM);
        assert_close(s, kiln_matrix_rank(s, kiln_pinv(s, full, 0.5), 1e-9),
                     kiln_matrix_rank(s, full, 0.5), 0);
    }
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

/* The second of three definite matrices has a row and a column of zeros. */
static kiln_array one_singular(kiln_scope *s, int64_t place) {
    tensor a = factor_matrices(&(factor_trial){"lu_solve", KILN_F64, 3, SIDE, SIDE});
    for (int64_t i = 0; i < SIDE; i++) {
        tensor_set(&a, (SIDE + place) * SIDE + i, 0);
        tensor_set(&a, (SIDE + i) * SIDE + place, 0);
    }
    return from_tensor(s, a);
}

static kiln_array identity_pivots(kiln_scope *s, int64_t count, int32_t odd_one) {
    int32_t pivots[3 * SIDE];
    for (int i = 0; i < 3 * SIDE; i++) pivots[i] = i == SIDE + 4 ? odd_one : i % SIDE;
    return kiln_from(s, pivots, KILN_I32, KILN_SHAPE(count, SIDE));
}

static const backend one_of_each[] = {CPU_AVX2, OPENCL_SHARED};

TEST_EACH(factor, a_bad_matrix_is_named_and_spoils_no_other, 2) {
    static const char *const ops[] = {"cholesky", "inv", "solve", "triangular_solve", "lu_solve"};
    kiln_context *context = open_backend(one_of_each[_i]);
    for (int i = 0; i < 5; i++) {
        char name[32];
        snprintf(name, sizeof name, "%s_ex", ops[i]);
        int count = kiln_find_op(name)->array_count;
        kiln_scope *s = kiln_begin(context);
        kiln_array b = sample(s, "", KILN_F64, 1, SIDE, 2, MATRIX_RANDOM),
                   results[KILN_MAX_RESULTS];
        kiln_array inputs[] = {one_singular(s, 33), count == 3 ? identity_pivots(s, 1, 4) : b, b};
        kiln_call_many(s, name, count, inputs, 0, NULL, results);
        assert_values(s, results[1], KILN_I32, VALUES(0, 34, 0));
        assert_only_spoiled(s, results[0], 1);
        results[0] = kiln_call(s, ops[i], count, inputs, 0, NULL);
        ASSERT_FAILS(kiln_eval(s, 1, results), KILN_ERROR_VALUE, "at batch index 1");
        kiln_end(s);
    }
    kiln_scope *s = kiln_begin(context);
    kiln_array a = sample(s, "lu_solve", KILN_F64, 1, SIDE, SIDE, MATRIX_RANDOM), x, status;
    for (int32_t pivot = -1; pivot <= SIDE; pivot += SIDE + 1) {
        kiln_lu_solve_ex(s, a, identity_pivots(s, 3, pivot), a, &x, &status);
        assert_values(s, status, KILN_I32, VALUES(0, 5, 0));
        assert_only_spoiled(s, x, 1);
    }
    kiln_slogdet(s, one_singular(s, 0), &x, NULL);
    assert_values(s, x, KILN_F64, VALUES(1, 0, 1));
    ASSERT_OK(kiln_end(s));
    close_backend(context, one_of_each[_i]);
}

TEST_EACH(factor, batches_broadcast_and_determinants_do_not_overflow, 2) {
    kiln_context *context = open_backend(one_of_each[_i]);
    kiln_scope *s = kiln_begin(context);
    kiln_array a = kiln_reshape(s, sample(s, "lu_solve", KILN_F64, 2, SIDE, SIDE, MATRIX_RANDOM),
                                KILN_SHAPE(2, 1, SIDE, SIDE));
    kiln_array b = sample(s, "", KILN_F64, 3, SIDE, 2, MATRIX_RANDOM), x = kiln_solve(s, a, b),
               logarithm;
    assert_shape(s, x, KILN_F64, KILN_SHAPE(2, 3, SIDE, 2));
    assert_close(s, kiln_matmul(s, a, x), kiln_broadcast_to(s, b, KILN_SHAPE(2, 3, SIDE, 2)),
                 1e-13);
    assert_shape(s, kiln_solve(s, a, filled(s, KILN_C64, SIDE, 1)), KILN_C128,
                 KILN_SHAPE(2, 1, SIDE));
    tensor scaled = tensor_create(KILN_F64, KILN_SHAPE(2, 36, 36));
    for (int64_t i = 0; i < 2 * 36; i++)
        tensor_set(&scaled, i * 36 + i % 36, i < 18 || i >= 36 ? 0x1p900 : 0x1p-900);
    a = from_tensor(s, scaled);
    assert_values(s, kiln_det(s, a), KILN_F64, VALUES(1, INFINITY));
    kiln_slogdet(s, a, NULL, &logarithm);
    assert_close(s, logarithm, vector_of(s, KILN_F64, VALUES(0, 36 * 900 * M_LN2)), 1e-10);
    ASSERT_OK(kiln_end(s));
    close_backend(context, one_of_each[_i]);
}

TEST(factor, large_decompositions_are_host_steps) {
    static const char *const ops[] = {"qr", "pivoted_qr", "svd", "eigh", "eig", "pinv"};
    kiln_context *context = open_backend(OPENCL_DISCRETE);
    for (int i = 0; i < 6; i++) factor_try(context, (factor_trial){ops[i], KILN_F32, 2, 20, 20});
    kiln_counters counters = counters_of(context);
    ck_assert_uint_eq(counters.host_steps, 6);
    ck_assert_uint_eq(counters.cpu_tasks, 0);
    kiln_close(context);
}

static void call_on_one_bad_entry(kiln_context *context, const char *op, kiln_dtype dtype,
                                  long double bad, bool spoils) {
    const kiln_op_info *info = kiln_find_op(op);
    kiln_scope *s = kiln_begin(context);
    tensor a = factor_matrices(&(factor_trial){"lu_solve", dtype, 3, SIDE, SIDE});
    tensor_set(&a, (2 * SIDE + 9) * SIDE + 5, bad);
    kiln_array inputs[] = {from_tensor(s, a), sample(s, "", dtype, 1, SIDE, 2, MATRIX_RANDOM)},
               results[KILN_MAX_RESULTS];
    kiln_call_many(s, op, info->array_count, inputs, 0, NULL, results);
    ASSERT_OK(kiln_eval(s, info->result_count, results));
    for (int i = 0; i < (info->array_count == 1 ? info->result_count : 1) && spoils; i++)
        assert_only_spoiled(s, results[i], 2);
    ASSERT_OK(kiln_end(s));
}

TEST_EACH(factor, nan_and_infinity_neither_hang_nor_print, 2) {
    static const char *const ops[] = {
        "cholesky_ex", "lu",         "solve_ex",    "inv_ex", "slogdet", "triangular_solve",
        "qr",          "pivoted_qr", "matrix_rank", "svd",    "svdvals", "eigh",
        "eigvalsh",    "eig",        "eigvals",     "pinv",   "lstsq"};
    enum { DEVICE_OPS = 6, FIRST_SPOILED = 9, OP_COUNT = sizeof ops / sizeof *ops };
    kiln_context *context = open_backend(one_of_each[_i]);
    FILE *printed = capture_output();
    for (int type = _i; type < (_i ? 2 : 4); type++)
        for (int i = 0; i < 2 * (_i ? DEVICE_OPS : OP_COUNT); i++)
            call_on_one_bad_entry(context, ops[i / 2], factor_types[type], i % 2 ? NAN : -INFINITY,
                                  i / 2 >= FIRST_SPOILED);
    assert_nothing_printed(printed);
    close_backend(context, one_of_each[_i]);
}

TEST(factor, empty_matrices_and_batches) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array none = zeros(s, KILN_SHAPE(2, 0, 0)), tall = zeros(s, KILN_SHAPE(2, 0)), r[4];
    assert_values(s, kiln_det(s, none), KILN_F64, VALUES(1, 1));
    kiln_cholesky_ex(s, none, KILN_UPPER, r, r + 1);
    assert_values(s, r[1], KILN_I32, VALUES(0, 0));
    assert_shape(s, kiln_inv(s, zeros(s, KILN_SHAPE(0, 3, 3))), KILN_F64, KILN_SHAPE(0, 3, 3));
    assert_shape(s, kiln_solve(s, zeros(s, KILN_SHAPE(2, 2)), tall), KILN_F64, KILN_SHAPE(2, 0));
    kiln_qr(s, tall, true, r, r + 1);
    assert_values(s, r[0], KILN_F64, VALUES(1, 0, 0, 1));
    kiln_svd(s, kiln_transpose(s, tall), true, r, r + 1, r + 2);
    assert_values(s, r[2], KILN_F64, VALUES(1, 0, 0, 1));
    kiln_pivoted_qr(s, zeros(s, KILN_SHAPE(0, 3)), false, r, r + 1, r + 2);
    assert_values(s, r[2], KILN_I32, VALUES(0, 1, 2));
    assert_shape(s, kiln_pinv(s, tall, 0), KILN_F64, KILN_SHAPE(0, 2));
    kiln_lstsq(s, tall, vector_of(s, KILN_F64, VALUES(3, 4)), 0, r, r + 1, r + 2, r + 3);
    assert_values(s, r[1], KILN_F64, VALUES(25));
    assert_values(s, r[2], KILN_I64, VALUES(0));
    kiln_lstsq(s, kiln_transpose(s, tall), zeros(s, KILN_SHAPE(0)), 0, r, NULL, NULL, NULL);
    assert_values(s, r[0], KILN_F64, VALUES(0, 0));
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

#define ZEROS(...) zeros(s, KILN_SHAPE(__VA_ARGS__))
#define ASSERT_REFUSED(call, status, text) \
    ASSERT_SCOPE_FAILS(context, KILN_ERROR_##status, text, call)

TEST(factor, bad_calls) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_array q = {1, 1};
    ASSERT_REFUSED(kiln_qr(s, ZEROS(3), false, &q, NULL), SHAPE, "qr: shape [3] is not a matrix");
    ck_assert_uint_eq(q.generation, 0);
    ASSERT_REFUSED(kiln_inv(s, ZEROS(2, 3)), SHAPE, "not a square matrix");
    ASSERT_REFUSED(kiln_eigvals(s, ZEROS(2, 3)), SHAPE, "not a square matrix");
    ASSERT_REFUSED(kiln_solve(s, ZEROS(2, 2), ZEROS(3)), SHAPE,
                   "[3] is no right-hand side for [2, 2]");
    ASSERT_REFUSED(kiln_solve(s, ZEROS(2, 2), kiln_scalar(s, 1)), SHAPE, "no right-hand side");
    ASSERT_REFUSED(kiln_solve(s, ZEROS(2, 2, 2), ZEROS(3, 2, 1)), SHAPE, "do not broadcast");
    ASSERT_REFUSED(kiln_lu_solve(s, ZEROS(2, 2), ZEROS(2), ZEROS(2)), TYPE, "pivots are i32");
    ASSERT_REFUSED(kiln_lu_solve(s, ZEROS(2, 2), identity_pivots(s, 1, 0), ZEROS(2)), SHAPE,
                   "do not fit");
    ASSERT_REFUSED(kiln_cholesky(s, ZEROS(2, 2), (kiln_triangle)2), ARGUMENT, "not a triangle");
    ASSERT_REFUSED(kiln_pinv(s, ZEROS(2, 2), NAN), ARGUMENT, "rtol");
    ASSERT_REFUSED(kiln_det(s, kiln_from(s, (uint64_t[2]){0}, KILN_U128, KILN_SHAPE(1, 1))), TYPE,
                   "128-bit");
    ASSERT_REFUSED(kiln_svdvals(s, kiln_broadcast_to(s, ZEROS(1), KILN_SHAPE(1, INT64_C(1) << 31))),
                   SIZE, "limit");
    close_backend(context, CPU_AVX2);
}

TEST(factor, from_the_command_line) {
    enter_scratch_directory();
    ASSERT_SHELL("$KILN run eye --rows 20 --columns 20 --dtype f64 -o a.npy && $KILN run inv a.npy "
                 "-o b.npy && "
                 "cmp a.npy b.npy && "
                 "$KILN run svd a.npy -o u.npy -o s.npy -o vh.npy && $KILN run sub a.npy b.npy -o "
                 "c.npy && $KILN run inv c.npy -o d.npy",
                 1, "singular matrix at batch index 0");
}
