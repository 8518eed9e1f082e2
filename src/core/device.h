/* The backend interface. cpu/ and host/opencl/ implement it, and so can a test. */
#ifndef SRC_CORE_DEVICE_H
#define SRC_CORE_DEVICE_H

#include "src/core/status.h"
#include "src/core/task.h"
#include "src/core/tuning.h"
#include <stdatomic.h>
#include <stdio.h>

enum { HOST = 0, MAX_DEVICES = 17, LONGEST_BUILD_OPTIONS = 512 };

typedef struct device device;

typedef enum fitness {
    DECLINES,
    ABLE,     /* right, but slower than another: used when nothing is preferred, or when forced */
    PREFERRED /* the first that says so is used */
} fitness;

/* One way to do one kind of task; or, in a list, INCLUDE(another list). {0} ends a list. */
typedef struct implementation implementation;
struct implementation {
    const task_kind *kind;
    const char *name;
    fitness (*offer)(const device *self, const task *work_item); /* NULL: always preferred */
    kiln_status (*run)(device *self, const task *work_item);
    const implementation *included;
};

#define INCLUDE(list) \
    { .included = (list) }

typedef struct attachment attachment;

/* The work that repays one more host thread. Starting and joining a team takes 1 to 2 us while its
 * threads spin and several times that once they sleep, and data must then cross between caches. */
#define SECONDS_PER_WORKER 15e-6

/* What placement knows of a device. Times are in seconds, rates per second. */
typedef struct device_model {
    double launch_latency;
    double bandwidth;
    double operation_rate, fp64_operation_rate;
    double saturating_parallelism; /* fewer independent items leave it partly idle */
    double transfer_latency, transfer_bandwidth;
    double build_time;
} device_model;

/* How a model follows measurements. A disturbance only ever slows work down, so a faster time is
 * believed sooner than a slower one, and no one time counts as more than a doubling. */
#define FASTER_WEIGHT 0.6F
#define SLOWER_WEIGHT 0.25F

/* Any thread may call these. The host needs only the first four. */
typedef struct device_methods {
    void (*close)(device *self);
    kiln_status (*allocate)(device *self, size_t bytes, void **memory);
    void (*release)(device *self, void *memory, size_t bytes);
    /* Starts the task. After a failure, nothing of it is still running. */
    kiln_status (*start)(device *self, const implementation *method, const task *work_item);

    kiln_status (*wait)(device *self);
    /* Starts the device, and builds what tasks with `unbuilt` have lacked, holding up no others. */
    kiln_status (*build)(device *self);
    /* Writes new programs to disk. Some drivers finish compiling at the first launch, so it comes
     * after that. */
    void (*save)(device *self);
    /* Host memory that the device transfers fastest. `unpin` says whether it was this device's. */
    kiln_status (*pin)(device *self, size_t bytes, void **host);
    bool (*unpin)(device *self, void *host);
    /* Transfers have finished when they return. */
    kiln_status (*upload)(device *self, void *memory, const void *source, size_t bytes);
    kiln_status (*download)(device *self, void *memory, size_t offset, void *target, size_t bytes);
    /* Sets every bit, in order with the tasks. */
    kiln_status (*poison)(device *self, void *memory, size_t bytes);
    /* A buffer over host memory, and the step that makes the device's writes to it visible. */
    kiln_status (*share)(device *self, void *host, size_t bytes, void **memory);
    kiln_status (*publish)(device *self, void *memory, size_t bytes);
    /* For plans. None waits but `await`, and that only if `block` is set. A send may overlap work
     * that was started before it, and later work sees its data. A mark passes when all before it is
     * done. */
    kiln_status (*send)(device *self, void *memory, const void *source, size_t bytes);
    kiln_status (*fetch)(device *self, void *memory, void *target, size_t bytes);
    kiln_status (*mark)(device *self, void **marker);
    /* Frees the marker once it has passed or failed, and sets it to NULL. */
    kiln_status (*await)(device *self, void **marker, bool block);
} device_methods;

struct device {
    const device_methods *methods;
    const implementation *implementations;
    _Atomic(attachment *) attachments;
    device_model model;
    device_model *one_thread; /* of the host, whose `model` is for all its threads */
    FILE *trace;
    tuning tuning;
    char selector[24], name[256], driver[256];
    kiln_device_kind kind;
    int compute_units;
    size_t memory_bytes, max_allocation_bytes;
    size_t share_alignment; /* of host memory that it can use in place; 0 if it cannot */
    bool has_fp64;
    atomic_uint_fast64_t programs_built, programs_loaded;
};

/* The best implementation for a task, or NULL. One called `forced` wins if it is able. */
const implementation *device_choose(const device *self, const task *work_item, const char *forced);

/* What a family keeps for each device, such as FFT plans. */
typedef struct attachment_type {
    size_t bytes;
    void (*destroy)(device *owner, void *state); /* while the device still works */
} attachment_type;

/* The device's one state of this type, which starts zeroed; NULL when out of memory. Any thread may
 * ask, so the state guards itself. */
void *device_attachment(device *self, const attachment_type *type);
void device_detach_all(device *self);

/* How long the work would take with its data in place and its program built. */
static inline double device_run_time(const device_model *model, const work *cost) {
    double rate = cost->fp64 ? model->fp64_operation_rate : model->operation_rate;
    if (cost->parallelism < model->saturating_parallelism)
        rate *= cost->parallelism / model->saturating_parallelism;
    double moving = cost->bytes / model->bandwidth, computing = cost->operations / rate;
    return cost->launches * model->launch_latency + (moving > computing ? moving : computing);
}

#endif
