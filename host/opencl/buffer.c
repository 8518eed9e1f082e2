/* Large transfers pass through two pinned stages in turn, so that the host copies one piece while
 * the device moves the other. */
#include "host/opencl/buffer.h"

#include <stdlib.h>
#include <string.h>

/* A piece takes about ten times the latency of a command on PCIe, and stays in the host's cache. */
#define STAGE_BYTES ((size_t)(2 * MIB))
#define STAGED_FROM ((size_t)(256 * KIB))

static kiln_status create(opencl_device *self, cl_mem_flags flags, size_t bytes, void *host,
                          cl_mem *buffer) {
    TRY(opencl_prepare(self));
    cl_int code;
    *buffer = clCreateBuffer(self->context, CL_MEM_READ_WRITE | flags, bytes, host, &code);
    return opencl_check(self, code, "clCreateBuffer");
}

kiln_status buffer_allocate(device *base, size_t bytes, void **memory) {
    return create(as_opencl(base), 0, bytes, NULL, (cl_mem *)memory);
}

kiln_status buffer_share(device *base, void *host, size_t bytes, void **memory) {
    return create(as_opencl(base), CL_MEM_USE_HOST_PTR, bytes, host, (cl_mem *)memory);
}

void buffer_release(device *base, void *memory, size_t bytes) {
    (void)base, (void)bytes;
    if (opencl_driver_is_usable()) clReleaseMemObject(memory);
}

kiln_status buffer_publish(device *base, void *memory, size_t bytes) {
    opencl_device *self = as_opencl(base);
    TRY(opencl_prepare(self));
    cl_int code;
    void *mapped = clEnqueueMapBuffer(self->queue, memory, CL_TRUE, CL_MAP_READ, 0, bytes, 0, NULL,
                                      NULL, &code);
    TRY(opencl_check(self, code, "clEnqueueMapBuffer"));
    TRY(opencl_check(self, clEnqueueUnmapMemObject(self->queue, memory, mapped, 0, NULL, NULL),
                     "clEnqueueUnmapMemObject"));
    return opencl_check(self, clFinish(self->queue), "clFinish");
}

kiln_status buffer_poison(device *base, void *memory, size_t bytes) {
    opencl_device *self = as_opencl(base);
    TRY(opencl_prepare(self));
    cl_ulong junk = ~(cl_ulong)0;
    size_t unit = bytes % sizeof junk ? 1 : sizeof junk;
    return opencl_check(
        self, clEnqueueFillBuffer(self->queue, memory, &junk, unit, 0, bytes, 0, NULL, NULL),
        "clEnqueueFillBuffer");
}

struct pinned_block {
    cl_mem buffer;
    char *data;
    size_t bytes;
    pinned_block *next;
};

kiln_status buffer_pin(device *base, size_t bytes, void **host) {
    opencl_device *self = as_opencl(base);
    pinned_block made = {.bytes = bytes};
    TRY(create(self, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &made.buffer));
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    pinned_block *kept = malloc(sizeof *kept);
    if (kept)
        *host = made.data =
            clEnqueueMapBuffer(self->queue, made.buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                               bytes, 0, NULL, NULL, &code);
    if (!made.data) {
        clReleaseMemObject(made.buffer);
        free(kept);
        return opencl_check(self, code, "clEnqueueMapBuffer");
    }
    pthread_mutex_lock(&self->transferring);
    made.next = self->pinned;
    *(self->pinned = kept) = made;
    pthread_mutex_unlock(&self->transferring);
    return KILN_OK;
}

/* The link to the block that holds these bytes, or the list's end. It needs `transferring`. */
static pinned_block **find_pinned(opencl_device *self, const void *data, size_t bytes) {
    pinned_block **link = &self->pinned;
    while (*link && (bytes > (*link)->bytes ||
                     (uintptr_t)data - (uintptr_t)(*link)->data > (*link)->bytes - bytes))
        link = &(*link)->next;
    return link;
}

bool buffer_unpin(device *base, void *host) {
    opencl_device *self = as_opencl(base);
    pthread_mutex_lock(&self->transferring);
    pinned_block **link = find_pinned(self, host, 1), *found = *link;
    if (found) *link = found->next;
    pthread_mutex_unlock(&self->transferring);
    if (!found) return false;
    if (opencl_driver_is_usable())
        clEnqueueUnmapMemObject(self->queue, found->buffer, found->data, 0, NULL, NULL);
    buffer_release(base, found->buffer, found->bytes);
    free(found);
    return true;
}

static bool goes_directly(opencl_device *self, const void *data, size_t bytes) {
    if (bytes < STAGED_FROM || self->base.share_alignment) return true;
    pthread_mutex_lock(&self->transferring);
    bool pinned = *find_pinned(self, data, bytes) != NULL;
    pthread_mutex_unlock(&self->transferring);
    return pinned;
}

