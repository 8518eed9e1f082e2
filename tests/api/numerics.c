/* The numerical rules that involve more than one type, or more than one run. */
#include "tests/support/arrays.h"
#include "tests/support/case_table.h"

static kiln_dtype type_of(kiln_scope *scope, kiln_array array) {
    kiln_array_info info;
    ASSERT_OK(kiln_describe(scope, array, &info));
    return info.dtype;
}

TEST(numerics, types_promote) {
    static const kiln_dtype rules[][3] = {
        {KILN_BOOL, KILN_I8, KILN_I8},   {KILN_U8, KILN_U32, KILN_U32},
        {KILN_I8, KILN_U8, KILN_I16},    {KILN_I64, KILN_U16, KILN_I64},
        {KILN_I8, KILN_U32, KILN_I64},   {KILN_I8, KILN_U64, KILN_F64},
        {KILN_I64, KILN_F16, KILN_F16},  {KILN_U64, KILN_F32, KILN_F32},
        {KILN_F16, KILN_F64, KILN_F64},  {KILN_F32, KILN_C64, KILN_C64},
        {KILN_F64, KILN_C64, KILN_C128}, {KILN_I64, KILN_C64, KILN_C64},
    };
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    for (size_t i = 0; i < 2 * sizeof rules / sizeof *rules; i++) {
        const kiln_dtype *rule = rules[i / 2];
        assert_values(s,
                      kiln_add(s, filled(s, rule[i % 2], 1, 1), filled(s, rule[1 - i % 2], 1, 1)),
                      rule[2], VALUES(2));
    }
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

TEST_EACH(numerics, constants_take_their_operands_type, 2) {
    backend which = _i ? OPENCL_SHARED : CPU_AVX512;
    kiln_context *context = open_backend(which);
    kiln_scope *s = kiln_begin(context);
    kiln_array bytes = vector_of(s, KILN_U8, VALUES(1, 255)), tenth = kiln_scalar(s, 0.1);
    assert_values(s, kiln_add(s, bytes, kiln_integer(s, 1)), KILN_U8, VALUES(2, 0));
    assert_values(s, kiln_mul(s, bytes, kiln_scalar(s, 0.5)), KILN_F32, VALUES(0.5, 127.5));
    assert_values(s, kiln_less(s, bytes, kiln_integer(s, 300)), KILN_BOOL, VALUES(1, 1));
    assert_values(s, tenth, KILN_F32, VALUES(0.1F));
    assert_values(s, kiln_mul(s, filled(s, KILN_F64, 1, 1), tenth), KILN_F64, VALUES(0.1));
    assert_values(s, kiln_integer(s, INT64_MAX), KILN_I64, VALUES(INT64_MAX));
    ck_assert_int_eq(type_of(s, kiln_add(s, filled(s, KILN_F16, 1, 1), tenth)), KILN_F16);
    ck_assert_int_eq(type_of(s, kiln_add(s, filled(s, KILN_C64, 1, 1), kiln_integer(s, 2))),
                     KILN_C64);
    ck_assert_int_eq(type_of(s, kiln_add(s, kiln_isnan(s, bytes), kiln_integer(s, 2))), KILN_I64);
    kiln_array with_sign = vector_of(s, KILN_I64, VALUES(-1, INT64_MAX, INT64_MAX - 1));
    kiln_array without = vector_of(s, KILN_U64, VALUES(UINT64_MAX, INT64_MAX, INT64_MAX));
    assert_values(s, kiln_less(s, with_sign, without), KILN_BOOL, VALUES(1, 0, 1));
    assert_values(s, kiln_equal(s, without, with_sign), KILN_BOOL, VALUES(0, 1, 0));
    ASSERT_OK(kiln_end(s));
    close_backend(context, which);
}

TEST(numerics, sums_repeat_bit_for_bit_across_threads_and_instruction_sets) {
    static const int axes[] = {KILN_ALL_AXES, 0, 1};
    tensor input = tensor_create(KILN_F32, KILN_SHAPE(1201, 1103)), first[3];
    fill_plain(&input, &(generator){1});
    for (int run = 0; run < 2 * CPU_BACKEND_COUNT; run++) {
        kiln_context *context = open_backend(run % CPU_BACKEND_COUNT);
        kiln_scope *s = kiln_begin(context);
        for (int i = 0; i < 3; i++) {
            tensor sums = tensor_read(
                s,
                kiln_sum(s, kiln_borrow(s, input.data, KILN_F32, 2, input.shape, NULL), axes[i]));
            if (run == 0) first[i] = sums;
            ck_assert(!memcmp(sums.data, first[i].data, tensor_bytes(&sums)));
            if (run > 0) tensor_free(&sums);
        }
        kiln_close(context);
    }
    for (int i = 0; i < 3; i++) tensor_free(&first[i]);
    tensor_free(&input);
}

/* A running f32 total would stop growing long before the end. */
TEST_EACH(numerics, long_sums_stay_accurate, BACKEND_COUNT) {
    enum { LENGTH = 1 << 24 };
    kiln_context *context = open_backend(_i);
    kiln_scope *s = kiln_begin(context);
    kiln_array tenths = kiln_broadcast_to(s, filled(s, KILN_F32, 2, 0.1), KILN_SHAPE(LENGTH, 2));
    tensor sums = tensor_read(s, kiln_sum(s, tenths, 0));
    ck_assert_ldouble_eq_tol(tensor_real(&sums, 1) / LENGTH, 0.1F, 3e-7);
    tensor_free(&sums);
    ASSERT_OK(kiln_end(s));
    close_backend(context, _i);
}

TEST(numerics, double_precision_is_never_narrowed) {
    kiln_options options = backend_options(OPENCL_DISCRETE);
    options.test.no_fp64 = true;
    kiln_context *context = open_with(&options);
    kiln_scope *s = kiln_begin(context);
    kiln_array single = kiln_cast(s, kiln_cast(s, filled(s, KILN_I64, 9, 4), KILN_F16), KILN_C64);
    assert_values(s, kiln_sum(s, kiln_sqrt(s, kiln_abs(s, single)), 0), KILN_F32, VALUES(18));
    kiln_array x = kiln_sub(s, filled(s, KILN_F64, 1, 1 + 0x1p-40), kiln_scalar(s, 1));
    ASSERT_FAILS(kiln_eval(s, 1, &x), KILN_ERROR_UNSUPPORTED, "double precision");
    kiln_end(s);
    close_backend(context, OPENCL_DISCRETE);
}

TEST(numerics, every_op_has_a_row_in_the_case_table) {
    const kiln_op_info *op;
    for (int i = 0; (op = kiln_op_at(i)); i++)
        ck_assert_msg(some_case_covers(op->name), "%s has no row for every backend", op->name);
}
