/* What the manipulation ops cost, and what they refuse. */
#include "tests/cases/manipulation_rules.h"
#include "tests/support/arrays.h"
#include "tests/support/scratch.h"

TEST(manipulation, pieces_are_promoted_and_fused) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array small = vector_of(s, KILN_U8, VALUES(1, 200)),
               negative = vector_of(s, KILN_I8, VALUES(-3));
    kiln_array pieces[] = {small, kiln_square(s, negative), negative};
    assert_values(s, kiln_concatenate(s, 3, pieces, 0), KILN_I16, VALUES(1, 200, 9, -3));
    ck_assert_uint_eq(counters_of(context).cpu_tasks, 3);
    assert_values(s, kiln_slice_update(s, small, kiln_scalar(s, 7.9), 0, -1, KILN_OPEN, 1), KILN_U8,
                  VALUES(1, 7));
    assert_values(s, small, KILN_U8, VALUES(1, 200));
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

TEST(manipulation, stored_pieces_go_straight_to_the_caller) {
    enum { ROWS = 1300021 };
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array all = kiln_reshape(s, kiln_arange(s, 0, 4 * ROWS, 1, KILN_I32), KILN_SHAPE(ROWS, 4));
    kiln_array pieces[] = {kiln_slice(s, all, 1, 0, 1, 1), kiln_slice(s, all, 1, 1, 4, 1)};
    tensor joined = tensor_read(s, kiln_concatenate(s, 2, pieces, 1));
    int wrong = 0;
    for (int i = 0; i < 4 * ROWS; i++) wrong += ((const int32_t *)joined.data)[i] != i;
    ck_assert_int_eq(wrong, 0);
    ck_assert_uint_eq(counters_of(context).cpu_tasks, 2);
    tensor_free(&joined);
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

TEST_EACH(manipulation, thousands_of_pieces_take_a_task_each, 2) {
    backend which = _i ? OPENCL_DISCRETE : CPU_AVX2;
    enum { PIECES = 20000, ON_DEVICE = 300 };
    static kiln_array pieces[PIECES];
    int count = _i ? ON_DEVICE : PIECES;
    kiln_context *context = open_backend(which);
    kiln_scope *s = kiln_begin(context);
    for (int i = 0; i < count; i++) pieces[i] = kiln_full(s, i, KILN_C64, KILN_SHAPE(2));
    tensor joined = tensor_read(s, kiln_stack(s, count, pieces, 0));
    for (int64_t i = 0; i < 2L * count; i++) ck_assert(tensor_get(&joined, i) == (i >> 1));
    kiln_counters counters = counters_of(context);
    ck_assert_uint_eq(counters.cpu_tasks + counters.opencl_tasks, count);
    tensor_free(&joined);
    ASSERT_OK(kiln_end(s));
    close_backend(context, which);
}

TEST(manipulation, a_loop_of_updates_never_copies) {
    enum { ROWS = 500, COLUMNS = 1000 };
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array x = kiln_zeros(s, KILN_I32, KILN_SHAPE(ROWS, COLUMNS));
    for (int i = 0; i < ROWS; i++) {
        kiln_scope *step = kiln_nest(s);
        kiln_replace(step, &x, kiln_slice_update(step, x, kiln_integer(step, i), 0, i, i + 1, 1));
        kiln_end(step);
    }
    ASSERT_OK(kiln_eval(s, 1, &x));
    ck_assert_uint_eq(counters_of(context).cpu_tasks, ROWS + 1);
    assert_values(s, kiln_sum(s, x, KILN_ALL_AXES), KILN_I64,
                  VALUES(0.5L * ROWS * (ROWS - 1) * COLUMNS));
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

TEST(manipulation, an_overlapping_update_reads_first) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array x = kiln_arange(s, 1, 10001, 1, KILN_I32);
    kiln_scope *step = kiln_nest(s);
    kiln_replace(step, &x, kiln_slice_update(step, x, kiln_slice(step, x, 0, 0, 3, 1), 0, 1, 4, 1));
    kiln_end(step);
    assert_values(s, kiln_slice(s, x, 0, 0, 5, 1), KILN_I32, VALUES(1, 1, 2, 3, 5));
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

TEST(manipulation, a_difference_of_high_order_is_cut_into_passes) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array last_one =
        kiln_pad(s, kiln_ones(s, KILN_I64, KILN_SHAPE(1)), KILN_SHAPE(1001, 0), KILN_BORDER_ZERO);
    assert_values(s, kiln_diff(s, last_one, 1000, 0), KILN_I64, VALUES(0, 1));
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

TEST(manipulation, bad_calls_are_refused) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *outer = kiln_begin(context);
    kiln_array x = kiln_zeros(outer, KILN_U8, KILN_SHAPE(2, 3)), tall = kiln_transpose(outer, x);
    kiln_array none = kiln_slice(outer, x, 0, 0, 0, 1), unlike[] = {x, tall};
    kiln_array key = kiln_from(outer, (uint64_t[2]){0}, KILN_U128, KILN_SHAPE(1, 1));
    kiln_array huge = kiln_zeros(outer, KILN_U8, KILN_SHAPE(KILN_MAX_ELEMENTS));
    ASSERT_REFUSED(kiln_concatenate(s, 0, unlike, 0), KILN_ERROR_ARGUMENT, "at least one");
    ASSERT_REFUSED(kiln_concatenate(s, 2, unlike, 0), KILN_ERROR_SHAPE, "array 1, shape [3, 2]");
    ASSERT_REFUSED(kiln_concatenate(s, 2, (kiln_array[]){x, {0}}, 0), KILN_ERROR_HANDLE, "unset");
    ASSERT_REFUSED(kiln_concatenate(s, 2, (kiln_array[]){x, key}, KILN_ALL_AXES), KILN_ERROR_TYPE,
                   "u128");
    ASSERT_REFUSED(kiln_concatenate(s, 2, (kiln_array[]){huge, huge}, 0), KILN_ERROR_SIZE, "2^48");
    ASSERT_REFUSED(kiln_stack(s, 2, unlike, 0), KILN_ERROR_SHAPE, "cannot join");
    ASSERT_REFUSED(kiln_stack(s, 1, unlike, KILN_ALL_AXES), KILN_ERROR_SHAPE, "new axis");
    ASSERT_REFUSED(kiln_roll(s, x, 1, 2), KILN_ERROR_SHAPE, "no axis 2");
    ASSERT_REFUSED(kiln_tile(s, x, KILN_SHAPE(-1)), KILN_ERROR_ARGUMENT, "-1 times");
    ASSERT_REFUSED(kiln_repeat(s, x, INT64_MAX, 0), KILN_ERROR_SIZE, "2^48");
    ASSERT_REFUSED(kiln_diff(s, x, -1, 0), KILN_ERROR_ARGUMENT, "negative");
    ASSERT_REFUSED(kiln_pad(s, x, KILN_SHAPE(1, 1, 1), 0), KILN_ERROR_SHAPE, "2 or 4 widths");
    ASSERT_REFUSED(kiln_pad(s, x, KILN_SHAPE(1, -1), 0), KILN_ERROR_ARGUMENT, "negative");
    ASSERT_REFUSED(kiln_pad(s, x, KILN_SHAPE(INT64_MAX, 1), 0), KILN_ERROR_SIZE, "2^48");
    ASSERT_REFUSED(kiln_pad(s, x, KILN_SHAPE(1, 1), 5), KILN_ERROR_ARGUMENT, "not a border");
    ASSERT_REFUSED(kiln_pad(s, none, KILN_SHAPE(1, 1), 0), KILN_ERROR_SHAPE, "no elements");
    ASSERT_REFUSED(kiln_pad_constant(s, x, KILN_SHAPE(1, 1), 256), KILN_ERROR_TYPE, "fit in u8");
    ASSERT_REFUSED(kiln_slice_update(s, x, tall, 0, 0, 1, 1), KILN_ERROR_SHAPE, "broadcast");
    ASSERT_REFUSED(kiln_slice_update(s, x, key, 0, 0, 1, 1), KILN_ERROR_TYPE, "u128");
    ASSERT_REFUSED(kiln_block_update(s, x, x, KILN_SHAPE(0, 1)), KILN_ERROR_SHAPE, "inside");
    ASSERT_REFUSED(kiln_block_update(s, x, x, KILN_SHAPE(0)), KILN_ERROR_SHAPE, "rank 2");
    ASSERT_OK(kiln_end(outer));
    close_backend(context, CPU_AVX2);
}

TEST(manipulation, the_command_makes_and_joins_arrays) {
    enter_scratch_directory();
    ASSERT_SHELL(
        "$KILN run arange --stop 3 -o a.npy && $KILN run arange --start 3 --stop 6 -o b.npy"
        " && $KILN run concatenate a.npy b.npy -o joined.npy"
        " && $KILN run arange --stop 6 -o whole.npy && cmp joined.npy whole.npy",
        0, "");
}
