#include "host/opencl/device.h"

const implementation opencl_small_matrix_implementations[] = {{0}};
