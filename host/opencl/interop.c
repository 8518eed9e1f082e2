#include "host/opencl/device.h"

#include "host/opencl/interop.h"

kiln_status interop_inspect(cl_mem buffer, buffer_facts *facts) {
    cl_mem_object_type type = 0;
    bool valid = buffer && opencl_driver_is_usable() &&
                 clGetMemObjectInfo(buffer, CL_MEM_TYPE, sizeof type, &type, NULL) == CL_SUCCESS &&
                 type == CL_MEM_OBJECT_BUFFER &&
                 clGetMemObjectInfo(buffer, CL_MEM_CONTEXT, sizeof(cl_context), &facts->context,
                                    NULL) == CL_SUCCESS &&
                 clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof facts->bytes, &facts->bytes,
                                    NULL) == CL_SUCCESS &&
                 clGetMemObjectInfo(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem),
                                    &facts->whole, NULL) == CL_SUCCESS;
    if (!valid) return FAIL(KILN_ERROR_ARGUMENT, "the memory is not an OpenCL buffer");
    if (!facts->whole) facts->whole = buffer;
    return KILN_OK;
}

bool interop_has_context(const device *base, cl_context context) {
    opencl_device *self = as_opencl(base);
    pthread_mutex_lock(&self->opening);
    bool same = self->context == context;
    pthread_mutex_unlock(&self->opening);
    return same;
}

kiln_status interop_queue(device *base, cl_command_queue *queue) {
    TRY(opencl_prepare(as_opencl(base)));
    *queue = as_opencl(base)->queue;
    return KILN_OK;
}

kiln_status interop_wait_for(device *base, const kiln_buffer *buffer) {
    opencl_device *self = as_opencl(base);
    if (buffer->wait_count == 0) return KILN_OK;
    return opencl_check(
        self,
        clEnqueueBarrierWithWaitList(self->queue, buffer->wait_count, buffer->wait_list, NULL),
        "waiting for the buffer's events");
}

kiln_status interop_retain(device *base, cl_mem buffer) {
    return opencl_check(as_opencl(base), clRetainMemObject(buffer), "clRetainMemObject");
}
