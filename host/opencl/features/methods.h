/* What the launchers of the detectors and of matching share. */
#ifndef HOST_OPENCL_FEATURES_METHODS_H
#define HOST_OPENCL_FEATURES_METHODS_H

#include "host/opencl/launch.h"
#include "src/core/features.h"

typedef struct feature_program {
    opencl_device *target;
    const char *path;
    int64_t group_size;
    definitions definitions;
} feature_program;

/* Groups have up to `wanted` items, a power of two. */
void feature_program_init(feature_program *self, opencl_device *target, const char *path,
                          int64_t wanted);

kiln_status feature_launch(const feature_program *self, const char *kernel, int64_t groups,
                           int count, const kernel_argument *arguments);

/* Enough groups to hide memory latency. */
static inline int64_t filling_groups(const opencl_device *target) {
    return (int64_t)8 * target->base.compute_units;
}

/* For a kernel's pair of a pointer and an offset. */
#define OUTPUT_ARGUMENTS(work_item, index)        \
    ARGUMENT((work_item)->outputs[index].memory), \
        ARGUMENT((work_item)->outputs[index].layout.offset)

kiln_status opencl_run_fast(device *target, const task *work_item);
kiln_status opencl_run_orb(device *target, const task *work_item);

#endif
