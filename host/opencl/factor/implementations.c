#include "host/opencl/device.h"

const implementation opencl_factor_implementations[] = {{0}};
