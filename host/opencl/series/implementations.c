#include "host/opencl/device.h"

const implementation opencl_series_implementations[] = {{0}};
