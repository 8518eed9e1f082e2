/* Matrix multiplication as a step of other algorithms on OpenCL. */
#ifndef HOST_OPENCL_LINALG_MATMUL_H
#define HOST_OPENCL_LINALG_MATMUL_H

#include "host/opencl/device.h"
#include "src/core/product.h"

/* Does a product_update, whose factors may lie in the result's buffer, in one launch and with no
 * scratch memory. */
kiln_status opencl_multiply(opencl_device *self, product whole);

#endif
