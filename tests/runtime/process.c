/* Threads, fork, exit, and machines with no driver. */
#include "tests/support/arrays.h"
#include "tests/support/scratch.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { THREADS = 6, ROUNDS = 60, COUNT = 1 << 17 };

typedef struct shared_work {
    kiln_context *context;
    kiln_array pending[ROUNDS];
    pthread_mutex_t handing_over;
    kiln_array latest;
} shared_work;

/* Every thread races to compute the same pending arrays, and hands its own on with no sync. */
static void *work_in_thread(void *state) {
    shared_work *shared = state;
    for (int round = 0; round < ROUNDS; round++) {
        kiln_scope *s = kiln_begin(shared->context);
        assert_filled(s, kiln_sum(s, shared->pending[round], 0), (long double)round * COUNT);
        ASSERT_OK(kiln_eval(s, 1, &shared->pending[round]));
        pthread_mutex_lock(&shared->handing_over);
        kiln_array taken = shared->latest;
        shared->latest = kiln_keep(s, kiln_abs(s, taken));
        pthread_mutex_unlock(&shared->handing_over);
        assert_filled(s, kiln_sum(s, taken, 0), 7 * COUNT);
        kiln_drop(s, taken);
        ASSERT_OK(kiln_end(s));
    }
    return NULL;
}

TEST_EACH(process, threads_share_a_context, 3) {
    backend which = CPU_AVX512 + _i;
    shared_work shared = {.context = open_backend(which),
                          .handing_over = PTHREAD_MUTEX_INITIALIZER};
    kiln_scope *s = kiln_begin(shared.context);
    kiln_array ones = filled(s, KILN_F32, COUNT, 1);
    for (int i = 0; i < ROUNDS; i++) shared.pending[i] = kiln_mul(s, ones, kiln_integer(s, i));
    shared.latest = filled(s, KILN_F32, COUNT, 7);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, work_in_thread, &shared), 0);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    kiln_drop(s, shared.latest);
    ASSERT_OK(kiln_end(s));
    close_backend(shared.context, which);
}

static kiln_status sum_ones(kiln_context *context, float *total) {
    kiln_scope *s = kiln_begin(context);
    kiln_read(s, kiln_sum(s, filled(s, KILN_F32, 1 << 20, 1), 0), total, sizeof *total);
    return kiln_end(s);
}

static bool sums_ones(kiln_context *context) {
    float total;
    return sum_ones(context, &total) == KILN_OK && total == 1 << 20;
}

TEST(process, a_forked_child_works_on_the_cpu) {
    kiln_context *automatic = open_with(&(kiln_options){.threads = 2}),
                 *pinned = open_backend(OPENCL_SHARED);
    ck_assert(sums_ones(automatic) && sums_ones(pinned));
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        float total;
        kiln_context *fresh;
        bool refused =
            sum_ones(pinned, &total) == KILN_ERROR_DEVICE && strstr(kiln_last_error(), "forked");
        kiln_close(pinned);
        _exit(!(refused && sums_ones(automatic) && kiln_open(NULL, &fresh) == KILN_OK &&
                kiln_device_count(fresh) == 1 && sums_ones(fresh)));
    }
    assert_child_succeeds(child);
    ck_assert(sums_ones(pinned));
    kiln_close(automatic);
    kiln_close(pinned);
}

/* It stays reachable, so that a leak checker has nothing to say. */
static kiln_context *volatile abandoned;

TEST(process, exit_with_live_arrays_is_clean) {
    abandoned = open_backend(OPENCL_DISCRETE);
    kiln_scope *s = kiln_begin(abandoned);
    kiln_array x = kiln_neg(s, filled(s, KILN_F32, 1 << 20, 1));
    ASSERT_OK(kiln_eval(s, 1, &x));
    kiln_abs(s, x);
}

TEST(process, contexts_come_and_go) {
    for (int i = 0; i < 10; i++) {
        kiln_context *context = open_backend(OPENCL_SHARED);
        ck_assert(sums_ones(context));
        close_backend(context, OPENCL_SHARED);
    }
}

TEST(process, with_no_driver_everything_runs_on_the_cpu) {
    enter_scratch_directory();
    setenv("OCL_ICD_VENDORS", ".", 1);
    unsetenv("OCL_ICD_FILENAMES");
    kiln_context *context = open_with(NULL), *pinned;
    ck_assert_int_eq(kiln_device_count(context), 1);
    ck_assert(sums_ones(context));
    ASSERT_FAILS(kiln_open(&(kiln_options){.on = "opencl"}, &pinned), KILN_ERROR_DEVICE,
                 "0 OpenCL devices");
    close_backend(context, CPU_BASELINE);
}
