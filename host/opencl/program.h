/* A device's built programs, kept in memory and on disk. These need its `launching` mutex. */
#ifndef HOST_OPENCL_PROGRAM_H
#define HOST_OPENCL_PROGRAM_H

#include "host/opencl/launch.h"

typedef struct built_kernel {
    const char *name;
    cl_kernel handle;
    size_t max_group_size;
    cl_ulong local_bytes;
} built_kernel;

/* The result is valid until the next call. */
kiln_status program_find_kernel(opencl_device *self, const launch *request,
                                const built_kernel **result);

/* For a library's generated text. `name` is for messages. Retain the result to keep it. */
kiln_status program_from_source(opencl_device *self, const char *name, const char *source,
                                cl_program *result);

/* The device methods `build` and `save`. They take the mutex themselves, and only briefly. */
kiln_status programs_build_wanted(device *base);
void programs_save(device *base);

void programs_release(opencl_device *self);

#endif
