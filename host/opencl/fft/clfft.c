/* clFFT prints when a build fails and aborts on small groups, and nothing can stop it. So it is
 * given only the devices and the lengths that it is known to handle. */
#include "host/opencl/fft/library.h"

#include "src/core/fft.h"
#include <clFFT.h>
#include <stdlib.h>
#include <string.h>

enum { ASSUMED_GROUP = 256, ASSUMED_LOCAL_BYTES = 32 * KIB, LONGEST = 1 << 22 };

/* Its programs and kernels are shared by the whole process, and only a teardown frees them. */
static pthread_mutex_t library_mutex = PTHREAD_MUTEX_INITIALIZER;
static int plan_count;

/* Intel's current compiler rejects most of its kernels. PoCL's, which may give Intel as its vendor,
 * prints a count of their warnings unless the user has turned those off. */
static bool builds_silently(const opencl_device *owner) {
    if (!strcasestr(owner->base.driver, "pocl")) return owner->vendor != VENDOR_INTEL;
    const char *flags = getenv("POCL_EXTRA_BUILD_FLAGS");
    return flags && strstr(flags, "-w");
}

static bool takes(const opencl_device *owner, const fft_problem *problem) {
    return builds_silently(owner) && owner->max_group_size >= ASSUMED_GROUP &&
           owner->max_group_rows >= ASSUMED_GROUP &&
           owner->local_memory_bytes >= ASSUMED_LOCAL_BYTES && problem->inner == 1 &&
           problem->length > 1 && problem->length <= LONGEST &&
           problem_count(problem) <= INT32_MAX && fft_rough_part(problem->length, 13) == 1;
}

static void destroy(void *plan) {
    pthread_mutex_lock(&library_mutex);
    if (*(clfftPlanHandle *)plan) clfftDestroyPlan(plan);
    if (--plan_count == 0) clfftTeardown();
    pthread_mutex_unlock(&library_mutex);
    free(plan);
}

/* The inverse divides by the length unless it is told otherwise. */
static bool bake(opencl_device *owner, const fft_problem *problem, clfftPlanHandle *plan,
                 size_t *spare_bytes) {
    const size_t length = problem->length;
    return (plan_count++ > 0 || clfftSetup(NULL) == CLFFT_SUCCESS) &&
           clfftCreateDefaultPlan(plan, owner->context, CLFFT_1D, &length) == CLFFT_SUCCESS &&
           clfftSetPlanPrecision(*plan,
                                 problem->precision == KILN_F32 ? CLFFT_SINGLE : CLFFT_DOUBLE) ==
               CLFFT_SUCCESS &&
           clfftSetResultLocation(*plan, CLFFT_OUTOFPLACE) == CLFFT_SUCCESS &&
           clfftSetPlanBatchSize(*plan, problem->outer) == CLFFT_SUCCESS &&
           clfftSetPlanDistance(*plan, length, length) == CLFFT_SUCCESS &&
           clfftBakePlan(*plan, 1, &owner->queue, NULL, NULL) == CLFFT_SUCCESS &&
           clfftGetTmpBufSize(*plan, spare_bytes) == CLFFT_SUCCESS;
}

static void *make_plan(opencl_device *owner, const fft_problem *problem, size_t *spare_bytes) {
    clfftPlanHandle *plan = calloc(1, sizeof *plan);
    if (!plan) return NULL;
    pthread_mutex_lock(&library_mutex);
    bool baked = bake(owner, problem, plan, spare_bytes);
    pthread_mutex_unlock(&library_mutex);
    if (baked) return plan;
    destroy(plan);
    return NULL;
}

static bool run(opencl_device *owner, void *plan, const fft_problem *problem, fft_buffers buffers) {
    pthread_mutex_lock(&library_mutex);
    clfftStatus status = clfftEnqueueTransform(
        *(clfftPlanHandle *)plan, problem->inverse ? CLFFT_BACKWARD : CLFFT_FORWARD, 1,
        &owner->queue, 0, NULL, NULL, &buffers.source, &buffers.target, buffers.spare);
    pthread_mutex_unlock(&library_mutex);
    return status == CLFFT_SUCCESS;
}

const fft_library clfft_library = {"clFFT", takes, make_plan, run, destroy};