static kiln_status stage_finish(opencl_device *self, stage *slot) {
    if (!slot->last_use) return KILN_OK;
    cl_int code = clWaitForEvents(1, &slot->last_use);
    clReleaseEvent(slot->last_use);
    slot->last_use = NULL;
    return opencl_check(self, code, "a transfer");
}

/* The stage for the piece at `position`, with nothing in flight. */
static kiln_status stage_take(opencl_device *self, size_t position, stage **result) {
    stage *slot = *result = &self->stages[position / STAGE_BYTES % STAGE_COUNT];
    if (!slot->buffer) TRY(create(self, CL_MEM_ALLOC_HOST_PTR, STAGE_BYTES, NULL, &slot->buffer));
    cl_int code = CL_SUCCESS;
    if (!slot->data)
        slot->data =
            clEnqueueMapBuffer(self->queue, slot->buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                               STAGE_BYTES, 0, NULL, NULL, &code);
    TRY(opencl_check(self, code, "clEnqueueMapBuffer"));
    return stage_finish(self, slot);
}

void stages_release(opencl_device *self) {
    for (stage *slot = self->stages; slot < self->stages + STAGE_COUNT; slot++) {
        if (slot->last_use) clReleaseEvent(slot->last_use);
        if (slot->data)
            clEnqueueUnmapMemObject(self->queue, slot->buffer, slot->data, 0, NULL, NULL);
        if (slot->buffer) clReleaseMemObject(slot->buffer);
    }
}

static size_t piece_bytes(size_t position, size_t bytes) {
    return bytes - position < STAGE_BYTES ? bytes - position : STAGE_BYTES;
}

static kiln_status upload_staged(opencl_device *self, cl_mem buffer, const char *source,
                                 size_t bytes) {
    stage *slot;
    for (size_t position = 0; position < bytes; position += STAGE_BYTES) {
        size_t piece = piece_bytes(position, bytes);
        TRY(stage_take(self, position, &slot));
        memcpy(slot->data, source + position, piece);
        TRY(opencl_check(self,
                         clEnqueueWriteBuffer(self->queue, buffer, CL_FALSE, position, piece,
                                              slot->data, 0, NULL, &slot->last_use),
                         "clEnqueueWriteBuffer"));
        clFlush(self->queue);
    }
    for (int i = 0; i < STAGE_COUNT; i++) TRY(stage_finish(self, &self->stages[i]));
    return KILN_OK;
}

static kiln_status download_staged(opencl_device *self, cl_mem buffer, size_t offset, char *target,
                                   size_t bytes) {
    stage *slot;
    for (size_t position = 0; position < bytes + STAGE_BYTES; position += STAGE_BYTES) {
        if (position < bytes) {
            TRY(stage_take(self, position, &slot));
            TRY(opencl_check(self,
                             clEnqueueReadBuffer(self->queue, buffer, CL_FALSE, offset + position,
                                                 piece_bytes(position, bytes), slot->data, 0, NULL,
                                                 &slot->last_use),
                             "clEnqueueReadBuffer"));
            clFlush(self->queue);
        }
        if (position == 0) continue;
        size_t previous = position - STAGE_BYTES;
        TRY(stage_take(self, previous, &slot));
        memcpy(target + previous, slot->data, piece_bytes(previous, bytes));
    }
    return KILN_OK;
}

kiln_status buffer_upload(device *base, void *memory, const void *source, size_t bytes) {
    opencl_device *self = as_opencl(base);
    TRY(opencl_prepare(self));
    if (goes_directly(self, source, bytes))
        return opencl_check(
            self,
            clEnqueueWriteBuffer(self->queue, memory, CL_TRUE, 0, bytes, source, 0, NULL, NULL),
            "clEnqueueWriteBuffer");
    pthread_mutex_lock(&self->transferring);
    kiln_status status = upload_staged(self, memory, source, bytes);
    pthread_mutex_unlock(&self->transferring);
    return status;
}

kiln_status buffer_download(device *base, void *memory, size_t offset, void *target, size_t bytes) {
    opencl_device *self = as_opencl(base);
    TRY(opencl_prepare(self));
    if (goes_directly(self, target, bytes))
        return opencl_check(
            self,
            clEnqueueReadBuffer(self->queue, memory, CL_TRUE, offset, bytes, target, 0, NULL, NULL),
            "clEnqueueReadBuffer");
    pthread_mutex_lock(&self->transferring);
    kiln_status status = download_staged(self, memory, offset, target, bytes);
    pthread_mutex_unlock(&self->transferring);
    return status;
}
