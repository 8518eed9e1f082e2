/* The adapter for CLBlast. */
#ifndef HOST_OPENCL_LINALG_CLBLAST_H
#define HOST_OPENCL_LINALG_CLBLAST_H

#include "host/opencl/device.h"
#include "src/core/product.h"

/* It gets plain real products. CLBlast prints its errors, so it is called only where this is true.
 */
bool clblast_can_multiply(const opencl_device *self, const product *whole);

kiln_status clblast_matmul(device *base, const task *work_item);

#endif
