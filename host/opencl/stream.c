/* Sends have a queue of their own, so that they can run beside the kernels. */
#include "host/opencl/stream.h"

static void release_queue(device *owner, void *state) {
    (void)owner;
    cl_command_queue queue = *(cl_command_queue *)state;
    if (queue && opencl_driver_is_usable()) clReleaseCommandQueue(queue);
}

static kiln_status sending_queue(opencl_device *self, cl_command_queue *result) {
    static const attachment_type type = {sizeof(cl_command_queue), release_queue};
    TRY(opencl_prepare(self));
    cl_command_queue *queue = device_attachment(&self->base, &type);
    if (!queue) return OUT_OF_MEMORY();
    cl_int code = CL_SUCCESS;
    pthread_mutex_lock(&self->opening);
    if (!*queue) *queue = clCreateCommandQueue(self->context, self->id, 0, &code);
    *result = *queue;
    pthread_mutex_unlock(&self->opening);
    return opencl_check(self, code, "clCreateCommandQueue");
}

kiln_status stream_send(device *base, void *memory, const void *source, size_t bytes) {
    opencl_device *self = as_opencl(base);
    cl_command_queue queue;
    cl_event sent;
    TRY(sending_queue(self, &queue));
    TRY(opencl_check(
        self, clEnqueueWriteBuffer(queue, memory, CL_FALSE, 0, bytes, source, 0, NULL, &sent),
        "clEnqueueWriteBuffer"));
    clFlush(queue);
    cl_int code = clEnqueueBarrierWithWaitList(self->queue, 1, &sent, NULL);
    if (code != CL_SUCCESS) clFinish(queue);
    clReleaseEvent(sent);
    return opencl_check(self, code, "clEnqueueBarrierWithWaitList");
}

kiln_status stream_fetch(device *base, void *memory, void *target, size_t bytes) {
    opencl_device *self = as_opencl(base);
    TRY(opencl_prepare(self));
    return opencl_check(
        self, clEnqueueReadBuffer(self->queue, memory, CL_FALSE, 0, bytes, target, 0, NULL, NULL),
        "clEnqueueReadBuffer");
}

kiln_status stream_mark(device *base, void **marker) {
    opencl_device *self = as_opencl(base);
    cl_event event;
    TRY(opencl_prepare(self));
    TRY(opencl_check(self, clEnqueueMarkerWithWaitList(self->queue, 0, NULL, &event),
                     "clEnqueueMarkerWithWaitList"));
    clFlush(self->queue);
    *marker = event;
    return KILN_OK;
}

kiln_status stream_await(device *base, void **marker, bool block) {
    opencl_device *self = as_opencl(base);
    cl_event event = *marker;
    *marker = NULL;
    TRY(opencl_prepare(self));
    cl_int state = CL_COMPLETE;
    cl_int code = block ? clWaitForEvents(1, &event)
                        : clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state,
                                         &state, NULL);
    if (code == CL_SUCCESS && state > CL_COMPLETE) {
        *marker = event;
        return KILN_OK;
    }
    clReleaseEvent(event);
    return opencl_check(self, code == CL_SUCCESS ? state : code, "a replay");
}
