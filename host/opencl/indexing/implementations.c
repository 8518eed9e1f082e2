#include "host/opencl/device.h"

const implementation opencl_indexing_implementations[] = {{0}};
