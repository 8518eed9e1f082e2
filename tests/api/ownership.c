/* Scopes, loops, and memory that belongs to the caller. */
#include "tests/support/arrays.h"

#include <stdlib.h>

TEST(ownership, kept_arrays_outlive_their_scopes) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *outer = kiln_begin(context), *inner = kiln_nest(outer);
    kiln_array x = kiln_keep(inner, kiln_neg(inner, vector_of(inner, KILN_I32, VALUES(1, 2))));
    ASSERT_OK(kiln_end(inner));
    kiln_keep(outer, x);
    kiln_scalar(kiln_nest(kiln_nest(outer)), 1); /* left open */
    ASSERT_OK(kiln_end(outer));
    ck_assert_uint_eq(counters_of(context).live_arrays, 1);
    kiln_scope *later = kiln_begin(context);
    assert_values(later, x, KILN_I32, VALUES(-1, -2));
    kiln_drop(later, x);
    ASSERT_OK(kiln_end(later));
    close_backend(context, CPU_AVX2);
}

TEST(ownership, an_inner_error_reaches_the_owner_of_the_variable) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *outer = kiln_begin(context), *trial = kiln_nest(outer);
    kiln_array x = vector_of(outer, KILN_F32, VALUES(1, 2)), before = x;
    kiln_sum(trial, x, 5);
    ASSERT_FAILS(kiln_end(trial), KILN_ERROR_SHAPE, "sum");
    ASSERT_OK(kiln_scope_status(outer));
    kiln_scope *step = kiln_nest(outer);
    kiln_replace(step, &x, kiln_flip(step, x, 3));
    kiln_end(step);
    ck_assert(x.slot == before.slot && x.generation == before.generation);
    ASSERT_FAILS(kiln_end(outer), KILN_ERROR_SHAPE, "flip");
    close_backend(context, CPU_AVX2);
}

TEST_EACH(ownership, a_long_loop_stays_flat, 2) {
    backend which = _i ? OPENCL_DISCRETE : CPU_AVX512;
    kiln_context *context = open_backend(which);
    kiln_scope *s = kiln_begin(context);
    kiln_array x = filled(s, KILN_F32, 5000, 3), w = filled(s, KILN_F32, 5000, -1);
    for (int i = 0; i < 100001; i++) kiln_replace(s, &x, kiln_mul(s, x, w));
    assert_filled(s, x, -3);
    ck_assert_uint_eq(counters_of(context).live_arrays, 2);
    /* A few arrays, and the scratch of two threads. */
    ck_assert_uint_le(counters_of(context).peak_bytes, 12 * sizeof(float[5000]));
    ASSERT_OK(kiln_end(s));
    close_backend(context, which);
}

TEST(ownership, a_pending_graph_does_not_hoard_inputs) {
    enum { COUNT = 1 << 20, FRAMES = 60 };
    kiln_context *context = open_backend(CPU_AVX512);
    kiln_scope *s = kiln_begin(context);
    kiln_array total = kiln_scalar(s, 0);
    double *frame = calloc(COUNT, sizeof *frame);
    for (int i = 0; i < FRAMES; i++) {
        kiln_scope *step = kiln_nest(s);
        frame[5] = i;
        kiln_replace(step, &total,
                     kiln_add(step, total, kiln_from(step, frame, KILN_F64, KILN_SHAPE(COUNT))));
        ASSERT_OK(kiln_end(step));
    }
    assert_values(s, kiln_max(s, total, 0), KILN_F64, VALUES(1770));
    ck_assert_uint_le(counters_of(context).peak_bytes, 12 * sizeof(double[COUNT]));
    free(frame);
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX512);
}

TEST_EACH(ownership, borrowed_memory_is_free_once_its_scope_ends, BACKEND_COUNT) {
    kiln_context *context = open_backend(_i);
    kiln_scope *outer = kiln_begin(context), *inner = kiln_nest(outer);
    float values[] = {1, 2, 3, 4};
    kiln_array x = kiln_borrow(inner, &values[3], KILN_F32, KILN_SHAPE(4), (int64_t[]){-4});
    ck_assert_uint_eq(counters_of(context).array_bytes, 0);
    kiln_array y = kiln_keep(inner, kiln_neg(inner, x));
    ASSERT_OK(kiln_end(inner));
    memset(values, 0, sizeof values);
    assert_values(outer, y, KILN_F32, VALUES(-4, -3, -2, -1));
    ASSERT_OK(kiln_end(outer));
    close_backend(context, _i);
}

TEST_EACH(ownership, reading_over_an_input_acts_as_if_it_were_read_first, BACKEND_COUNT) {
    enum { COUNT = 300001 };
    kiln_context *context = open_backend(_i);
    kiln_scope *s = kiln_begin(context);
    static int32_t values[COUNT];
    int32_t few[] = {1, 2, 3, 4};
    ASSERT_OK(kiln_read(s, kiln_borrow(s, few, KILN_I32, KILN_SHAPE(3), NULL), &few[1], 12));
    ck_assert(!memcmp(few, (int32_t[]){1, 1, 2, 3}, sizeof few));
    for (int i = 0; i < COUNT; i++) values[i] = i;
    for (int i = 0; i < 1000; i++) kiln_borrow(s, &few[i % 4], KILN_I32, 0, NULL, NULL);
    kiln_array x = kiln_borrow(s, values, KILN_I32, KILN_SHAPE(COUNT), NULL),
               y = kiln_neg(s, kiln_flip(s, x, 0));
    for (int round = 0; round < 2; round++) {
        ASSERT_OK(kiln_read(s, y, values, sizeof values));
        for (int i = 0; i < COUNT; i++)
            if (values[i] != i + 1 - COUNT) ck_abort_msg("element %d is %d", i, values[i]);
    }
    assert_values(s, kiln_slice(s, x, 0, 0, 3, 1), KILN_I32, VALUES(0, 1, 2));
    ASSERT_OK(kiln_end(s));
    close_backend(context, _i);
}

TEST_EACH(ownership, reads_take_any_strides_and_leave_gaps_alone, BACKEND_COUNT) {
    kiln_context *context = open_backend(_i);
    kiln_scope *s = kiln_begin(context);
    kiln_array x =
        kiln_reshape(s, vector_of(s, KILN_I16, VALUES(1, 2, 3, 4, 5, 6)), KILN_SHAPE(2, 3));
    kiln_array forms[] = {x, kiln_abs(s, x), kiln_sort(s, x, 1, KILN_ASCENDING),
                          kiln_flip(s, kiln_abs(s, kiln_flip(s, x, 0)), 0)};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        int16_t out[9] = {0};
        ASSERT_OK(kiln_read_strided(s, forms[i], &out[1], (int64_t[]){-2, 6}));
        ck_assert(!memcmp(out, (int16_t[]){4, 1, 0, 5, 2, 0, 6, 3, 0}, sizeof out));
    }
    char unaligned[13];
    ASSERT_OK(kiln_read(s, kiln_transpose(s, kiln_abs(s, x)), unaligned + 1, 12));
    assert_values(s, kiln_from(s, unaligned + 1, KILN_I16, KILN_SHAPE(6)), KILN_I16,
                  VALUES(1, 4, 2, 5, 3, 6));
    ASSERT_OK(kiln_end(s));
    close_backend(context, _i);
}
