#include "host/opencl/device.h"

const implementation opencl_creation_implementations[] = {{0}};
