/* Products beyond the case table: what they cost, their errors, the command and the example. */
#include "tests/support/arrays.h"
#include "tests/support/bench_rows.h"
#include "tests/support/scratch.h"

#include <math.h>
#include <pthread.h>

static kiln_array ones(kiln_scope *s, kiln_dtype dtype, int rank, const int64_t *shape) {
    int64_t count = 1;
    for (int axis = 0; axis < rank; axis++) count *= shape[axis];
    return kiln_reshape(s, filled(s, dtype, count, 1), rank, shape);
}

static uint64_t tasks_run(kiln_context *context) {
    kiln_counters counters = counters_of(context);
    return counters.cpu_tasks + counters.opencl_tasks;
}

/* Small whole numbers, whose products are exact. */
static kiln_array gaussian_integers(kiln_scope *s, int64_t rows, int64_t columns, bool transposed) {
    tensor values = tensor_create(
        KILN_C64, KILN_SHAPE(transposed ? columns : rows, transposed ? rows : columns));
    generator source = {rows * columns};
    for (int64_t i = 0; i < values.count; i++)
        tensor_set(&values, i, random_below(&source, 9) - 4 + (i % 7 - 3) * I);
    kiln_array array = kiln_from(s, values.data, KILN_C64, 2, values.shape);
    tensor_free(&values);
    return transposed ? kiln_transpose(s, array) : array;
}

static void check_conjugates(kiln_context *context, const int64_t *shape, unsigned choice) {
    kiln_scope *s = kiln_begin(context);
    kiln_array pending[2], stored[2];
    for (int i = 0; i < 2; i++) {
        pending[i] = stored[i] =
            gaussian_integers(s, shape[i], shape[i + 1], choice >> (2 + i) & 1U);
        if (!(choice >> i & 1U)) continue;
        pending[i] = kiln_transpose(s, kiln_conj(s, kiln_transpose(s, stored[i])));
        stored[i] = kiln_conj(s, stored[i]);
    }
    kiln_eval(s, 2, stored);
    uint64_t before = tasks_run(context);
    tensor actual = tensor_read(s, kiln_matmul(s, pending[0], pending[1]));
    ck_assert_uint_eq(tasks_run(context), before + 1);
    tensor expected = tensor_read(s, kiln_matmul(s, stored[0], stored[1]));
    for (int64_t i = 0; i < actual.count; i++)
        if (tensor_get(&actual, i) != tensor_get(&expected, i))
            ck_abort_msg("choice %u is wrong", choice);
    tensor_free(&actual);
    tensor_free(&expected);
    ASSERT_OK(kiln_end(s));
}

TEST_EACH(matmul, a_pending_conjugate_costs_no_pass, BACKEND_COUNT) {
    static const int64_t shapes[][3] = {
        {37, 41, 43}, {3, 3, 3}, {23, 131, 1}, {1, 131, 23}, {70, 130, 67}};
    int count = is_opencl(_i) && !run_is_thorough() ? (_i == OPENCL_SHARED ? 1 : 3) : 5;
    kiln_context *context = open_backend(_i);
    for (int i = 0; i < count; i++)
        for (unsigned choice = 1; choice < 16; choice++)
            check_conjugates(context, shapes[i], choice);
    close_backend(context, _i);
}

TEST(matmul, a_real_conjugate_costs_no_pass) {
    kiln_context *context = open_backend(CPU_AVX512);
    kiln_scope *s = kiln_begin(context);
    kiln_array x = vector_of(s, KILN_F32, VALUES(3, -4));
    assert_values(s, kiln_matmul(s, kiln_conj(s, x), x), KILN_F32, VALUES(25));
    ck_assert_uint_eq(tasks_run(context), 1);
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX512);
}

