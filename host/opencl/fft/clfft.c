/* clFFT prints when a build fails and aborts on small groups, and nothing can stop it. So it is
 * given only the devices and the lengths that it is known to handle. */
#include "host/opencl/fft/library.h"

#include "src/core/fft.h"
#include <clFFT.h>
#include <stdlib.h>
#include <string.h>

enum { ASSUMED_GROUP = 256, ASSUMED_LOCAL_BYTES = 32 * KIB, LONGEST = 1 << 22 };

/* The scale of the direction that a plan is not used in. */
#define OWNER_MARK 0.8125F

/* Plans are numbered across the process, and the application may have its own. Its teardown would
 * end Kiln's too, and their numbers would then be given out again. */
typedef struct clfft_plan {
    clfftPlanHandle handle;
    cl_context context;
    fft_problem problem;
} clfft_plan;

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

static clfftDirection direction_of(bool inverse) {
    return inverse ? CLFFT_BACKWARD : CLFFT_FORWARD;
}

static clfftPrecision precision_of(const fft_problem *problem) {
    return problem->precision == KILN_F32 ? CLFFT_SINGLE : CLFFT_DOUBLE;
}

static bool is_intact(const clfft_plan *self) {
    const fft_problem *problem = &self->problem;
    cl_float mark = 0;
    cl_context context = NULL;
    size_t length = 0, lines = 0;
    clfftPrecision precision = ENDPRECISION;
    clfftGetPlanScale(self->handle, direction_of(!problem->inverse), &mark);
    clfftGetPlanContext(self->handle, &context);
    clfftGetPlanLength(self->handle, CLFFT_1D, &length);
    clfftGetPlanBatchSize(self->handle, &lines);
    clfftGetPlanPrecision(self->handle, &precision);
    return mark == OWNER_MARK && context == self->context && (int64_t)length == problem->length &&
           (int64_t)lines == problem->outer && precision == precision_of(problem);
}

/* After a failure the plan may exist all the same, without the reference that it will release. */
static bool create(clfftPlanHandle *handle, cl_context context, size_t length) {
    if (clfftCreateDefaultPlan(handle, context, CLFFT_1D, &length) == CLFFT_SUCCESS) return true;
    if (*handle) clRetainContext(context);
    return false;
}

/* Only a teardown frees its programs, which hold their context, and without one it prints at exit.
 * That is left to the application if any plan but Kiln's is alive. A new plan's number bounds
 * theirs. */
static void tear_down_unless_shared(clfftPlanHandle newest) {
    size_t lines;
    clfftPlanHandle other = 1;
    while (other < newest && clfftGetPlanBatchSize(other, &lines) != CLFFT_SUCCESS) other++;
    clfftDestroyPlan(&(clfftPlanHandle){newest});
    if (other == newest) clfftTeardown();
}

static void destroy(void *plan) {
    clfft_plan *self = plan;
    clfftPlanHandle newest = 0;
    pthread_mutex_lock(&library_mutex);
    if (is_intact(self)) clfftDestroyPlan(&self->handle);
    if (--plan_count == 0) {
        create(&newest, self->context, 2);
        if (newest) tear_down_unless_shared(newest);
    }
    pthread_mutex_unlock(&library_mutex);
    free(plan);
}

/* The inverse divides by the length unless it is told otherwise. The setters fail only for bad
 * arguments. */
static bool bake(opencl_device *owner, clfft_plan *self, size_t *spare_bytes) {
    const fft_problem *problem = &self->problem;
    const size_t length = problem->length;
    if (plan_count++ == 0) clfftSetup(NULL);
    if (!create(&self->handle, self->context, length)) {
        if (self->handle) clfftDestroyPlan(&self->handle);
        return false;
    }
    clfftSetPlanScale(self->handle, direction_of(!problem->inverse), OWNER_MARK);
    clfftSetPlanPrecision(self->handle, precision_of(problem));
    clfftSetResultLocation(self->handle, CLFFT_OUTOFPLACE);
    clfftSetPlanBatchSize(self->handle, problem->outer);
    clfftSetPlanDistance(self->handle, length, length);
    return is_intact(self) &&
           clfftBakePlan(self->handle, 1, &owner->queue, NULL, NULL) == CLFFT_SUCCESS &&
           clfftGetTmpBufSize(self->handle, spare_bytes) == CLFFT_SUCCESS;
}

static void *make_plan(opencl_device *owner, const fft_problem *problem, size_t *spare_bytes) {
    clfft_plan *self = malloc(sizeof *self);
    if (!self) return NULL;
    *self = (clfft_plan){0, owner->context, *problem};
    pthread_mutex_lock(&library_mutex);
    bool baked = bake(owner, self, spare_bytes);
    pthread_mutex_unlock(&library_mutex);
    if (baked) return self;
    destroy(self);
    return NULL;
}

static bool run(opencl_device *owner, void *plan, const fft_problem *problem, fft_buffers buffers) {
    const clfft_plan *self = plan;
    pthread_mutex_lock(&library_mutex);
    bool ran =
        is_intact(self) && clfftEnqueueTransform(self->handle, direction_of(problem->inverse), 1,
                                                 &owner->queue, 0, NULL, NULL, &buffers.source,
                                                 &buffers.target, buffers.spare) == CLFFT_SUCCESS;
    pthread_mutex_unlock(&library_mutex);
    return ran;
}

const fft_library clfft_library = {"clFFT", takes, make_plan, run, destroy};
