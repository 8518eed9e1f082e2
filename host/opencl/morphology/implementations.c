#include "host/opencl/device.h"

const implementation opencl_morphology_implementations[] = {{0}};