TEST_EACH(matmul, accumulates_into_the_memory_of_its_addend, BACKEND_COUNT) {
    enum { SIDE = 33 };
    static float sums[SIDE * SIDE];
    kiln_context *context = open_backend(_i);
    for (int i = 0; i < SIDE * SIDE; i++) sums[i] = NAN;
    for (int beta = 0; beta < 3; beta++) {
        kiln_scope *s = kiln_begin(context);
        kiln_array a = ones(s, KILN_F32, KILN_SHAPE(SIDE, SIDE));
        kiln_array old = kiln_borrow(s, sums, KILN_F32, KILN_SHAPE(SIDE, SIDE), NULL);
        kiln_read(s, kiln_matmul_add(s, a, a, old, 2, beta), sums, sizeof sums);
        ASSERT_OK(kiln_end(s));
    }
    for (int i = 0; i < SIDE * SIDE; i++) ck_assert_float_eq(sums[i], 10 * SIDE);
    close_backend(context, _i);
}

TEST(products, types_promote_and_numbers_adapt) {
    kiln_context *context = open_backend(CPU_AVX512);
    kiln_scope *s = kiln_begin(context);
    kiln_array small = vector_of(s, KILN_I8, VALUES(-100, 3)),
               wide = vector_of(s, KILN_F64, VALUES(0.5, 1));
    assert_values(s, kiln_matmul(s, small, vector_of(s, KILN_U8, VALUES(200, 1))), KILN_I16,
                  VALUES(-19997));
    assert_values(s, kiln_vecdot(s, small, wide, 0), KILN_F64, VALUES(-47));
    assert_values(s, kiln_dot(s, wide, kiln_scalar(s, 0.1)), KILN_F64, VALUES(0.05, 0.1));
    assert_values(s, kiln_dot(s, kiln_integer(s, 2), small), KILN_I8, VALUES(56, 6));
    assert_values(s, kiln_matmul_add(s, wide, wide, kiln_scalar(s, 0.1), 0, 1), KILN_F64,
                  VALUES(0.1));
    assert_values(s, kiln_matmul_add(s, small, small, kiln_integer(s, 5), 1, -1), KILN_I8,
                  VALUES(20));
    assert_values(s, kiln_outer(s, ones(s, KILN_I8, KILN_SHAPE(2, 1)), small), KILN_I8,
                  VALUES(-100, 3, -100, 3));
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX512);
}

/* From the left, the first product would be 2000 x 2000. */
TEST_EACH(products, einsum_avoids_large_partial_products, 2) {
    kiln_context *context = open_backend(CPU_AVX512);
    kiln_scope *s = kiln_begin(context);
    kiln_array tall = ones(s, KILN_F64, KILN_SHAPE(2000, 2)), wide = kiln_transpose(s, tall);
    kiln_array chain[] = {tall, wide, tall, wide, tall, wide, tall};
    assert_filled(
        s, kiln_einsum(s, _i ? "ab,bc,cd,de,ef,fg,gh" : " ab, bc , cd -> a d ", _i ? 7 : 3, chain),
        _i ? 64e9 : 4000);
    ASSERT_OK(kiln_end(s));
    ck_assert_uint_lt(counters_of(context).peak_bytes, 1 << 21);
    close_backend(context, CPU_AVX512);
}

TEST(products, the_most_operands_and_the_largest_exponent) {
    kiln_context *context = open_backend(CPU_AVX512);
    kiln_scope *s = kiln_begin(context);
    kiln_array shear = kiln_reshape(s, vector_of(s, KILN_I8, VALUES(1, 1, 0, 1)), KILN_SHAPE(2, 2));
    kiln_array chain[65];
    char text[256] = "";
    for (int i = 0; i < 65; i++) chain[i] = shear;
    for (int i = 0; i < 64; i++) {
        static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
        for (int j = 0; j < 2; j++) text[3 * i + j] = letters[i < 51 ? i + j : 1];
        text[3 * i + 2] = i < 63 ? ',' : '\0';
    }
    assert_values(s, kiln_einsum(s, text, 64, chain), KILN_I8, VALUES(1, 51, 0, 1));
    assert_values(s, kiln_matrix_power(s, shear, INT64_MAX), KILN_I8, VALUES(1, -1, 0, 1));
    kiln_einsum(s, text, 65, chain);
    ASSERT_FAILS(kiln_end(s), KILN_ERROR_SIZE, "limit of 64");
    close_backend(context, CPU_AVX512);
}

