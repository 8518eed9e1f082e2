#include "host/opencl/device.h"

const implementation opencl_filter_implementations[] = {{0}};
