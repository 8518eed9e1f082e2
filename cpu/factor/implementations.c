#include "cpu/device.h"

const implementation cpu_factor_implementations[] = {{0}};
