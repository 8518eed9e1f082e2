#include "host/opencl/device.h"

const implementation opencl_matmul_implementations[] = {{0}};

void opencl_matmul_close(opencl_device *self) { (void)self; }
