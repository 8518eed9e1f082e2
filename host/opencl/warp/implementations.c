#include "host/opencl/device.h"

const implementation opencl_warp_implementations[] = {{0}};