#define REFUSES(call, status, text)                           \
    do {                                                      \
        kiln_scope *s = kiln_nest(outer);                     \
        call;                                                 \
        ASSERT_FAILS(kiln_end(s), KILN_ERROR_##status, text); \
    } while (0)

TEST(products, bad_subscripts_are_explained) {
    static const struct {
        const char *text;
        kiln_status status;
        const char *message;
    } faults[] = {{"ij", KILN_ERROR_ARGUMENT, "for 1 operands, not 2"},
                  {"ij,k1", KILN_ERROR_ARGUMENT, "expected a letter at character 5"},
                  {"ij,kj-i", KILN_ERROR_ARGUMENT, "expected a letter at character 6"},
                  {"ij>,kj", KILN_ERROR_ARGUMENT, "ij>,kj"},
                  {"i..,kj", KILN_ERROR_ARGUMENT, "broken ellipsis"},
                  {"...i...,kj", KILN_ERROR_ARGUMENT, "second or broken ellipsis"},
                  {"ij,kj->i,k", KILN_ERROR_ARGUMENT, "expected the end"},
                  {"ij,kj->ii", KILN_ERROR_ARGUMENT, "i of \"ij,kj->ii\" is repeated"},
                  {"ij,kj->z", KILN_ERROR_ARGUMENT, "in no operand"},
                  {"...j,kj->k", KILN_ERROR_ARGUMENT, "lacks the operands' ellipsis"},
                  {"abcdefghi,kj", KILN_ERROR_ARGUMENT, "more than 8"},
                  {"ijk,kj", KILN_ERROR_SHAPE, "operand 0 has shape [2, 3], but 3 subscripts"},
                  {"ij,k", KILN_ERROR_SHAPE, "operand 1"},
                  {"ii,jk", KILN_ERROR_SHAPE, "subscript i has size 3 in operand 0, but 2"},
                  {"ij,jk", KILN_ERROR_SHAPE, "subscript j has size 2 in operand 1, but 3"},
                  {"i...,...k", KILN_ERROR_SHAPE, "subscript ... has size 2"},
                  {NULL, KILN_ERROR_ARGUMENT, "needs subscripts"}};
    kiln_context *context = open_backend(CPU_BASELINE);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        kiln_scope *s = kiln_begin(context);
        kiln_array x = ones(s, KILN_F32, KILN_SHAPE(2, 3));
        kiln_einsum(s, faults[i].text, 2, (kiln_array[]){x, x});
        ASSERT_FAILS(kiln_end(s), faults[i].status, faults[i].message);
    }
    close_backend(context, CPU_BASELINE);
}

