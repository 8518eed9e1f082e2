#include "cpu/device.h"

const implementation cpu_bilateral_implementations[] = {{0}};
