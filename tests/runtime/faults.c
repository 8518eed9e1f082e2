/* Fails each OpenCL call and each host allocation of some work in turn. The outcome must be the
 * right answer or an error with a message, nothing may leak, and the same work must then succeed.
 */
#include "tests/runtime/eager_gpu.h"
#include "tests/support/allocations.h"
#include "tests/support/arrays.h"
#include "tests/support/driver_calls.h"
#include "tests/support/scratch.h"

#include <math.h>
#include <stdlib.h>

enum { SIDE = 288, COUNT = SIDE * SIDE };

static float values[COUNT];

static kiln_array input(kiln_scope *s) {
    return kiln_from(s, values, KILN_F32, KILN_SHAPE(SIDE, SIDE));
}

static kiln_array negate(kiln_scope *s) { return kiln_neg(s, input(s)); }
static kiln_array scan_and_fold(kiln_scope *s) {
    return kiln_sum(s, kiln_cumsum(s, input(s), 0), 1);
}
static kiln_array sort(kiln_scope *s) {
    return kiln_sort(s, kiln_reshape(s, input(s), KILN_SHAPE(-1)), 0, KILN_ASCENDING);
}
static kiln_array multiply(kiln_scope *s) { return kiln_matmul(s, input(s), input(s)); }
static kiln_array transform(kiln_scope *s) {
    return kiln_abs(s, kiln_call(s, "fft", 1, (kiln_array[]){input(s)}, 0, NULL));
}
static kiln_array shrink(kiln_scope *s) {
    return kiln_resize(s, input(s), 200, 200, KILN_LINEAR, KILN_ORIGIN_CENTRE);
}

static kiln_array scatter(kiln_scope *s) {
    kiln_array x = kiln_reshape(s, input(s), KILN_SHAPE(-1));
    return kiln_call(s, "scatter_add", 3, (kiln_array[]){x, kiln_cast(s, x, KILN_I32), x}, 0, NULL);
}

static kiln_array replay(kiln_scope *s) {
    static float negated[COUNT];
    kiln_plan *plan = kiln_record(s);
    kiln_array result = kiln_neg(s, kiln_plan_input(s, plan, input(s)));
    kiln_status status = kiln_finish_recording(s, plan, 1, &result);
    if (status == KILN_OK)
        status = kiln_replay(plan, (const void *[]){values}, (void *[]){negated}, NULL);
    kiln_free_plan(plan);
    return kiln_from(s, status == KILN_OK ? negated : NULL, KILN_F32, KILN_SHAPE(COUNT));
}

typedef kiln_array (*scenario)(kiln_scope *s);
static const scenario scenarios[] = {negate, scan_and_fold, sort,   multiply,
                                     shrink, scatter,       replay, transform};

typedef struct answer {
    float values[COUNT];
} answer;

static kiln_status compute(kiln_context *context, scenario work_out, answer *result) {
    kiln_scope *s = kiln_begin(context);
    kiln_array array = work_out(s);
    kiln_array_info info;
    memset(result, 0, sizeof *result);
    kiln_describe(s, array, &info);
    kiln_read(s, array, result, info.bytes);
    return kiln_end(s);
}

static const answer *expected_of(scenario work_out) {
    static answer expected;
    for (int i = 0; i < COUNT; i++) values[i] = (float)(i * 7 % 13);
    kiln_context *context = open_backend(CPU_BASELINE);
    ASSERT_OK(compute(context, work_out, &expected));
    kiln_close(context);
    return &expected;
}

static void assert_right(const answer *got, const answer *expected, int step) {
    for (int i = 0; i < COUNT; i++)
        if (!(fabsf(got->values[i] - expected->values[i]) <=
              0.01F + 1e-5F * fabsf(expected->values[i])))
            ck_abort_msg("after failure %d, of %s, element %d is %g", step, driver_failed_call, i,
                         got->values[i]);
}

/* Returns whether the countdown was reached. */
static bool survives(kiln_context *context, scenario work_out, const answer *expected,
                     atomic_int *countdown, int step) {
    static answer got;
    kiln_status status = compute(context, work_out, &got);
    bool reached = atomic_exchange(countdown, 0) == 0;
    if (status == KILN_OK) assert_right(&got, expected, step);
    ck_assert_msg(status == KILN_OK || (reached && strlen(kiln_last_error()) > 10),
                  "failure %d: %s", step, kiln_last_error());
    if (!context) return reached;
    ck_assert_uint_eq(counters_of(context).live_arrays, 0);
    ck_assert_msg(compute(context, work_out, &got) == KILN_OK, "after failure %d, of %s: %s", step,
                  driver_failed_call, kiln_last_error());
    assert_right(&got, expected, step);
    return reached;
}

