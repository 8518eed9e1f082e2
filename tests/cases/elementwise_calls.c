/* The elementwise ops with options or optional operands, their errors, and the command. */
#include "tests/cases/map_reference.h"
#include "tests/support/arrays.h"
#include "tests/support/bench_rows.h"
#include "tests/support/scratch.h"

#include <float.h>
#include <math.h>

static bool has_nan(number z) { return isnan(creall(z)) || isnan(cimagl(z)); }

/* Each a is its b, or within the tolerance of it, or beyond, or unrelated. */
static void fill_neighbours(tensor *inputs, int count, generator *source) {
    static const long double factors[] = {1, 1.125L, 1.5L};
    fill_all_awkward(inputs, count, source);
    for (int64_t i = 0; i < inputs->count && !type_in(inputs->dtype, INTEGER_TYPES); i++)
        if (i % 4 < 3) tensor_set(inputs, i, factors[i % 4] * tensor_get(&inputs[1], i));
}

static expectation isclose_reference(const op_case *row, const tensor *inputs) {
    expectation expected = expectation_create(KILN_BOOL, inputs->rank, inputs->shape);
    long double rtol = case_number(row, "rtol"), atol = case_number(row, "atol");
    for (int64_t i = 0; i < inputs->count; i++) {
        number a = tensor_get(inputs, i), b = tensor_get(&inputs[1], i);
        bool is_near = isfinite(cabsl(b)) && cabsl(a - b) <= atol + rtol * cabsl(b);
        expected.values[i] =
            a == b || is_near || (has_nan(a) && has_nan(b) && case_has(row, "equal_nan", "true"));
    }
    return expected;
}

static long double replaced(const tensor *x, long double value) {
    long double largest = x->dtype == KILN_F16                       ? 65504
                          : type_in(x->dtype, TYPE(F32) | TYPE(C64)) ? FLT_MAX
                                                                     : DBL_MAX;
    return isnan(value) ? 0 : isinf(value) ? copysignl(largest, value) : value;
}

static expectation nan_to_num_reference(const op_case *row, const tensor *x) {
    (void)row;
    expectation expected = expectation_create(x->dtype, x->rank, x->shape);
    for (int64_t i = 0; i < x->count; i++)
        expected.values[i] =
            FROM_PARTS(replaced(x, tensor_real(x, i)), replaced(x, cimagl(tensor_get(x, i))));
    return expected;
}

#define SOME_TYPES (FLOAT_TYPES | COMPLEX_TYPES | TYPE(I16))

static const op_case with_options[] = {
    {"isclose", SOME_TYPES, "7x149 7x149", "rtol=0.25 atol=0.0001", isclose_reference,
     fill_neighbours, .only = NOT_SHARED},
    {"isclose", SOME_TYPES, "7x149 7x149", "equal_nan=true", isclose_reference, fill_neighbours,
     .only = ONLY_CPU},
    {"isclose", TYPE(F32), "7x149 7x149", "rtol=4", isclose_reference, fill_neighbours,
     .only = ONLY_CPU},
    {"isclose", TYPE(F32), "0x3 0x3", NULL, isclose_reference, .only = ONLY_CPU},
    {"nan_to_num", SOME_TYPES, "7x149", NULL, nan_to_num_reference, fill_all_awkward,
     .only = NOT_SHARED},
};

CASE_TABLE(elementwise_calls, with_options)

TEST(elementwise_calls, optional_operands_may_be_left_out) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    const kiln_array none = KILN_NO_ARRAY, two = kiln_integer(s, 2);
    kiln_array x = vector_of(s, KILN_I16, VALUES(1, 2, 3));
    assert_values(s, kiln_clamp(s, x, two, none), KILN_I16, VALUES(2, 2, 3));
    assert_values(s, kiln_clamp(s, x, none, two), KILN_I16, VALUES(1, 2, 2));
    assert_values(s, kiln_clamp(s, x, none, none), KILN_I16, VALUES(1, 2, 3));
    kiln_array y = vector_of(s, KILN_F32, VALUES(NAN, INFINITY, -INFINITY, 5));
    kiln_array wide = vector_of(s, KILN_F64, VALUES(6, 7, 8, 9));
    assert_values(s, kiln_nan_to_num(s, y, none, two, wide), KILN_F32, VALUES(0, 2, 8, 5));
    assert_values(s, kiln_nan_to_num(s, y, wide, kiln_scalar(s, INFINITY), none), KILN_F32,
                  VALUES(6, INFINITY, -FLT_MAX, 5));
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

