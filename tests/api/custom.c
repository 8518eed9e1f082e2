/* The user's own kernels. */
#include "tests/runtime/eager_gpu.h"
#include "tests/support/arrays.h"
#include "tests/support/driver_calls.h"
#include "tests/support/scratch.h"

static void scale_on_cpu(void *result, const void *const *inputs, const void *parameters,
                         int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; i++)
        ((float *)result)[i] = *(const float *)parameters * (float)((const int16_t *)inputs[0])[i];
}

static const kiln_kernel_definition scale = {
    "scale",
    "kernel void scale(global RESULT *out, global const INPUT0 *in, long count, float factor) {\n"
    "    long i = get_global_id(0);\n"
    "    if (i < count) out[i] = factor * in[i];\n"
    "}\n",
    scale_on_cpu, 1};

static const kiln_kernel *registered(kiln_context *context, kiln_kernel_definition definition) {
    const kiln_kernel *kernel;
    ASSERT_OK(kiln_register_kernel(context, &definition, &kernel));
    return kernel;
}

static kiln_array halve(kiln_scope *s, const kiln_kernel *kernel, kiln_array x, int64_t count) {
    return kiln_launch(s, kernel, 1, &x, &(float){0.5F}, sizeof(float), KILN_F32,
                       KILN_SHAPE(count));
}

TEST_EACH(custom, a_kernel_takes_views_and_large_arrays, 2) {
    backend which = _i ? OPENCL_DISCRETE : CPU_AVX2;
    kiln_context *context = open_backend(which);
    const kiln_kernel *kernel = registered(context, scale);
    kiln_scope *s = kiln_begin(context);
    kiln_array x = vector_of(s, KILN_I16, VALUES(1, 2, 3, 4));
    assert_values(s, halve(s, kernel, kiln_flip(s, x, 0), 4), KILN_F32, VALUES(2, 1.5, 1, 0.5));
    assert_values(s, halve(s, kernel, kiln_slice(s, x, 0, 2, 4, 1), 2), KILN_F32, VALUES(1.5, 2));
    assert_filled(s, halve(s, kernel, filled(s, KILN_I16, 300007, 6), 300007), 3);
    ASSERT_OK(kiln_end(s));
    close_backend(context, which);
}

TEST(custom, a_second_context_loads_it_from_the_cache) {
    enter_scratch_directory();
    for (int round = 0; round < 2; round++) {
        kiln_context *context =
            open_with(&(kiln_options){.on = "opencl", .cache_directory = "cache"});
        kiln_scope *s = kiln_begin(context);
        assert_filled(s, halve(s, registered(context, scale), filled(s, KILN_I16, 9, 6), 9), 3);
        ck_assert_uint_eq(counters_of(context).programs_loaded, round);
        kiln_close(context);
    }
}

TEST(custom, auto_places_it_and_needs_a_device_if_there_is_no_function) {
    enum { COUNT = 1 << 20 };
    kiln_context *context = open_eager_gpu(2);
    const kiln_kernel *kernel = registered(context, scale),
                      *bare =
                          registered(context, (kiln_kernel_definition){scale.name, scale.source});
    kiln_scope *s = kiln_begin(context);
    kiln_array large = filled(s, KILN_I16, COUNT, 6), small = filled(s, KILN_I16, 9, 6);
    ASSERT_OK(kiln_warm_up(s, 1, (kiln_array[]){halve(s, kernel, large, COUNT)}));
    ck_assert_int_eq(driver_launches, 0); /* it never sees data that is not the caller's */
    assert_filled(s, halve(s, kernel, small, 9), 3);
    ck_assert_uint_eq(counters_of(context).opencl_tasks, 0);
    assert_filled(s, halve(s, kernel, large, COUNT), 3);
    assert_filled(s, halve(s, bare, small, 9), 3);
    ck_assert_uint_eq(counters_of(context).opencl_tasks, 2);
    kiln_pin(s, "cpu");
    ASSERT_FAILS(kiln_eval(s, 1, (kiln_array[]){halve(s, bare, small, 9)}), KILN_ERROR_UNSUPPORTED,
                 "cannot run this scale");
    kiln_close(context);
}

TEST(custom, a_plan_on_auto_finds_a_device_if_there_is_no_function) {
    kiln_context *context = open_with(&(kiln_options){.on = "auto"});
    const kiln_kernel *bare =
        registered(context, (kiln_kernel_definition){scale.name, scale.source});
    kiln_scope *s = kiln_begin(context);
    kiln_plan *plan = kiln_record(s);
    kiln_array result = halve(s, bare, kiln_plan_input(s, plan, filled(s, KILN_I16, 9, 6)), 9);
    ASSERT_OK(kiln_finish_recording(s, plan, 1, &result));
    ASSERT_OK(kiln_replay_arrays(s, plan, (kiln_array[]){filled(s, KILN_I16, 9, 8)}, &result));
    assert_filled(s, result, 4);
    kiln_close(context);
}

TEST(custom, a_build_error_has_the_compilers_log) {
    kiln_context *context = open_backend(OPENCL_SHARED);
    const kiln_kernel *kernel = registered(
        context,
        (kiln_kernel_definition){
            "broken", "\nkernel void broken(global float *out, long count) { *out = missing; }"});
    kiln_scope *s = kiln_begin(context);
    ASSERT_FAILS(
        kiln_eval(s, 1,
                  (kiln_array[]){kiln_launch(s, kernel, 0, NULL, NULL, 0, KILN_F32, 0, NULL)}),
        KILN_ERROR_DEVICE, "undeclared identifier 'missing'");
    ck_assert_ptr_nonnull(strstr(kiln_last_error(), ":2:"));
    ASSERT_FAILS(kiln_register_kernel(context, &(kiln_kernel_definition){"a\"b", ""}, &kernel),
                 KILN_ERROR_ARGUMENT, "identifier");
    s = kiln_begin(context);
    kiln_launch(s, kernel, 0, NULL, NULL, 0, KILN_F32, 0, NULL);
    ASSERT_FAILS(kiln_end(s), KILN_ERROR_ARGUMENT, "kernel is NULL");
    kiln_close(context);
}
