/* The caller's own OpenCL objects. */
#ifndef HOST_OPENCL_INTEROP_H
#define HOST_OPENCL_INTEROP_H

#include "src/core/device.h"
#include <kiln/opencl.h>

typedef struct buffer_facts {
    cl_context context;
    size_t bytes;
    cl_mem whole; /* itself, or the buffer that it is a part of */
} buffer_facts;

kiln_status interop_inspect(cl_mem buffer, buffer_facts *facts);
bool interop_has_context(const device *base, cl_context context);
kiln_status interop_queue(device *base, cl_command_queue *queue);

/* Makes the device's later commands wait for the buffer's events. */
kiln_status interop_wait_for(device *base, const kiln_buffer *buffer);
kiln_status interop_retain(device *base, cl_mem buffer);

#endif