TEST_EACH(faults, in_a_running_context, COUNT_OF(scenarios) * (run_is_thorough() ? 4 : 1)) {
    enum { CPU, DISCRETE, SHARED, AUTOMATIC_GPU };
    scenario work_out = scenarios[_i % COUNT_OF(scenarios)];
    int mode = run_is_thorough() ? _i / COUNT_OF(scenarios)
               : _i % 2          ? DISCRETE
                                 : AUTOMATIC_GPU,
        failures = 0;
    const answer *expected = expected_of(work_out);
    kiln_context *context = mode == AUTOMATIC_GPU
                                ? open_eager_gpu(2)
                                : open_backend(mode == CPU      ? CPU_AVX2
                                               : mode == SHARED ? OPENCL_SHARED
                                                                : OPENCL_DISCRETE);
    atomic_int *const countdowns[] = {&driver_countdown, &allocation_countdown};
    for (int kind = mode == CPU; kind < 2; kind++) {
        for (int step = 1;; step++, failures++) {
            if (mode == AUTOMATIC_GPU) {
                /* A device that has failed is avoided, until this makes the scheduler forget that.
                 */
                kiln_scope *s = kiln_begin(context);
                ASSERT_OK(kiln_warm_up(s, 1, (kiln_array[]){work_out(s)}));
                ASSERT_OK(kiln_end(s));
            }
            kiln_trim(context);
            *countdowns[kind] = step;
            if (!survives(context, work_out, expected, countdowns[kind], step)) break;
        }
    }
    ck_assert_int_gt(failures, 1);
    if (mode == AUTOMATIC_GPU && work_out != replay)
        ck_assert_uint_gt(counters_of(context).fallbacks, 0);
    kiln_scope *s = kiln_begin(context);
    kiln_warm_up(s, 0, NULL);
    kiln_end(s);
    close_clean(context);
    ck_assert_int_eq(driver_references, 0);
}

static kiln_array multiply_corner(kiln_scope *s) {
    kiln_array corner = kiln_from(s, values, KILN_F32, KILN_SHAPE(33, 33));
    return kiln_matmul(s, corner, corner);
}

/* Each context plans and builds afresh, which takes too long for an everyday run. */
TEST_EACH(faults, in_clblast_and_clfft, 2 * run_is_thorough()) {
    scenario work_out = _i ? transform : multiply_corner;
    const answer *expected = expected_of(work_out);
    setenv("POCL_EXTRA_BUILD_FLAGS", "-w", 1); /* or clFFT is not used there */
    kiln_options options = {.on = "opencl", .test = {.discrete = true, .poison = true}};
    options.test.implementation = _i ? "clfft" : "clblast";
    int step = 1;
    for (bool reached = true; reached; step++) {
        kiln_context *context = open_with(&options);
        driver_countdown = step;
        reached = survives(context, work_out, expected, &driver_countdown, step);
        kiln_close(context);
        /* clFFT keeps no handle to a program that it failed to build, so nobody can release it. */
        int lost = _i && reached && !strcmp(driver_failed_call, "clBuildProgram");
        ck_assert_msg(atomic_exchange(&driver_references, 0) <= lost, "failure %d, of %s, leaks",
                      step, driver_failed_call);
    }
    ck_assert_int_gt(step, 20);
}

/* From discovery, through a build or a load from the cache, to the close. */
TEST_EACH(faults, in_a_whole_life, run_is_thorough() ? 4 : 2) {
    atomic_int *countdown = _i % 2 ? &allocation_countdown : &driver_countdown;
    const answer *expected = expected_of(negate);
    enter_scratch_directory();
    kiln_options options = backend_options(OPENCL_DISCRETE);
    options.cache_directory = _i < 2 ? "cache" : "";
    int step = 1;
    for (bool reached = true; reached; step++) {
        kiln_context *context;
        *countdown = step;
        kiln_open(&options, &context);
        reached = survives(context, negate, expected, countdown, step);
        kiln_close(context);
        ck_assert_msg(driver_references == 0, "failure %d, of %s, leaks", step, driver_failed_call);
    }
    ck_assert_int_gt(step, 10);
}