TEST(elementwise_calls, numbers_take_the_type_of_the_result) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array bytes = vector_of(s, KILN_U8, VALUES(1, 128));
    assert_values(s, kiln_true_divide(s, bytes, kiln_integer(s, 512)), KILN_F32,
                  VALUES(0x1p-9, 0.25));
    assert_values(s, kiln_isclose(s, bytes, kiln_integer(s, -1), 0, 2, false), KILN_BOOL,
                  VALUES(1, 0));
    kiln_array z = kiln_complex(s, vector_of(s, KILN_F64, VALUES(3, -5)), kiln_scalar(s, 0.1));
    assert_values(s, kiln_imag(s, z), KILN_F64, VALUES(0.1, 0.1));
    assert_values(s, kiln_real(s, kiln_pow(s, z, kiln_integer(s, 1))), KILN_F64, VALUES(3, -5));
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

static void assert_refused(kiln_context *context, const char *op, kiln_dtype dtype) {
    kiln_scope *s = kiln_begin(context);
    kiln_array x = filled(s, dtype, 3, 1), operands[] = {x, x, x};
    kiln_call(s, op, kiln_find_op(op)->array_count, operands, 0, NULL);
    ASSERT_FAILS(kiln_end(s), KILN_ERROR_TYPE, kiln_dtype_name(dtype));
    ck_assert_msg(strstr(kiln_last_error(), op), "%s", kiln_last_error());
}

TEST(elementwise_calls, bad_operands_are_refused) {
    static const char *const real_only[] = {"relu",      "gelu",    "sigmoid", "floor_divide",
                                            "logaddexp", "complex", "erf",     "floor"};
    static const char *const composites[] = {"positive",    "relu",    "angle",     "reciprocal",
                                             "true_divide", "isclose", "nan_to_num"};
    kiln_context *context = open_backend(CPU_BASELINE);
    for (size_t i = 0; i < sizeof real_only / sizeof *real_only; i++)
        assert_refused(context, real_only[i], KILN_C64);
    for (size_t i = 0; i < sizeof composites / sizeof *composites; i++)
        assert_refused(context, composites[i], KILN_U128);
    assert_refused(context, "positive", KILN_BOOL);
    kiln_scope *s = kiln_begin(context);
    kiln_array x = filled(s, KILN_F32, 3, 1);
    kiln_isclose(s, x, x, NAN, 0, false);
    ASSERT_FAILS(kiln_end(s), KILN_ERROR_ARGUMENT, "tolerance");
    s = kiln_begin(context);
    x = filled(s, KILN_F32, 3, 1);
    kiln_nan_to_num(s, x, filled(s, KILN_F32, 4, 1), KILN_NO_ARRAY, KILN_NO_ARRAY);
    ASSERT_FAILS(kiln_end(s), KILN_ERROR_SHAPE, "nan_to_num: shapes");
    close_backend(context, CPU_BASELINE);
}

TEST(elementwise_calls, composites_take_one_pass) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    const kiln_array none = KILN_NO_ARRAY;
    kiln_array x = filled(s, KILN_F32, 1000, 0.5);
    kiln_array turn = kiln_exp(s, kiln_complex(s, kiln_gelu(s, x), x));
    kiln_array angle = kiln_angle(s, kiln_nan_to_num(s, turn, none, none, none));
    assert_filled(s, kiln_isclose(s, kiln_relu(s, angle), x, 1e-5, 0, true), 1);
    ASSERT_OK(kiln_end(s));
    ck_assert_uint_eq(counters_of(context).cpu_tasks, 1);
    close_backend(context, CPU_AVX2);
}

