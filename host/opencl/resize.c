#include "host/opencl/device.h"

const implementation opencl_resize_implementations[] = {{0}};
