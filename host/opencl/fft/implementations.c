#include "host/opencl/device.h"

const implementation opencl_fft_implementations[] = {{0}};
