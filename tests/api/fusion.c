/* Fusion saves passes and memory, and changes no value. */
#include "tests/support/arrays.h"

enum { COUNT = 100000 };

TEST_EACH(fusion, a_chain_allocates_only_its_output, BACKEND_COUNT) {
    enum { LONG = 1 << 20 }; /* beside it, the threads' scratch is small */
    kiln_context *context = open_backend(_i);
    kiln_scope *s = kiln_begin(context);
    kiln_array a = filled(s, KILN_F32, LONG, 3), b = filled(s, KILN_F32, LONG, 4);
    assert_filled(s, kiln_sub(s, a, b), -1); /* now both are resident */
    kiln_counters before = counters_of(context);
    kiln_array squares = kiln_add(s, kiln_mul(s, a, a), kiln_flip(s, kiln_mul(s, b, b), 0));
    kiln_array result = kiln_mul(s, kiln_sqrt(s, squares), kiln_scalar(s, 2));
    ASSERT_OK(kiln_eval(s, 1, &result));
    kiln_counters after = counters_of(context);
    ck_assert_uint_eq(after.array_bytes - before.array_bytes, sizeof(float[LONG]));
    ck_assert_uint_le(after.peak_bytes - before.live_bytes, sizeof(float[LONG]) * 5 / 4);
    ck_assert_uint_eq(after.cpu_tasks + after.opencl_tasks,
                      before.cpu_tasks + before.opencl_tasks + 1);
    assert_filled(s, result, 10);
    ASSERT_OK(kiln_end(s));
    close_backend(context, _i);
}

TEST(fusion, a_read_computes_into_the_callers_memory) {
    kiln_context *context = open_backend(CPU_AVX512);
    kiln_scope *s = kiln_begin(context);
    static float input[COUNT];
    kiln_array x = kiln_borrow(s, input, KILN_F32, KILN_SHAPE(100, COUNT / 100), NULL);
    assert_filled(s, kiln_transpose(s, kiln_cos(s, x)), 1);
    assert_filled(s, kiln_sum(s, kiln_exp(s, x), 0), 100);
    ck_assert_uint_eq(counters_of(context).array_bytes, 0);
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX512);
}

/* Transposed back, such a result is packed, so flattening it needs no copy. */
TEST(fusion, a_transposed_operand_gives_a_transposed_result) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array x = kiln_transpose(
        s, kiln_reshape(s, vector_of(s, KILN_F32, VALUES(1, 2, 3, 4, 5, 6)), KILN_SHAPE(2, 3)));
    kiln_array results[] = {kiln_add(s, x, vector_of(s, KILN_F32, VALUES(10, 20))),
                            kiln_cumsum(s, x, 0), kiln_rolling_sum(s, x, 0, 2)};
    ASSERT_OK(kiln_eval(s, 3, results));
    uint64_t tasks = counters_of(context).cpu_tasks;
    for (int i = 0; i < 3; i++)
        results[i] = kiln_reshape(s, kiln_transpose(s, results[i]), KILN_SHAPE(-1));
    ASSERT_OK(kiln_eval(s, 3, results));
    ck_assert_uint_eq(counters_of(context).cpu_tasks, tasks);
    assert_values(s, results[0], KILN_F32, VALUES(11, 12, 13, 24, 25, 26));
    assert_values(s, results[1], KILN_F32, VALUES(1, 3, 6, 4, 9, 15));
    assert_values(s, results[2], KILN_F32, VALUES(3, 5, 9, 11));
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

TEST_EACH(fusion, reductions_evaluated_together_share_a_pass, BACKEND_COUNT) {
    kiln_context *context = open_backend(_i);
    kiln_scope *s = kiln_begin(context);
    kiln_array x = kiln_neg(s, vector_of(s, KILN_F32, VALUES(1, -2, 3, -4)));
    kiln_array results[] = {kiln_sum(s, kiln_mul(s, x, x), 0), kiln_min(s, x, 0),
                            kiln_max(s, x, 0)};
    ASSERT_OK(kiln_eval(s, 3, results));
    ck_assert_uint_eq(counters_of(context).cpu_tasks + counters_of(context).opencl_tasks, 1);
    assert_filled(s, results[0], 30);
    assert_filled(s, results[1], -3);
    assert_filled(s, results[2], 4);
    ASSERT_OK(kiln_end(s));
    close_backend(context, _i);
}

TEST_EACH(fusion, only_a_dying_input_is_overwritten, BACKEND_COUNT) {
    kiln_context *context = open_backend(_i);
    kiln_scope *s = kiln_begin(context);
    kiln_array x = filled(s, KILN_F32, COUNT, 1), two = kiln_scalar(s, 2), old = kiln_neg(s, x);
    for (int i = 0; i < 3; i++) {
        uint64_t before = counters_of(context).array_bytes;
        kiln_replace(s, &x, kiln_mul(s, x, two));
        ASSERT_OK(kiln_eval(s, 1, &x));
        ck_assert((counters_of(context).array_bytes == before) == (i > 0));
    }
    assert_filled(s, x, 8);
    assert_filled(s, old, -1);
    ASSERT_OK(kiln_end(s));
    close_backend(context, _i);
}

TEST_EACH(fusion, long_chains_are_cut_and_reuse_their_programs, 2) {
    backend which = _i ? OPENCL_DISCRETE : CPU_AVX512;
    kiln_context *context = open_backend(which);
    kiln_scope *s = kiln_begin(context);
    kiln_array x = filled(s, KILN_I32, 3, 0), total = filled(s, KILN_I32, 3, 0);
    uint64_t warm = 0;
    for (int c = 1; c <= 10000; c++) {
        kiln_replace(s, &x, kiln_add(s, x, kiln_integer(s, c)));
        if (c == 200) warm = counters_of(context).programs_built;
    }
    ck_assert_uint_eq(counters_of(context).programs_built, warm);
    assert_filled(s, x, 50005000);
    for (int i = 0; i < 2000; i++)
        total = i < 1000 ? kiln_add(s, total, filled(s, KILN_I32, 3, 1))
                         : kiln_add(s, filled(s, KILN_I32, 3, 1), total);
    assert_filled(s, total, 2000);
    ASSERT_OK(kiln_end(s));
    close_backend(context, which);
}

TEST(fusion, a_result_that_is_used_again_and_again_gets_stored) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array shared = kiln_exp(s, filled(s, KILN_F32, COUNT, 0));
    for (int i = 0; i < 10; i++) assert_filled(s, kiln_sum(s, shared, 0), COUNT);
    ck_assert_uint_eq(counters_of(context).cpu_tasks, 11);
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}
