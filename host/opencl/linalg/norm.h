/* Euclidean norms on OpenCL. */
#ifndef HOST_OPENCL_LINALG_NORM_H
#define HOST_OPENCL_LINALG_NORM_H

#include "host/opencl/device.h"
#include "src/core/norm.h"

kiln_status opencl_norm(device *base, const task *work_item);

#endif
