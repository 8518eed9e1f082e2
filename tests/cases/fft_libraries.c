/* The order of the FFT libraries, and sharing clFFT with the application. */
#include "host/opencl/device.h"
#include "src/graph/context.h"
#include "tests/support/arrays.h"
#include "tests/support/driver_calls.h"

#include <clFFT.h>
#include <stdlib.h>

/* The shortest job that a library is asked to do. */
enum { LINES = 1024, LENGTH = 4 };

static void count_clfft_plans(void *count, const char *message) {
    *(int *)count += strstr(message, "clFFT planned") != NULL;
}

static kiln_context *open_with_order(int order, int *plans, opencl_device **chosen) {
    setenv("POCL_EXTRA_BUILD_FLAGS", "-w", 1); /* or clFFT is not used there */
    kiln_options options = backend_options(OPENCL_DISCRETE);
    options.log = count_clfft_plans;
    options.log_user = plans;
    kiln_context *context = open_with(&options);
    *chosen = as_opencl(memory_device(&context->machine.memory, 1));
    (*chosen)->tuned[TUNED_fft_order] = order;
    return context;
}

static void transform_impulses(kiln_context *context) {
    static float complex lines[LINES][LENGTH];
    for (int i = 0; i < LINES; i++) lines[i][0] = 3;
    kiln_scope *s = kiln_begin(context);
    kiln_array x = kiln_from(s, lines, KILN_C64, KILN_SHAPE(LINES, LENGTH));
    assert_filled(s, kiln_fft(s, x, KILN_DEFAULT_LENGTH, -1, KILN_NORM_BACKWARD), 3);
    ASSERT_OK(kiln_end(s));
}

static void count_failed_trials(void *count, const char *message) {
    *(int *)count += strstr(message, "VkFFT failed its trial") != NULL;
}

TEST(fft, a_miscompiled_library_is_passed_over) {
    int failures = 0;
    kiln_options options = backend_options(OPENCL_DISCRETE);
    options.log = count_failed_trials;
    options.log_user = &failures;
    driver_sabotaged_text = "VkFFT_main";
    kiln_context *context = open_with(&options);
    transform_impulses(context);
    ck_assert_int_eq(failures, 1);
    close_backend(context, OPENCL_DISCRETE);
}

TEST(fft, clfft_is_shared_with_the_application) {
    int plans = 0;
    opencl_device *chosen;
    kiln_context *context = open_with_order(2, &plans, &chosen);
    transform_impulses(context);
    ck_assert_int_eq(plans, 0);
    chosen->tuned[TUNED_fft_order] = 1;
    transform_impulses(context);
    ck_assert_int_eq(plans, 1);

    /* The application's next plan has the number that Kiln's had. Kiln notices, and plans again. */
    clfftPlanHandle own;
    size_t length = 8;
    clfftTeardown();
    ck_assert_int_eq(clfftCreateDefaultPlan(&own, chosen->context, CLFFT_1D, &length), 0);
    for (int round = 0; round < 2; round++) transform_impulses(context);
    ck_assert_int_eq(plans, 2);

    close_backend(context, OPENCL_DISCRETE);
    ck_assert_int_eq(clfftGetPlanLength(own, CLFFT_1D, &length), CLFFT_SUCCESS);
    ck_assert_uint_eq(length, 8);
    clfftDestroyPlan(&own);
    clfftTeardown();
}

/* Its numbers start again after a teardown. */
TEST_EACH(fft, clfft_is_torn_down_when_only_kiln_used_it, run_is_thorough()) {
    int plans = 0;
    opencl_device *chosen;
    kiln_context *context = open_with_order(1, &plans, &chosen);
    transform_impulses(context);
    ck_assert_int_eq(plans, 1);
    cl_context handle = chosen->context;
    clRetainContext(handle);
    close_backend(context, OPENCL_DISCRETE);
    clfftPlanHandle own;
    ck_assert_int_eq(clfftCreateDefaultPlan(&own, handle, CLFFT_1D, &(size_t){8}), 0);
    ck_assert_uint_eq(own, 1);
    clfftDestroyPlan(&own);
    clReleaseContext(handle);
}
