/* Residency, pools and very large arrays. */
#include "tests/support/arrays.h"

#include <stdlib.h>

enum { MIB = 1 << 20 };

TEST(memory, data_crosses_to_a_discrete_device_once) {
    enum { COUNT = 1300003 }; /* several stages' worth, and a part of one */
    kiln_context *context = open_backend(OPENCL_DISCRETE);
    kiln_scope *s = kiln_begin(context);
    tensor input = tensor_create(KILN_I32, KILN_SHAPE(COUNT));
    fill_plain(&input, &(generator){1});
    kiln_array x = kiln_from(s, input.data, KILN_I32, KILN_SHAPE(COUNT)), y = x;
    for (int i = 0; i < 4; i++) {
        y = kiln_bitwise_xor(s, y, kiln_add(s, x, x));
        ASSERT_OK(kiln_eval(s, 1, &y));
    }
    ck_assert_uint_eq(counters_of(context).uploaded_bytes, tensor_bytes(&input));
    ck_assert_uint_eq(counters_of(context).downloaded_bytes, 0);
    tensor output = tensor_read(s, kiln_slice(s, y, 0, 3, KILN_OPEN, 1));
    ck_assert_uint_eq(counters_of(context).downloaded_bytes, tensor_bytes(&output));
    ck_assert(!memcmp(output.data, (int32_t *)input.data + 3, tensor_bytes(&output)));
    tensor_free(&input);
    tensor_free(&output);
    ASSERT_OK(kiln_end(s));
    close_backend(context, OPENCL_DISCRETE);
}

TEST(memory, a_device_that_shares_host_memory_copies_nothing) {
    kiln_context *context = open_backend(OPENCL_SHARED);
    kiln_device_info info;
    int index = 1;
    do ASSERT_OK(kiln_describe_device(context, index++, &info));
    while (!info.in_use);
    kiln_scope *s = kiln_begin(context);
    assert_filled(s, kiln_neg(s, filled(s, KILN_F32, 50000, 2)), -2);
    kiln_counters counters = counters_of(context);
    ck_assert_uint_eq(counters.uploaded_bytes + counters.downloaded_bytes,
                      info.shares_host_memory ? 0 : 400000);
    ASSERT_OK(kiln_end(s));
    close_backend(context, OPENCL_SHARED);
}

TEST(memory, a_full_device_evicts) {
    kiln_options options = backend_options(OPENCL_DISCRETE);
    options.test.device_memory_bytes = 4 * (size_t)MIB;
    kiln_context *context = open_with(&options);
    kiln_scope *s = kiln_begin(context);
    kiln_array results[12];
    for (int i = 0; i < 12; i++) {
        results[i] = kiln_neg(s, i ? results[i - 1] : filled(s, KILN_F32, MIB / 4, 5));
        ASSERT_OK(kiln_eval(s, 1, &results[i]));
    }
    ck_assert_uint_ge(counters_of(context).downloaded_bytes, 8 * (size_t)MIB);
    for (int i = 0; i < 12; i++) assert_filled(s, kiln_neg(s, results[i]), i % 2 ? -5 : 5);
    kiln_array too_much = kiln_neg(s, filled(s, KILN_F32, 3 * MIB / 4, 1));
    ASSERT_FAILS(kiln_eval(s, 1, &too_much), KILN_ERROR_MEMORY, "no room");
    kiln_end(s);
    close_backend(context, OPENCL_DISCRETE);
}

TEST(memory, an_array_over_the_allocation_cap_is_refused_when_pinned) {
    kiln_options options = backend_options(OPENCL_DISCRETE);
    options.test.max_allocation_bytes = 100000;
    kiln_context *context = open_with(&options);
    kiln_scope *s = kiln_begin(context);
    assert_filled(s, kiln_neg(s, filled(s, KILN_F32, 25000, 1)), -1);
    kiln_array x = kiln_neg(s, filled(s, KILN_F32, 25001, 1));
    ASSERT_FAILS(kiln_eval(s, 1, &x), KILN_ERROR_UNSUPPORTED, "allocate at once");
    kiln_end(s);
    close_backend(context, OPENCL_DISCRETE);
}

TEST(memory, pools_are_bounded_and_trim_empties_them) {
    kiln_options options = backend_options(OPENCL_DISCRETE);
    options.test.device_memory_bytes = 8 * (size_t)MIB;
    kiln_context *context = open_with(&options);
    generator source = {1};
    for (int i = 0; i < 300; i++) {
        kiln_scope *s = kiln_begin(context);
        kiln_array x =
            kiln_copy(s, kiln_broadcast_to(s, kiln_scalar(s, 1),
                                           KILN_SHAPE(100 + random_below(&source, 200000))));
        kiln_eval(s, 1, &x);
        ASSERT_OK(kiln_end(s));
        ck_assert_uint_le(counters_of(context).idle_bytes, MIB);
    }
    ck_assert_uint_gt(counters_of(context).idle_bytes, 0);
    kiln_trim(context);
    ck_assert_uint_eq(counters_of(context).idle_bytes, 0);
    close_backend(context, OPENCL_DISCRETE);
}

TEST(memory, positions_past_two_to_the_31_work_on_the_cpu) {
    const int64_t count = (INT64_C(1) << 31) + 5;
    uint8_t *zeros = calloc(count, 1); /* untouched pages take no memory */
    ck_assert_ptr_nonnull(zeros);
    zeros[count - 1] = 1;
    kiln_context *context = open_backend(CPU_AVX512);
    kiln_scope *s = kiln_begin(context);
    kiln_array x = kiln_borrow(s, zeros, KILN_U8, KILN_SHAPE(count), NULL);
    assert_values(s, kiln_sum(s, x, 0), KILN_U64, VALUES(1));
    assert_values(s, kiln_neg(s, kiln_slice(s, x, 0, KILN_OPEN, KILN_OPEN, 1 - count)), KILN_U8,
                  VALUES(255, 0));
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX512);
    free(zeros);
}

TEST(memory, counts_past_two_to_the_31_work_on_opencl) {
    enum { ROWS = (1 << 15) + 1, COLUMNS = 1 << 16 };
    kiln_context *context = open_backend(OPENCL_SHARED);
    kiln_scope *s = kiln_begin(context);
    kiln_array ones =
        kiln_broadcast_to(s, filled(s, KILN_U8, COLUMNS, 1), KILN_SHAPE(ROWS, COLUMNS));
    assert_values(s, kiln_sum(s, ones, KILN_ALL_AXES), KILN_U64,
                  VALUES((long double)ROWS * COLUMNS));
    ASSERT_OK(kiln_end(s));
    close_backend(context, OPENCL_SHARED);
}

TEST_EACH(memory, fused_kernels_fit_small_groups, 2) {
    kiln_options options = backend_options(OPENCL_DISCRETE);
    options.test.max_group_size = _i ? 48 : 1;
    kiln_context *context = open_with(&options);
    kiln_scope *s = kiln_begin(context);
    kiln_array x = kiln_neg(s, filled(s, KILN_F32, 70001, 1));
    assert_filled(s, x, -1);
    assert_filled(s, kiln_sum(s, x, 0), -70001);
    ASSERT_OK(kiln_end(s));
    close_backend(context, OPENCL_DISCRETE);
}
