/* Small matrices that are bad, or near the limits of their type. */
#include "bench/factor/factor.h"
#include "src/core/common.h"
#include "tests/cases/factor_fixture.h"
#include <math.h>

enum { BATCH = 37 };

static const int sides[] = {2, 3, 4, 9, 16};

static kiln_context *open_lanes(backend which) {
    kiln_options options = backend_options(which);
    options.test.implementation = "small_lanes";
    return open_with(&options);
}

static kiln_array give(kiln_scope *s, const tensor *a) {
    return kiln_from(s, a->data, a->dtype, a->rank, a->shape);
}

/* Returns how many results the op has. */
static int compute(kiln_context *context, const char *op, const tensor *a, tensor *results) {
    kiln_scope *s = kiln_begin(context);
    kiln_array input = give(s, a), outputs[KILN_MAX_RESULTS];
    kiln_call_many(s, op, 1, &input, 0, NULL, outputs);
    int count = kiln_find_op(op)->result_count;
    for (int i = 0; i < count; i++) results[i] = tensor_read(s, outputs[i]);
    ASSERT_OK(kiln_end(s));
    return count;
}

/* Every fifth matrix is spoiled: with NaN, with infinity, or by being 0, in turn. */
static void spoil_some(tensor *a, int side) {
    for (int64_t i = 1; i < BATCH; i += 5) {
        int64_t first = i * side * side;
        for (int j = 0; i % 3 == 0 && j < side * side; j++) tensor_set(a, first + j, 0);
        if (i % 3) tensor_set(a, first + side, i % 3 == 1 ? NAN : INFINITY);
    }
}

static void assert_isolated(kiln_context *context, const char *op, kiln_dtype dtype, int side) {
    tensor a = factor_matrices(&(factor_trial){op, dtype, BATCH, side, side});
    tensor clean[KILN_MAX_RESULTS], mixed[KILN_MAX_RESULTS];
    int count = compute(context, op, &a, clean);
    spoil_some(&a, side);
    compute(context, op, &a, mixed);
    bool has_status = strstr(op, "_ex"), iterates = !strcmp(op, "svd") || !strcmp(op, "eigh");
    for (int r = 0; r < count; r++) {
        for (int64_t i = 0; i < clean[r].count; i++) {
            int64_t place = i / (clean[r].count / BATCH);
            number found = tensor_get(&mixed[r], i);
            bool right = true;
            if (place % 5 != 1)
                right = found == tensor_get(&clean[r], i);
            else if (has_status && place % 3 == 0)
                right = r == 0 ? isnan(creall(found)) : found == 1;
            else if (iterates)
                right = isnan(creall(found)) == (place % 3 != 0);
            if (!right) ck_abort_msg("%s of side %d: result %d of matrix %ld", op, side, r, place);
        }
        tensor_free(&clean[r]);
        tensor_free(&mixed[r]);
    }
    tensor_free(&a);
}

TEST_EACH(small_matrix, bad_matrix_spoils_no_other, CPU_BACKEND_COUNT) {
    static const char *const ops[] = {"cholesky_ex", "inv_ex",     "lu",   "lu_factor", "slogdet",
                                      "qr",          "pivoted_qr", "eigh", "svd"};
    kiln_context *context = open_lanes(_i);
    for (int op = 0; op < COUNT_OF(ops); op++)
        for (int type = 0; type < 4; type++)
            for (int i = 0; i < COUNT_OF(sides); i++)
                assert_isolated(context, ops[op], factor_types[type], sides[i]);
    close_backend(context, _i);
}

TEST(small_matrix, bad_matrix_spoils_no_other_team) {
    kiln_options options = backend_options(OPENCL_DISCRETE);
    options.test.implementation = "small_teams";
    kiln_context *context = open_with(&options);
    assert_isolated(context, "inv_ex", KILN_F32, 6);
    close_backend(context, OPENCL_DISCRETE);
}

/* 49 is the first integer that its rounded reciprocal does not multiply to 1. */
TEST_EACH(small_matrix, first_singular_matrix_is_named, CPU_BACKEND_COUNT) {
    kiln_context *context = open_lanes(_i);
    tensor a = factor_matrices(&(factor_trial){"inv", KILN_F64, BATCH, 2, 2});
    for (int i = 4 * (BATCH - 2); i < 4 * BATCH; i++) tensor_set(&a, i, 49);
    kiln_scope *s = kiln_begin(context);
    kiln_array inverse = kiln_inv(s, give(s, &a));
    ASSERT_FAILS(kiln_eval(s, 1, &inverse), KILN_ERROR_VALUE, "batch index 35");
    kiln_end(s);
    tensor_free(&a);
    close_backend(context, _i);
}

