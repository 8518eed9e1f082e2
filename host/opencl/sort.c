#include "host/opencl/device.h"

const implementation opencl_sort_implementations[] = {{0}};
