/* Builds in the background, on a real driver: callers go on, and close, exit and fork are safe. */
#include "src/core/trace.h"
#include "tests/runtime/eager_gpu.h"
#include "tests/support/arrays.h"
#include "tests/support/driver_calls.h"
#include "tests/support/scratch.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { COUNT = 1 << 18, THREADS = 8 };

static void compute_once(kiln_context *context, int value) {
    kiln_scope *s = kiln_begin(context);
    assert_filled(s, kiln_sum(s, kiln_abs(s, filled(s, KILN_F32, COUNT, -value)), 0),
                  (long double)COUNT * value);
    ASSERT_OK(kiln_end(s));
}

static kiln_context *open_with_a_build_under_way(void) {
    kiln_context *context = open_eager_gpu(2);
    driver_build_delay = 200;
    int before = driver_references;
    while (counters_of(context).cpu_tasks < 3 || driver_references < before + 4)
        compute_once(context, 1);
    return context;
}

TEST(background, the_cpu_works_while_a_kernel_builds) {
    kiln_context *context = open_with_a_build_under_way();
    uint64_t before = counters_of(context).cpu_tasks;
    while (counters_of(context).opencl_tasks == 0) compute_once(context, 2);
    ck_assert_uint_gt(counters_of(context).cpu_tasks, before + 1);
    ck_assert_uint_eq(counters_of(context).fallbacks, 0);
    kiln_close(context);
    ck_assert_int_eq(driver_references, 0);
}

TEST(background, closing_waits_for_it) {
    kiln_close(open_with_a_build_under_way());
    ck_assert_int_eq(driver_references, 0);
}

/* It stays reachable, so that a leak checker has nothing to say. */
static kiln_context *volatile abandoned;

/* With no kernel cache of its own, PoCL is in the middle of compiling when the test exits. */
TEST(background, exit_waits_for_it) {
    setenv("POCL_KERNEL_CACHE", "0", 1);
    abandoned = open_with_a_build_under_way();
    usleep(230000);
}

TEST(background, a_child_forked_meanwhile_works_on_the_cpu) {
    kiln_context *context = open_with_a_build_under_way();
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        for (int i = 0; i < 20; i++) compute_once(context, 3);
        kiln_counters counters = counters_of(context);
        kiln_close(context);
        _exit(counters.opencl_tasks + counters.fallbacks > 0);
    }
    assert_child_succeeds(child);
    kiln_close(context);
}

static void *compute_until_the_device_helps(void *context) {
    for (int round = 0; counters_of(context).opencl_tasks < 100; round++)
        compute_once(context, round % 5);
    return NULL;
}

/* With one thread for each task, because ThreadSanitizer cannot follow GCC's OpenMP. */
TEST(threads, eight_share_a_context_and_its_builds) {
    kiln_context *context = open_eager_gpu(1);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, compute_until_the_device_helps, context),
                         0);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    ck_assert_uint_eq(counters_of(context).fallbacks, 0);
    kiln_close(context);
}

static double thread_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

TEST(background, waiting_for_a_long_kernel_leaves_the_core_free) {
    static const kiln_kernel_definition slow = {
        "slow",
        "kernel void slow(global float *out, long count, int rounds) {"
        "  float x = 0; if (get_global_id(0) > 0) return; while (rounds--) x = x * 0.5f + 1; *out "
        "= x; }",
        NULL, 1e11};
    kiln_context *context = open_backend(OPENCL_DISCRETE);
    const kiln_kernel *kernel;
    ASSERT_OK(kiln_register_kernel(context, &slow, &kernel));
    kiln_scope *s = kiln_begin(context);
    assert_filled(s, kiln_launch(s, kernel, 0, NULL, &(int){1}, sizeof(int), KILN_F32, 0, NULL), 1);
    driver_spins = true;
    double start = clock_seconds(), used = thread_seconds();
    assert_filled(
        s, kiln_launch(s, kernel, 0, NULL, &(int){1 << 27}, sizeof(int), KILN_F32, 0, NULL), 2);
    ck_assert_double_lt(thread_seconds() - used, (clock_seconds() - start) / 10);
    kiln_close(context);
}
