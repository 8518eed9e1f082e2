/* Device buffers and transfers: the memory half of device_methods. */
#ifndef HOST_OPENCL_BUFFER_H
#define HOST_OPENCL_BUFFER_H

#include "host/opencl/device.h"

kiln_status buffer_allocate(device *base, size_t bytes, void **memory);
void buffer_release(device *base, void *memory, size_t bytes);
kiln_status buffer_upload(device *base, void *memory, const void *source, size_t bytes);
kiln_status buffer_download(device *base, void *memory, size_t offset, void *target, size_t bytes);
kiln_status buffer_poison(device *base, void *memory, size_t bytes);
kiln_status buffer_share(device *base, void *host, size_t bytes, void **memory);
kiln_status buffer_pin(device *base, size_t bytes, void **host);
bool buffer_unpin(device *base, void *host);
kiln_status buffer_publish(device *base, void *memory, size_t bytes);

void stages_release(opencl_device *self);

#endif