static kiln_array matrix_of(kiln_scope *s, kiln_dtype dtype, int count, const long double *values) {
    int side = (int)sqrt(count);
    return kiln_reshape(s, vector_of(s, dtype, count, values), KILN_SHAPE(side, side));
}

TEST_EACH(small_matrix, nothing_overflows_on_the_way, CPU_BACKEND_COUNT) {
    kiln_context *context = open_lanes(_i);
    kiln_scope *s = kiln_begin(context);
    for (int type = 0; type < 4; type += 2) {
        kiln_dtype dtype = factor_types[type];
        kiln_array a = matrix_of(s, dtype, VALUES(0, 0x1p120, 0, 0x3p120, 0, 0, 0, 0, 0x1p-140));
        assert_values(s, kiln_det(s, a), dtype, VALUES(-0x3p100));
        assert_values(s, kiln_svdvals(s, matrix_of(s, dtype, VALUES(0, 0x1p127, 0x1p126, 0))),
                      KILN_F32, VALUES(0x1p127, 0x1p126));
        a = matrix_of(s, dtype, VALUES(0x1p-140, 0, 0x1p-141, 0x1p-142));
        assert_values(s, kiln_solve(s, a, vector_of(s, dtype, VALUES(0x1p-140, 0x1p-140))), dtype,
                      VALUES(1, 2));
    }
    ASSERT_OK(kiln_end(s));
    close_backend(context, _i);
}

/* Bands with zeros and entries of any size are where shifts are lost and sweeps stall. */
static tensor wild_bands(kiln_dtype dtype, int count, int side, generator *source) {
    tensor a = tensor_create(dtype, KILN_SHAPE(count, side, side));
    int range = dtype == KILN_F32 ? 120 : 1000;
    for (int64_t i = 0; i < a.count; i++) {
        int64_t place = i / side / side, below = i / side % side - i % side;
        int exponent = (int)random_below(source, 1 + (range >> place % 8));
        if ((below == 0 || below == 1) && random_below(source, 6))
            tensor_set(&a, i, ldexp(random_below(source, 7) - 3, -exponent));
    }
    return a;
}

static void assert_converges(kiln_context *context, const char *op, const tensor *a) {
    tensor results[KILN_MAX_RESULTS];
    sample_array given = as_sample(a), found[KILN_MAX_RESULTS];
    row call = {.op = op, .input_count = 1, .result_count = compute(context, op, a, results)};
    for (int r = 0; r < call.result_count; r++) found[r] = as_sample(&results[r]);
    ck_assert_int_eq(check_factorisation(&call, &given, found), -1);
    for (int r = 0; r < call.result_count; r++) tensor_free(&results[r]);
}

TEST_EACH(small_matrix, wild_bands_converge, CPU_BACKEND_COUNT) {
    kiln_context *context = open_lanes(_i);
    generator source = {_i + 1};
    for (int type = 0; type < 2; type++) {
        for (int i = 0; i < COUNT_OF(sides); i++) {
            tensor a = wild_bands(factor_types[type], 400, sides[i], &source);
            assert_converges(context, "svd", &a);
            assert_converges(context, "eigh", &a);
            tensor_free(&a);
        }
    }
    close_backend(context, _i);
}

/* A bidiagonal matrix's singular values, however small, multiply to its diagonal's product. */
TEST_EACH(small_matrix, graded_singular_values_keep_their_digits, CPU_BACKEND_COUNT) {
    enum { ORDER = 11 };
    kiln_context *context = open_lanes(_i);
    tensor a = tensor_create(KILN_F64, KILN_SHAPE(ORDER, ORDER)), values;
    long double ratio = 1;
    for (int i = 0; i < ORDER; i++) {
        for (int j = i; j < ORDER && j <= i + 1; j++)
            tensor_set(&a, i * ORDER + j, ldexp(3 + i * j % 5, -20 * i));
        ratio /= tensor_real(&a, i * ORDER + i);
    }
    compute(context, "svdvals", &a, &values);
    for (int i = 0; i < ORDER; i++) ratio *= tensor_real(&values, i);
    ck_assert_ldouble_eq_tol(ratio, 1, 1e-13);
    tensor_free(&a);
    tensor_free(&values);
    close_backend(context, _i);
}
