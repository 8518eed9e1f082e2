#include "cpu/device.h"

const implementation cpu_warp_implementations[] = {{0}};
