#include "host/opencl/device.h"

const implementation opencl_correlate_implementations[] = {{0}};
