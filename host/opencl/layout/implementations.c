#include "host/opencl/device.h"

const implementation opencl_layout_implementations[] = {{0}};
