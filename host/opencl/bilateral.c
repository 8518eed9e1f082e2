#include "host/opencl/device.h"

const implementation opencl_bilateral_implementations[] = {{0}};
