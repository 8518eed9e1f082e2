/* Transfers and markers that do not wait: the part of device_methods that plans use. */
#ifndef HOST_OPENCL_STREAM_H
#define HOST_OPENCL_STREAM_H

#include "host/opencl/device.h"

kiln_status stream_send(device *base, void *memory, const void *source, size_t bytes);
kiln_status stream_fetch(device *base, void *memory, void *target, size_t bytes);
kiln_status stream_mark(device *base, void **marker);
kiln_status stream_await(device *base, void **marker, bool block);

#endif
