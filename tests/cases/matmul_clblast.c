/* Matrix products through CLBlast. Each of its builds takes seconds, so these tests share them. */
#include "host/opencl/device.h"
#include "src/graph/context.h"
#include "tests/cases/matmul_fixture.h"
#include "tests/support/scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void *multiply_each_orientation(void *context) {
    for (int orientation = 0; orientation < ORIENTATION_COUNT; orientation++)
        ck_assert_str_eq(
            check_exact_product(
                context, (exact_product){KILN_F32, 33, orientation ? 35 : 1, 31, orientation}),
            "clblast");
    return NULL;
}

/* Identity matrices, in a batch that runs backwards, times one matrix each. */
static void check_batch(kiln_context *context) {
    static const float scales[] = {1, 0, 0, 1, 2, 0, 0, 2}, values[] = {1, 2, 3, 4, 5, 6, 7, 8};
    static const float expected[] = {2, 4, 6, 8, 5, 6, 7, 8};
    float result[8];
    kiln_scope *scope = kiln_begin(context);
    kiln_array left = kiln_flip(scope, kiln_from(scope, scales, KILN_F32, KILN_SHAPE(2, 2, 2)), 0);
    kiln_array right = kiln_from(scope, values, KILN_F32, KILN_SHAPE(2, 2, 2));
    kiln_read(scope, kiln_matmul(scope, left, right), result, sizeof result);
    ASSERT_OK(kiln_end(scope));
    for (int i = 0; i < 8; i++) ck_assert_float_eq(result[i], expected[i]);
}

TEST_EACH(matmul_clblast, first_calls_from_two_contexts_at_once, run_is_thorough()) {
    FILE *output = capture_output();
    kiln_context *contexts[2];
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) contexts[i] = open_forcing(OPENCL_SHARED, "clblast");
    for (int i = 0; i < 2; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, multiply_each_orientation, contexts[i]),
                         0);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    check_batch(contexts[0]);
    for (int i = 0; i < 2; i++) close_backend(contexts[i], OPENCL_SHARED);
    assert_nothing_printed(output);
}

static cl_uint references_to(cl_context handle) {
    cl_uint count = 0;
    ck_assert_int_eq(
        clGetContextInfo(handle, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL),
        CL_SUCCESS);
    return count;
}

TEST(matmul_clblast, serves_a_large_product_and_lets_go_of_the_context) {
    kiln_options options = {.on = "opencl", .test = {.discrete = true, .poison = true}};
    kiln_context *context = open_with(&options);
    ck_assert_str_eq(check_exact_product(context, (exact_product){KILN_F64, 1025, 1030, 1027, 0}),
                     "clblast");
    cl_context handle = as_opencl(memory_device(&context->machine.memory, 1))->context;
    clRetainContext(handle);
    close_backend(context, OPENCL_DISCRETE);
    /* A driver's own threads may release finished commands a little later. */
    for (int tries = 0; tries < 1000 && references_to(handle) > 1; tries++) usleep(10000);
    ck_assert_uint_eq(references_to(handle), 1);
    clReleaseContext(handle);
}

TEST_EACH(matmul_clblast, tunables_choose_the_method, 2 * run_is_thorough()) {
    kiln_options options = {.on = "opencl", .test = {.discrete = true, .poison = true}};
    kiln_context *context = open_with(&options);
    int *tuned = as_opencl(memory_device(&context->machine.memory, 1))->tuned;
    const exact_product shape = {KILN_F32, 1030, 1025, 1027, 0};
    tuned[TUNED_clblast_side] = _i ? 1024 : 2048;
    tuned[TUNED_clblast_set] = -_i;
    tuned[TUNED_matmul_tile] = 2;
    ck_assert_str_eq(check_exact_product(context, shape), "tiled");
    tuned[TUNED_clblast_set] = 2;
    if (_i) ck_assert_str_eq(check_exact_product(context, shape), "clblast");
    close_backend(context, OPENCL_DISCRETE);
}

TEST_EACH(matmul_clblast, is_declined_where_it_would_fail, 3) {
    FILE *output = capture_output();
    kiln_options options = backend_options(OPENCL_SHARED);
    options.test.implementation = "clblast";
    if (_i == 0) {
        /* PoCL then really has this limit, and CLBlast sees it too. */
        setenv("POCL_MAX_WORK_GROUP_SIZE", "32", 1);
        options.test.max_group_size = 32;
    }
    if (_i == 1) options.test.local_memory_bytes = 4096;
    if (_i == 2) options.test.max_allocation_bytes = 32768;
    kiln_context *context = open_with(&options);
    ck_assert_str_ne(check_exact_product(context, (exact_product){KILN_F32, 33, 33, 33, 0}),
                     "clblast");
    close_backend(context, OPENCL_SHARED);
    assert_nothing_printed(output);
}