static void assert_as_reference(kiln_scope *s, const char *op, const tensor *inputs,
                                kiln_array result) {
    expectation expected = map_reference(&(op_case){.op = op}, inputs);
    expectation_check(&expected, s, result, op);
    expectation_free(&expected);
}

/* One divisor for a whole array becomes a multiplication. */
TEST_EACH(elementwise_calls, integers_are_divided_by_one_number, CPU_BACKEND_COUNT) {
    static const char *const ops[] = {"div", "rem", "mod", "floor_divide"};
    kiln_context *context = open_backend(_i);
    generator source = {5};
    for (kiln_dtype dtype = KILN_I8; dtype <= KILN_U64; dtype++) {
        tensor inputs[] = {tensor_create(dtype, KILN_SHAPE(333)), tensor_create(dtype, 0, NULL)};
        fill_awkward(inputs, &source);
        for (int64_t i = 0; i < 128; i++) {
            long double edges[] = {type_lowest(dtype), type_highest(dtype), 2, 3, 64};
            tensor_set(&inputs[1], 0, i < 5 ? edges[i] : tensor_real(inputs, i));
            kiln_scope *s = kiln_begin(context);
            kiln_array arrays[] = {kiln_from(s, inputs[0].data, dtype, KILN_SHAPE(333)),
                                   kiln_from(s, inputs[1].data, dtype, 0, NULL)};
            for (int op = 0; op < 4; op++)
                assert_as_reference(s, ops[op], inputs, kiln_call(s, ops[op], 2, arrays, 0, NULL));
            ASSERT_OK(kiln_end(s));
        }
        for (int i = 0; i < 2; i++) tensor_free(&inputs[i]);
    }
    close_backend(context, _i);
}

/* These become products. */
TEST_EACH(elementwise_calls, small_whole_powers_keep_their_bounds, CPU_BACKEND_COUNT) {
    static const kiln_dtype types[] = {KILN_I16, KILN_U64, KILN_F16, KILN_F32, KILN_F64};
    kiln_context *context = open_backend(_i);
    generator source = {6};
    for (int i = 0; i < 15; i++) {
        kiln_dtype dtype = types[i % 5];
        const int exponent = 2 + i / 5;
        tensor inputs[] = {tensor_create(dtype, KILN_SHAPE(1043)), tensor_create(dtype, 0, NULL)};
        fill_awkward(inputs, &source);
        tensor_set(&inputs[1], 0, exponent);
        kiln_scope *s = kiln_begin(context);
        kiln_array base = kiln_from(s, inputs[0].data, dtype, KILN_SHAPE(1043));
        assert_as_reference(s, "pow", inputs, kiln_pow(s, base, kiln_integer(s, exponent)));
        ASSERT_OK(kiln_end(s));
        for (int j = 0; j < 2; j++) tensor_free(&inputs[j]);
    }
    close_backend(context, _i);
}

TEST(elementwise_calls, the_command_runs_them) {
    static const char file[] =
        "\x93NUMPY\1\0\x37\0{'descr': '|i1', 'fortran_order': False, 'shape': (2,)}\xfc\x09";
    enter_scratch_directory();
    write_bytes("x.npy", file, sizeof file - 1);
    ASSERT_SHELL("$KILN run cast x.npy --dtype c64 -o z.npy && $KILN run sqrt z.npy -o root.npy &&"
                 "tail -c 16 root.npy | od -An -f | tr -s ' '",
                 0, " 0 2 3 0");
    ASSERT_SHELL("$KILN run isclose z.npy root.npy --atol 5 -o near.npy &&"
                 "tail -c 2 near.npy | od -An -tu1 | tr -s ' '",
                 0, " 1 0");
}

TEST(elementwise_calls, the_benchmark_checks_its_results) {
    assert_row_is_checked("Tensor_gelu_f32_1024x64");
    if (run_is_thorough()) assert_row_is_checked("Tensor_log_c128");
}
