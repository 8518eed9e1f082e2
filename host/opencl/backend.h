/* The OpenCL backend, as context creation sees it. */
#ifndef HOST_OPENCL_BACKEND_H
#define HOST_OPENCL_BACKEND_H

#include "src/core/device.h"

/* Starts the drivers and returns the number of usable devices; no driver is no error. `options`
 * must outlive the devices. */
int opencl_discover(const kiln_options *options, device **found, int capacity);

/* Whether Kiln can work on the caller's queue. */
kiln_status opencl_check_queue(void *queue);

#endif
