/* Bad input gives an error that names the cause, and loses nothing. */
#include "tests/support/arrays.h"

#include <math.h>
#include <stdlib.h>

static const float data[24];

TEST(errors, the_first_error_sticks_and_output_is_untouched) {
    kiln_context *context = open_backend(CPU_BASELINE);
    kiln_scope *s = kiln_begin(context);
    kiln_array good = kiln_from(s, data, KILN_F32, KILN_SHAPE(2, 3));
    kiln_array x = kiln_add(s, good, kiln_from(s, data, KILN_F32, KILN_SHAPE(4)));
    for (int i = 0; i < 5; i++) x = kiln_sum(s, kiln_exp(s, x), 9);
    float out[6] = {7, 7, 7, 7, 7, 7};
    ASSERT_FAILS(kiln_read(s, good, out, sizeof out), KILN_ERROR_SHAPE,
                 "add: shapes [2, 3] and [4]");
    ASSERT_FAILS(kiln_end(kiln_nest(s)), KILN_ERROR_SHAPE, "add:");
    ASSERT_FAILS(kiln_end(s), KILN_ERROR_SHAPE, "add: shapes [2, 3] and [4]");
    for (int i = 0; i < 6; i++) ck_assert(out[i] == 7);
    ck_assert_uint_eq(counters_of(context).cpu_tasks, 0);
    close_backend(context, CPU_BASELINE);
}

/* In a scope `s` of its own, where `x` is f32 [2, 3]. */
#define REFUSES(expression, status, text)                                             \
    ASSERT_SCOPE_FAILS(context, KILN_ERROR_##status, text,                            \
                       kiln_array x = kiln_from(s, data, KILN_F32, KILN_SHAPE(2, 3)); \
                       (void)x, (void)(expression))

TEST(errors, bad_arrays_are_refused) {
    kiln_context *context = open_backend(CPU_BASELINE);
    const int64_t big = INT64_C(1) << 32;
    float out[8];
    REFUSES(kiln_from(s, NULL, KILN_F32, KILN_SHAPE(1)), ARGUMENT, "NULL");
    REFUSES(kiln_from(s, data, KILN_F32, 2, NULL), ARGUMENT, "shape is NULL");
    REFUSES(kiln_from(s, data, 99, KILN_SHAPE(1)), TYPE, "99");
    REFUSES(kiln_from(s, data, KILN_F32, KILN_SHAPE(2, -3)), SHAPE, "negative");
    REFUSES(kiln_from(s, data, KILN_F32, KILN_SHAPE(1, 1, 1, 1, 1, 1, 1, 1, 1)), SHAPE, "rank 9");
    REFUSES(kiln_from(s, data, KILN_U8, KILN_SHAPE(big, big)), SIZE, "limit");
    REFUSES(kiln_from(s, data, KILN_U8, KILN_SHAPE(0, big, big)), SIZE, "limit");
    REFUSES(kiln_from(s, data, KILN_F64, KILN_SHAPE(big, 4096)), MEMORY, "cannot allocate");
    REFUSES(kiln_borrow(s, data, KILN_F32, KILN_SHAPE(2), (int64_t[]){6}), ARGUMENT,
            "whole number");
    REFUSES(kiln_borrow(s, data, KILN_F32, KILN_SHAPE(3), (int64_t[]){INT64_MIN}), SIZE, "limit");
    REFUSES(kiln_borrow(s, (const char *)data + 1, KILN_F32, KILN_SHAPE(2), NULL), ARGUMENT,
            "aligned");
    REFUSES(kiln_read(s, x, out, sizeof out), SIZE, "takes 24 bytes, but the buffer has 32");
    REFUSES(kiln_read(s, x, NULL, 24), ARGUMENT, "NULL");
    REFUSES(kiln_read_strided(s, x, out, (int64_t[]){8, 4}), ARGUMENT, "overlap");
    REFUSES(kiln_eval(s, -1, &x), ARGUMENT, "negative");
    REFUSES(kiln_eval(
                s, 1,
                (kiln_array[]){kiln_neg(s, kiln_broadcast_to(s, x, KILN_SHAPE(big, 4096, 2, 3)))}),
            MEMORY, "cannot allocate");
    close_backend(context, CPU_BASELINE);
}

