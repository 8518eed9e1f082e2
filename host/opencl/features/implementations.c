#include "host/opencl/device.h"

const implementation opencl_features_implementations[] = {{0}};
