/* The life of a device: its context and queue, and running tasks on it. */
#include "host/opencl/device.h"

#include "host/opencl/buffer.h"
#include "host/opencl/program.h"
#include "host/opencl/stream.h"
#include "src/core/process.h"
#include "src/core/trace.h"
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* In pauses: about 10 ms, far longer than any task takes to enqueue. */
enum { LONGEST_WAIT = 100 };

/* About 2 ms on a large GPU. */
#define LONG_TASK_BYTES 1e9
#define LONG_TASK_OPERATIONS 1e10
#define NAP_SHARE 0.02
/* In microseconds. Linux may lengthen any sleep by the first. */
#define SHORTEST_NAP 50
#define LONGEST_NAP 1e4

static _Thread_local bool started_long_task;
static _Atomic pid_t driver_process;

void opencl_note_driver_started(void) { driver_process = getpid(); }

bool opencl_driver_is_usable(void) { return driver_process == 0 || driver_process == getpid(); }

kiln_status opencl_check(const opencl_device *self, cl_int code, const char *what) {
    if (code == CL_SUCCESS) return KILN_OK;
    if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY)
        return FAIL(KILN_ERROR_MEMORY, "%s ran out of memory in %s", self->base.selector, what);
    return FAIL(KILN_ERROR_DEVICE, "%s failed on %s with OpenCL error %d", what,
                self->base.selector, code);
}

static kiln_status create_queue(opencl_device *self) {
    cl_int code = CL_SUCCESS;
    if (!self->context) self->context = clCreateContext(NULL, 1, &self->id, NULL, NULL, &code);
    TRY(opencl_check(self, code, "clCreateContext"));
    self->queue = clCreateCommandQueue(self->context, self->id, 0, &code);
    return opencl_check(self, code, "clCreateCommandQueue");
}

kiln_status opencl_prepare(opencl_device *self) {
    if (!opencl_driver_is_usable())
        return FAIL(KILN_ERROR_DEVICE, "%s cannot be used in a forked child", self->base.selector);
    pthread_mutex_lock(&self->opening);
    kiln_status status = self->queue ? KILN_OK : create_queue(self);
    pthread_mutex_unlock(&self->opening);
    return status;
}

/* A library may build while it holds the mutex, and a task that must not wait for that gives up. */
static kiln_status take_turn(opencl_device *self, bool *unbuilt) {
    for (int pause = 0; unbuilt && pthread_mutex_trylock(&self->launching) != 0; pause++) {
        if ((*unbuilt = pause == LONGEST_WAIT))
            return FAIL(KILN_ERROR_DEVICE, "%s is busy", self->base.selector);
        process_pause();
    }
    if (!unbuilt) pthread_mutex_lock(&self->launching);
    return KILN_OK;
}

static kiln_status opencl_start(device *base, const implementation *method, const task *work_item) {
    opencl_device *self = as_opencl(base);
    TRY(opencl_prepare(self));
    TRY(take_turn(self, work_item->unbuilt));
    kiln_status status;
    self->unbuilt = work_item->unbuilt;
    self->builds_only = work_item->builds_only;
    started_long_task = work_item->work.bytes > LONG_TASK_BYTES ||
                        work_item->work.operations > LONG_TASK_OPERATIONS;
    self->group_limit = power_of_two_below((int64_t)self->max_group_size);
    do {
        self->group_was_too_large = false;
        status = method->run(base, work_item);
    } while (status != KILN_OK && self->group_was_too_large);
    if (status != KILN_OK) clFinish(self->queue);
    pthread_mutex_unlock(&self->launching);
    return status;
}

/* NVIDIA's and Intel's drivers spin in clFinish, so a long task is slept through instead. Each nap
 * is a small share of the time so far, which bounds the delay. */
static void doze(device *base) {
    void *marker = NULL;
    double start = clock_seconds();
    if (stream_mark(base, &marker) != KILN_OK) return;
    while (stream_await(base, &marker, false) == KILN_OK && marker) {
        double nap = 1e6 * (clock_seconds() - start) * NAP_SHARE;
        if (nap >= SHORTEST_NAP) usleep((useconds_t)fmin(nap, LONGEST_NAP));
    }
}

static kiln_status opencl_wait(device *base) {
    opencl_device *self = as_opencl(base);
    TRY(opencl_prepare(self));
    if (started_long_task && !opencl_is_cpu(self)) doze(base);
    started_long_task = false;
    return opencl_check(self, clFinish(self->queue), "a kernel");
}

static void opencl_close(device *base) {
    opencl_device *self = as_opencl(base);
    programs_release(self);
    if (opencl_driver_is_usable()) {
        if (self->queue) {
            stages_release(self);
            clFinish(self->queue);
            opencl_matmul_close(self);
            clReleaseCommandQueue(self->queue);
        }
        if (self->context) clReleaseContext(self->context);
    }
    free(self);
}

const device_methods opencl_methods = {
    .close = opencl_close,
    .allocate = buffer_allocate,
    .release = buffer_release,
    .start = opencl_start,
    .wait = opencl_wait,
    .build = programs_build_wanted,
    .save = programs_save,
    .pin = buffer_pin,
    .unpin = buffer_unpin,
    .upload = buffer_upload,
    .download = buffer_download,
    .poison = buffer_poison,
    .share = buffer_share,
    .publish = buffer_publish,
    .send = stream_send,
    .fetch = stream_fetch,
    .mark = stream_mark,
    .await = stream_await,
};