TEST(errors, bad_operands_are_refused) {
    kiln_context *context = open_backend(CPU_BASELINE);
    REFUSES(kiln_bitwise_and(s, x, x), TYPE, "bitwise_and: does not take f32");
    REFUSES(kiln_less(s, kiln_cast(s, x, KILN_C64), x), TYPE, "c64");
    REFUSES(kiln_neg(s, kiln_isnan(s, x)), TYPE, "bool");
    REFUSES(kiln_neg(s, kiln_from(s, data, KILN_I128, KILN_SHAPE(2))), TYPE, "i128");
    REFUSES(kiln_add(s, kiln_cast(s, x, KILN_U8), kiln_integer(s, 256)), TYPE,
            "256 does not fit in u8");
    REFUSES(kiln_cast(s, x, KILN_U128), TYPE, "sort keys");
    REFUSES(kiln_sum(s, x, 2), SHAPE, "[2, 3] has no axis 2");
    REFUSES(kiln_max(s, kiln_slice(s, x, 0, 0, 0, 1), 0), SHAPE, "empty");
    REFUSES(kiln_slice(s, x, 0, 0, 1, 0), ARGUMENT, "step");
    REFUSES(kiln_reshape(s, x, KILN_SHAPE(4, -1)), SHAPE, "[2, 3] into [4, -1]");
    REFUSES(kiln_reshape(s, x, KILN_SHAPE(-1, -1)), SHAPE, "negative");
    REFUSES(kiln_permute_dims(s, x, KILN_SHAPE(1, -1)), SHAPE, "repeated");
    REFUSES(kiln_broadcast_to(s, x, KILN_SHAPE(3)), SHAPE, "does not broadcast");
    REFUSES(kiln_sort(s, x, -3, KILN_ASCENDING), SHAPE, "no axis -3");
    REFUSES(kiln_sort(s, kiln_cast(s, x, KILN_C64), 0, KILN_ASCENDING), TYPE, "c64");
    REFUSES(kiln_matmul(s, x, x), SHAPE, "[2, 3] and [2, 3]");
    REFUSES(kiln_resize(s, kiln_sum(s, x, 0), 2, 2, KILN_LINEAR, 0), SHAPE, "[3]");
    REFUSES(kiln_resize(s, x, -1, 2, KILN_LINEAR, 0), SHAPE, "negative");
    REFUSES(kiln_resize(s, x, INT64_MAX, 2, KILN_LINEAR, 0), SIZE, "limit");
    REFUSES(kiln_convolve(s, x, kiln_sum(s, x, 0), 0), SHAPE, "taps");
    REFUSES(kiln_convolve(s, x, x, 17), ARGUMENT, "border");
    REFUSES(kiln_bilateral(s, x, -1, 1, 1, 0), ARGUMENT, "radius");
    REFUSES(kiln_bilateral(s, x, 1, NAN, 1, 0), ARGUMENT, "sigma");
    close_backend(context, CPU_BASELINE);
}

TEST(errors, bad_calls_by_name_are_refused) {
    kiln_context *context = open_backend(CPU_BASELINE);
    const kiln_argument twice[] = {{"axis", "0"}, {"axis", "1"}};
    REFUSES(kiln_call(s, "plus", 1, &x, 0, NULL), ARGUMENT, "no op \"plus\"");
    REFUSES(kiln_call(s, "add", 1, &x, 0, NULL), ARGUMENT, "takes 2 arrays, not 1");
    REFUSES(kiln_call(s, "resize", 1, &x, 0, NULL), ARGUMENT, "height is required");
    REFUSES(kiln_call(s, "sum", 1, &x, 2, twice), ARGUMENT, "twice");
    REFUSES(kiln_call(s, "exp", 1, &x, 1, twice), ARGUMENT, "no parameter \"axis\"");
    REFUSES(kiln_call(s, "sum", 1, &x, 1, &(kiln_argument){"axis", "1.5"}), ARGUMENT, "\"1.5\"");
    REFUSES(kiln_call(s, "bilateral", 1, &x, 1, &(kiln_argument){"sigma_space", "2,5"}), ARGUMENT,
            "decimal point");
    REFUSES(kiln_call(s, "bilateral", 1, &x, 1, &(kiln_argument){"border", "x"}), ARGUMENT,
            "edge, zero, mirror");
    close_backend(context, CPU_BASELINE);
}

TEST(errors, stale_handles_and_scopes_are_refused) {
    kiln_context *context = open_backend(CPU_BASELINE), *other = open_backend(CPU_BASELINE);
    kiln_scope *ended = kiln_begin(context);
    kiln_array stale = kiln_scalar(ended, 1), foreign = kiln_scalar(kiln_begin(other), 1);
    ASSERT_OK(kiln_end(ended));
    ASSERT_FAILS(kiln_end(ended), KILN_ERROR_HANDLE, "already ended");
    ASSERT_FAILS(kiln_eval(ended, 0, NULL), KILN_ERROR_HANDLE, "already ended");
    REFUSES(kiln_exp(s, stale), HANDLE, "stale");
    REFUSES(kiln_exp(s, foreign), HANDLE, "another context");
    REFUSES(kiln_exp(s, (kiln_array){0}), HANDLE, "unset");
    REFUSES(kiln_exp(s, (kiln_array){UINT32_MAX, 5}), HANDLE, "stale");
    REFUSES((kiln_drop(s, x), kiln_drop(s, x)), HANDLE, "drop:");
    ck_assert_uint_eq(kiln_add(NULL, stale, stale).generation, 0);
    ASSERT_FAILS(kiln_end(kiln_begin(NULL)), KILN_ERROR_ARGUMENT, "NULL");
    kiln_close(other);
    close_backend(context, CPU_BASELINE);
}

TEST(errors, bad_options_are_refused) {
    kiln_context *context;
    ASSERT_FAILS(kiln_open(&(kiln_options){.on = "cuda"}, &context), KILN_ERROR_ARGUMENT, "cuda");
    ck_assert_ptr_null(context);
    ASSERT_FAILS(kiln_open(&(kiln_options){.on = "opencl:99"}, &context), KILN_ERROR_DEVICE,
                 "opencl:99");
    ASSERT_FAILS(kiln_open(&(kiln_options){.threads = -1}, &context), KILN_ERROR_ARGUMENT,
                 "threads");
    ASSERT_FAILS(kiln_open(&(kiln_options){.instruction_set = "mmx"}, &context),
                 KILN_ERROR_ARGUMENT, "mmx");
    setenv("KILN_THREADS", "many", 1);
    ASSERT_FAILS(kiln_open(NULL, &context), KILN_ERROR_ARGUMENT, "KILN_THREADS");
}
