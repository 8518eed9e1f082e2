/* Correlation along lines by Fourier transforms. */
#ifndef HOST_OPENCL_FILTER_FRAMES_H
#define HOST_OPENCL_FILTER_FRAMES_H

#include "host/opencl/device.h"

kiln_status opencl_run_frames(device *target, const task *work_item);

#endif
