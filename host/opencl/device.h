/* An OpenCL device, as its implementations see it. */
#ifndef HOST_OPENCL_DEVICE_H
#define HOST_OPENCL_DEVICE_H

#define CL_TARGET_OPENCL_VERSION 120
#include "host/opencl/tuning/tunables.h"
#include "src/core/device.h"
#include <CL/cl.h>
#include <pthread.h>

typedef enum vendor { VENDOR_OTHER, VENDOR_NVIDIA, VENDOR_AMD, VENDOR_INTEL } vendor;

enum { PROGRAM_BUCKETS = 256, STAGE_COUNT = 2 };

typedef struct built_program built_program;
typedef struct pinned_block pinned_block;

/* Pinned host memory that transfers pass through. */
typedef struct stage {
    cl_mem buffer;
    void *data;
    cl_event last_use;
} stage;

typedef struct opencl_device {
    device base;
    cl_device_id id;
    vendor vendor;
    size_t max_group_size;
    size_t max_group_rows; /* in the second dimension; it can be 1 */
    size_t local_memory_bytes, max_argument_bytes;
    int tuned[TUNABLE_COUNT];
    char build_options[96 + LONGEST_BUILD_OPTIONS];
    const char *cache_directory, *source_directory;
    logger log;

    pthread_mutex_t opening; /* these are made on first use */
    cl_context context;
    cl_command_queue queue;

    pthread_mutex_t transferring;
    stage stages[STAGE_COUNT];
    pinned_block *pinned;

    pthread_mutex_t launching; /* held while an implementation runs */
    /* The largest group that this run may use. If a built kernel turns out to allow less, its
     * launch fails and the implementation is run again from the start with a lower limit. */
    size_t group_limit;
    bool group_was_too_large;
    int program_count;
    bool *unbuilt, builds_only; /* of the task that is running */
    built_program *programs[PROGRAM_BUCKETS], *unsaved, *wanted;
} opencl_device;

static inline opencl_device *as_opencl(const device *base) { return (opencl_device *)base; }

/* Devices that run a group as a loop on one core want fewer, wider work-items than GPUs do. */
static inline bool opencl_is_cpu(const opencl_device *self) {
    return self->base.kind == KILN_DEVICE_OPENCL_CPU;
}

/* Turns a driver's error code into a status whose message names the call. */
kiln_status opencl_check(const opencl_device *self, cl_int code, const char *what);

/* A driver hangs in a child that was forked after it started, so there it is never called. */
void opencl_note_driver_started(void);
bool opencl_driver_is_usable(void);

/* Makes the context and the queue, once. */
kiln_status opencl_prepare(opencl_device *self);

extern const device_methods opencl_methods;

extern const implementation opencl_fused_implementations[], opencl_layout_implementations[];
extern const implementation opencl_warp_implementations[];
extern const implementation opencl_filter_implementations[];
extern const implementation opencl_morphology_implementations[];
extern const implementation opencl_features_implementations[];
extern const implementation opencl_resize_implementations[];
extern const implementation opencl_correlate_implementations[], opencl_bilateral_implementations[];
extern const implementation opencl_sort_implementations[];
extern const implementation opencl_matmul_implementations[];
extern const implementation opencl_indexing_implementations[];
extern const implementation opencl_creation_implementations[];
extern const implementation opencl_series_implementations[];
extern const implementation opencl_small_matrix_implementations[];
extern const implementation opencl_factor_implementations[];
extern const implementation opencl_fft_implementations[], opencl_custom_implementations[];

/* Lets go of what the matrix library holds of a prepared device. */
void opencl_matmul_close(opencl_device *self);

#endif