TEST(products, bad_operands_are_explained) {
    kiln_context *context = open_backend(CPU_BASELINE);
    kiln_scope *outer = kiln_begin(context);
    kiln_array x = ones(outer, KILN_I32, KILN_SHAPE(2, 3)), v = filled(outer, KILN_F32, 2, 1);
    kiln_array deep = ones(outer, KILN_F32, KILN_SHAPE(2, 2, 2, 2, 2, 2)),
               keys = filled(outer, KILN_U128, 3, 1);
    kiln_array turned = kiln_transpose(outer, x);
    REFUSES(kiln_matmul_add(s, x, turned, x, 1, 0), SHAPE, "[2, 3] does not broadcast to [2, 2]");
    REFUSES(kiln_matmul_add(s, x, turned, KILN_NO_ARRAY, 0.5, 0), ARGUMENT, "whole numbers");
    REFUSES(kiln_einsum(s, "ij,jk", 2, (kiln_array[]){x, KILN_NO_ARRAY}), HANDLE, "einsum");
    REFUSES(kiln_einsum(s, "abcdef,ghijkl", 2, (kiln_array[]){deep, deep}), SHAPE,
            "more than 8 axes");
    REFUSES(kiln_einsum(s, "abcdef,aghijk,bglmno,chlpqr,dimpst,ejnqsu,fkortu", 7,
                        (kiln_array[]){deep, deep, deep, deep, deep, deep, deep}),
            SIZE, "partial product");
    REFUSES(kiln_dot(s, x, x), SHAPE, "cannot multiply shapes [2, 3] and [2, 3]");
    REFUSES(kiln_dot(s, deep, deep), SHAPE, "more than 8 axes");
    REFUSES(kiln_dot(s, x, keys), TYPE, "u128");
    REFUSES(kiln_dot(s, x, kiln_integer(s, INT64_MAX)), TYPE, "does not fit");
    REFUSES(kiln_tensordot(s, x, v, 2, NULL, NULL), SHAPE, "do not both have 2 axes");
    REFUSES(kiln_tensordot(s, x, x, KILN_SHAPE(0, -2), (int64_t[]){0, 1}), SHAPE, "repeated");
    REFUSES(kiln_tensordot(s, x, x, KILN_SHAPE(0), NULL), ARGUMENT, "two lists");
    REFUSES(kiln_vecdot(s, x, v, 1), SHAPE, "no axis 1");
    REFUSES(kiln_cross(s, x, x, 0), SHAPE, "3 components, not 2");
    REFUSES(kiln_trace(s, v, 0), SHAPE, "fewer than two axes");
    REFUSES(kiln_matrix_power(s, x, 2), SHAPE, "square");
    REFUSES(kiln_vector_norm(s, v, NAN, 0), ARGUMENT, "NaN");
    REFUSES(kiln_vector_norm(s, kiln_slice(s, v, 0, 0, 0, 1), -INFINITY, 0), SHAPE, "empty");
    REFUSES(kiln_matrix_norm(s, x, (kiln_norm_order)8), ARGUMENT, "not a matrix norm");
    ASSERT_OK(kiln_end(outer));
    close_backend(context, CPU_BASELINE);
}

typedef struct shared_operands {
    kiln_context *context;
    kiln_array matrix, conjugate;
} shared_operands;

static void *contract_repeatedly(void *argument) {
    const shared_operands *self = argument;
    for (int round = 0; round < 20; round++) {
        kiln_scope *s = kiln_begin(self->context);
        kiln_array chain[] = {self->matrix, self->conjugate, self->matrix};
        kiln_array cube = kiln_einsum(s, "ij,jk,kl", 3, chain);
        assert_filled(s, kiln_vector_norm(s, cube, 2, 1), 1 << 15);
        if (round == 10) kiln_eval(s, 1, &self->conjugate);
        ASSERT_OK(kiln_end(s));
    }
    return NULL;
}

TEST_EACH(products, application_threads_share_pending_operands, 2) {
    backend which = _i ? OPENCL_DISCRETE : CPU_AVX512;
    shared_operands shared = {open_backend(which)};
    kiln_scope *s = kiln_begin(shared.context);
    shared.matrix = ones(s, KILN_C64, KILN_SHAPE(64, 64));
    shared.conjugate = kiln_conj(s, shared.matrix);
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, contract_repeatedly, &shared), 0);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    ASSERT_OK(kiln_end(s));
    close_backend(shared.context, which);
}

TEST(products, the_command_contracts_files) {
    enter_scratch_directory();
    ASSERT_SHELL("$KILN bench Product_f64_10 --quick --inputs . && set -- *.npy &&"
                 "$KILN run einsum $1 $2 --subscripts 'ij,jk->ik' -o e.npy &&"
                 "$KILN run matmul $1 $2 -o m.npy && cmp e.npy m.npy && echo same",
                 0, "same");
}

TEST(products, the_conjugate_gradient_example_converges) {
    enter_scratch_directory();
    ASSERT_SHELL("KILN_ON=cpu $BUILD/examples/conjugate_gradient", 0, "converged in");
}

TEST(products, benchmark_rows_are_checked) {
    assert_row_is_checked("Products_f32_1024x3x3");
    assert_row_is_checked("Product_c64_conj_101");
    assert_row_is_checked("Product_i32_301");
    assert_row_is_checked("Product_f32_accumulate_301");
    assert_row_is_checked("Norm_f32_100003x3");
}
